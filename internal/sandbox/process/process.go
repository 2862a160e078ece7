// Package process runs the programs of a sandbox as children that cannot outlive it.
//
// Start at [Start]. The kernel kills each child when this process ends, even
// by SIGKILL, so no list of process ids has to be kept or trusted.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	pollInterval = 100 * time.Millisecond
	quotedLines  = 12
)

// Spec says what to run.
type Spec struct {
	// Name is what errors call the process.
	Name string
	Path string
	Args []string
	Env  []string
	// Log is the file to which its output is appended.
	Log string
	// User, if set, is who it runs as.
	User *syscall.Credential
	// Crashed, if set, is called when the process exits without having been told to.
	Crashed func(error)
}

// Process is a child that has been started.
type Process struct {
	spec     Spec
	cmd      *exec.Cmd
	logStart int64
	told     atomic.Bool
	done     chan struct{}
}

// Start starts a child in its own process group, out of reach of the terminal's Ctrl-C.
func Start(spec Spec) (*Process, error) {
	log, err := os.OpenFile(spec.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	defer log.Close()
	p := &Process{spec: spec, cmd: exec.Command(spec.Path, spec.Args...), done: make(chan struct{})}
	if p.logStart, err = log.Seek(0, io.SeekEnd); err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = spec.Env, log, log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL, Credential: spec.User}

	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	return p, nil
}

func (p *Process) run(started chan<- error) {
	// Pdeathsig fires when the thread that forked ends, so that thread is kept for the child's whole life.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	_ = p.cmd.Wait() // The outcome is read from ProcessState.
	close(p.done)
	if !p.told.Load() && p.spec.Crashed != nil {
		p.spec.Crashed(p.exitError())
	}
}

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait returns the exit code once the process has ended.
func (p *Process) Wait(ctx context.Context) (exitCode int, err error) {
	select {
	case <-p.done:
		return p.cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// Kill sends SIGKILL and returns once the process is gone.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

// Stop sends SIGTERM, then SIGKILL after grace, and returns once the process is gone.
func (p *Process) Stop(grace time.Duration) {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

func (p *Process) signal(signal syscall.Signal) {
	p.told.Store(true)
	_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
}

// Await polls ready until it returns nil. If the process exits first, the error quotes its last words.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	var unready error
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		if unready == nil || ctx.Err() == nil {
			unready = err
		}
		select {
		case <-p.done:
			return p.exitError()
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w (%w); see %s", p.spec.Name, context.Cause(ctx), unready, p.spec.Log)
		case <-time.After(pollInterval):
		}
	}
}

func (p *Process) exitError() error {
	// An unreadable log just leaves nothing to quote.
	log, _ := os.ReadFile(p.spec.Log)
	thisRun := string(log[min(p.logStart, int64(len(log))):])
	lines := strings.Split(strings.TrimSpace(thisRun), "\n")
	lines = lines[max(0, len(lines)-quotedLines):]
	return fmt.Errorf("%s ended (%s). %s ends with:\n  %s", p.spec.Name, p.cmd.ProcessState, p.spec.Log, strings.Join(lines, "\n  "))
}
