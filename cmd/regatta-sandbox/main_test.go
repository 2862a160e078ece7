package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// bin holds freshly built copies of both programs.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "regatta-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if output, err := exec.Command("go", "build", "-o", bin, ".", "../regatta", "../kubectl-regatta").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building: %v\n%s", err, output))
	}
	m.Run()
}

// user types commands about one sandbox.
type user struct {
	*testing.T
	program, dir string
}

func newUser(t *testing.T) *user {
	t.Helper()
	// The name is too long for a socket's address, and needs quoting in a shell.
	dir := filepath.Join(t.TempDir(), "it's a 100%, "+strings.Repeat("very ", 25)+"long name")
	u := &user{T: t, program: filepath.Join(bin, "regatta-sandbox"), dir: dir}
	t.Cleanup(func() {
		u.succeeds("down")
		u.expectNoProcesses()
	})
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) command(verb string, args ...string) *exec.Cmd {
	return exec.Command(u.program, append([]string{verb, "--dir", u.dir}, args...)...)
}

// succeeds reads the command's output through a pipe, which a detached supervisor must therefore close.
func (u *user) succeeds(verb string, args ...string) string {
	u.Helper()
	return u.output(u.command(verb, args...))
}

func (u *user) output(cmd *exec.Cmd) string {
	u.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func (u *user) fails(saying, verb string, args ...string) {
	u.Helper()
	if output, err := u.command(verb, args...).CombinedOutput(); err == nil || !strings.Contains(string(output), saying) {
		u.Errorf("%s %v: got %v, want a failure that says %q:\n%s", verb, args, err, saying, output)
	}
}

// startsUntil runs "up" until it prints a line that contains words.
func (u *user) startsUntil(words string, args ...string) *exec.Cmd {
	u.Helper()
	cmd := u.command("up", args...)
	output, err := cmd.StdoutPipe()
	u.check(err)
	cmd.Stderr = u.Output()
	u.check(cmd.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), words) {
			return cmd
		}
	}
	u.Fatalf("up ended (%v) without printing %q", cmd.Wait(), words)
	return nil
}

func (u *user) kubectl(cluster string, args ...string) string {
	u.Helper()
	access := []string{"--kubeconfig", filepath.Join(u.dir, cluster+".kubeconfig"), "--cache-dir", filepath.Join(u.dir, "cache")}
	return u.output(exec.Command(filepath.Join(u.dir, "bin/kubectl"), append(access, args...)...))
}

// processes returns the /proc directories of those whose command line names the sandbox's directory, followed by suffix.
func (u *user) processes(suffix string) []string {
	all, err := filepath.Glob("/proc/[0-9]*")
	u.check(err)
	return slices.DeleteFunc(all, func(process string) bool {
		words, _ := os.ReadFile(process + "/cmdline")
		return !strings.Contains(string(words), u.dir+suffix)
	})
}

func (u *user) expectNoProcesses() {
	u.Helper()
	if left := u.processes(""); len(left) > 0 {
		u.Errorf("left behind: %v", left)
	}
}

func (u *user) eventually(what string, holds func() bool) {
	u.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(u.Context(), 50*time.Millisecond, 2*time.Minute, true, condition) != nil {
		u.Fatalf("gave up waiting until %s", what)
	}
}

// listeners returns the local addresses, as /proc/net writes them, of the sandbox's listening TCP sockets.
func (u *user) listeners() (addresses []string) {
	const localAddress, state, inode, listening = 1, 3, 9, "0A"
	open := map[string]bool{}
	for _, process := range u.processes("") {
		files, _ := filepath.Glob(process + "/fd/*")
		for _, file := range files {
			target, _ := os.Readlink(file)
			open[target] = true
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		rows, _ := os.ReadFile(table)
		for row := range strings.Lines(string(rows)) {
			if fields := strings.Fields(row); fields[state] == listening && open["socket:["+fields[inode]+"]"] {
				addresses = append(addresses, fields[localAddress])
			}
		}
	}
	return addresses
}
