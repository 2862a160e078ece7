package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

// Entries of a sandbox's directory.
const (
	// markerFile says that the directory is a sandbox's. The supervisor holds a lock on it.
	markerFile = ".regatta-sandbox"
	// stateDir holds what is of no use once the sandbox has stopped: keys, etcd's data and the Pods' files.
	stateDir = "state"
	// kubeconfigsDir is where the hub may read kubeconfigs by path.
	kubeconfigsDir = "kubeconfigs"
	kubectlFile    = "bin/kubectl"
	pluginSuffix   = "-regatta"
	// SupervisorLog takes the output of a supervisor that has no terminal.
	SupervisorLog = "sandbox.log"
)

// ownEntry matches what a sandbox writes at the top of its directory. Anything else there is the user's.
var ownEntry = regexp.MustCompile(`^(state|sandbox\.log|etcd\.log|(hub|worker-\d+)\.(kubeconfig|(kube-[a-z-]+|kubelet|autoscaler)\.log|(regatta|kueue)(-\d+)?\.(log|yaml)))$`)

var errLocked = errors.New("the directory is locked")

// claimDir takes the directory for this sandbox, and clears away what an earlier one left.
func (s *Sandbox) claimDir() (err error) {
	if s.Dir, err = filepath.Abs(s.options.Dir); err != nil {
		return err
	}
	s.Kubectl = s.path(kubectlFile)
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return fmt.Errorf("making the sandbox's directory: %w", err)
	}
	entries, err := os.ReadDir(s.Dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == markerFile }) {
		return fmt.Errorf("%s holds files and is not a sandbox's directory; name a new or empty one with --dir", s.Dir)
	}
	unlock, err := lockMarker(s.Dir, os.O_CREATE)
	if errors.Is(err, errLocked) {
		return fmt.Errorf("a sandbox is already running in %s; stop it with \"regatta-sandbox down\", or name another directory with --dir", s.Dir)
	} else if err != nil {
		return err
	}
	if s.marker, err = os.Stat(s.path(markerFile)); err != nil {
		return errors.Join(err, unlock())
	}
	s.onStop(func() {
		if err := errors.Join(s.discardState(), unlock()); err != nil {
			s.progress.Printf("Could not clean up: %v", err)
		}
	})

	errs := []error{os.RemoveAll(s.Kubectl), os.RemoveAll(s.Kubectl + pluginSuffix)}
	for _, entry := range entries {
		if ownEntry.MatchString(entry.Name()) {
			errs = append(errs, os.RemoveAll(s.path(entry.Name())))
		}
	}
	for _, dir := range []string{stateDir, kubeconfigsDir, filepath.Dir(kubectlFile)} {
		errs = append(errs, os.MkdirAll(s.path(dir), 0o700))
	}
	return errors.Join(errs...)
}

// linkTools puts kubectl in the directory, with the plugin that is built beside the controllers' binary.
func (s *Sandbox) linkTools() error {
	if err := os.Symlink(s.program(programs.Kubectl), s.Kubectl); err != nil || s.options.Regatta == "" {
		return err
	}
	plugin, err := filepath.Abs(filepath.Join(filepath.Dir(s.options.Regatta), programs.Kubectl+pluginSuffix))
	if err != nil {
		return err
	}
	return os.Symlink(plugin, s.Kubectl+pluginSuffix)
}

// ownsDir is false once the directory has been removed, and perhaps made again for another sandbox.
func (s *Sandbox) ownsDir() bool {
	marker, err := os.Stat(s.path(markerFile))
	return err == nil && os.SameFile(marker, s.marker)
}

func (s *Sandbox) discardState() error {
	if !s.ownsDir() {
		return nil
	}
	return os.RemoveAll(s.path(stateDir))
}

// Wait returns when ctx ends, or when the directory is removed, since [Down] could never find the sandbox again.
func (s *Sandbox) Wait(ctx context.Context) {
	for s.ownsDir() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	s.progress.Printf("%s has been removed.", s.Dir)
}

// lockMarker locks dir until unlock is called or this process ends.
func lockMarker(dir string, flags int) (unlock func() error, err error) {
	marker, err := os.OpenFile(filepath.Join(dir, markerFile), os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(marker.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		marker.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errLocked
		}
		return nil, fmt.Errorf("locking %s: %w", marker.Name(), err)
	}
	// Closing alone would leave the lock with any child that is between fork and exec.
	return func() error { return errors.Join(syscall.Flock(int(marker.Fd()), syscall.LOCK_UN), marker.Close()) }, nil
}

func (s *Sandbox) path(elements ...string) string {
	return filepath.Join(s.Dir, filepath.Join(elements...))
}

func (s *Sandbox) program(name string) string {
	return filepath.Join(s.programs, name)
}

// createLog opens a log for a part that runs inside the supervisor.
func (s *Sandbox) createLog(path string) (*os.File, error) {
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		s.onStop(func() { log.Close() })
	}
	return log, err
}

// stash writes private files into one directory and remembers the first
// failure, so that their paths can be used in the middle of a command line.
type stash struct {
	dir string
	err error
}

func (s *stash) put(name string, content []byte) (path string) {
	path = filepath.Join(s.dir, name)
	if s.err == nil {
		s.err = errors.Join(os.MkdirAll(s.dir, 0o700), os.WriteFile(path, content, 0o600))
	}
	return path
}
