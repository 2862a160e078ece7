package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const configHeader = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"

// smallest is the cheapest sandbox that the command line offers.
var smallest = []string{"--workers=0", "--nodes=0", "--empty"}

func TestADetachedFleet(t *testing.T) {
	u := newUser(t)
	up := u.command("up", "--workers=1", "--nodes=1", "--detach", "--config=/dev/stdin")
	up.Stdin = strings.NewReader(configHeader + "multiKueue: {origin: piped}\nmetrics: {bindAddress: ':8443'}\n")
	printed := u.output(up)

	if written, _ := os.ReadFile(filepath.Join(u.dir, "hub.regatta.yaml")); !strings.Contains(string(written), "origin: piped") {
		t.Errorf("--config did not reach the hub:\n%s", written)
	}
	addresses := u.listeners()
	if len(addresses) == 0 {
		t.Error("found no listener to check")
	}
	for _, address := range addresses {
		if !strings.HasPrefix(address, "0100007F:") {
			t.Errorf("something listens on %s, which is not 127.0.0.1", address)
		}
	}
	u.fails("already running", "up", "--detach")
	u.fails("this sandbox has hub, worker-1", "kill", "worker-2")
	u.fails("name a worker", "cut", "hub")

	u.succeeds("kill", "hub")
	if left := u.processes("/hub.regatta.yaml"); len(left) != 0 {
		t.Errorf("after kill, the hub's controllers are %v", left)
	}
	u.succeeds("start", "hub")
	u.succeeds("start", "hub")
	if running := u.processes("/hub.regatta.yaml"); len(running) != 1 {
		t.Errorf("after two starts, the hub's controllers are %v", running)
	}

	u.succeeds("cut", "worker-1")
	u.kubectl("hub", "wait", "--timeout=2m", "--for=condition=Active=False", "multikueuecluster/worker-1")
	u.succeeds("heal", "worker-1")
	u.kubectl("hub", "wait", "--timeout=2m", "--for=condition=Active", "multikueuecluster/worker-1")

	var script []string
	_, steps, _ := strings.Cut(printed, "The sandbox is ready")
	for line := range strings.Lines(steps) {
		switch {
		case strings.HasSuffix(line, " logs job/hello\n"):
			// A person takes longer to type it than the Job takes to start.
			script = append(script, "kubectl wait --timeout=2m --for=jsonpath={.status.ready}=1 job/hello\n", line)
		case strings.HasSuffix(line, " dashboard\n"):
			// It would run until it is stopped.
			script = append(script, strings.TrimSpace(line)+" --help\n")
		case strings.HasPrefix(line, "  "):
			script = append(script, line)
		}
	}
	shell := exec.Command("sh", "-ec", strings.Join(script, ""))
	shell.Env = append(os.Environ(), "KUBECACHEDIR="+t.TempDir())
	if out := u.output(shell); !strings.Contains(out, "\nhello\n") {
		t.Errorf("The steps did not print the Job's log:\n%s", out)
	}
	u.expectNoProcesses()
	u.fails("no sandbox is running", "kill", "hub")
}

func TestEveryEndingLeavesNoProcess(t *testing.T) {
	for _, ending := range []struct {
		name, after string
		signal      syscall.Signal
		flags       []string
		wantExit    int
	}{
		{"Ctrl-C", "The sandbox is ready", syscall.SIGINT, nil, 0},
		{"Ctrl-C while detaching", "API server at", syscall.SIGINT, []string{"--detach"}, 1},
		{"SIGKILL", "API server at", syscall.SIGKILL, nil, -1},
		{"SIGKILL while detaching", "API server at", syscall.SIGKILL, []string{"--detach"}, -1},
	} {
		t.Run(ending.name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			up := u.startsUntil(ending.after, append(ending.flags, smallest...)...)
			u.check(up.Process.Signal(ending.signal))
			if err := up.Wait(); up.ProcessState.ExitCode() != ending.wantExit {
				t.Errorf("up ended with %v, want exit code %d", err, ending.wantExit)
			}
			if ending.signal == syscall.SIGKILL {
				u.eventually("every process has ended", func() bool { return len(u.processes("")) == 0 })
			}
			u.expectNoProcesses()
		})
	}
}

func TestAControllerThatCannotStartFailsUp(t *testing.T) {
	u, elsewhere := newUser(t), t.TempDir()
	u.check(os.Link(u.program, filepath.Join(elsewhere, "regatta-sandbox")))
	u.program = filepath.Join(elsewhere, "regatta-sandbox")
	path := t.TempDir()
	// Fetching may need conda, so it comes before PATH is emptied.
	u.output(exec.Command(u.program, "fetch"))
	t.Setenv("PATH", path)
	u.fails("make build", "up", smallest...)

	u.check(os.WriteFile(filepath.Join(path, "regatta"), []byte("#!/bin/sh\necho out of sorts >&2; exit 3\n"), 0o755))
	u.fails("out of sorts", "up", append([]string{"--detach"}, smallest...)...)
	u.expectNoProcesses()
}

func TestBadInputStartsNothing(t *testing.T) {
	u := newUser(t)
	typo := filepath.Join(t.TempDir(), "typo.yaml")
	u.check(os.WriteFile(typo, []byte(configHeader+"multiKueue: {workerLostTimeot: 1m}\n"), 0o600))

	u.fails("workerLostTimeot", "up", "--config", typo)
	u.fails("workerLostTimeot", "up", "--config", typo, "--detach")
	u.fails("no such file", "up", "--config", typo+".missing")
	u.fails("0 or more", "up", "--workers=-1")
	u.fails("0 or more", "up", "--nodes=-1")
	u.fails("--empty", "up", "--workers=21")
	u.fails("any of hub, worker-1", "up", "--workers=1", "--kueue=hub,worker-2")
	u.fails("go together", "up", "--kueue=all", "--kueue-binary=sh")
	u.fails("needs --kueue", "up", "--kueue-binary=sh", "--kueue-tree=.")
	u.fails("no such file", "up", "--kueue=all", "--kueue-binary=./absent", "--kueue-tree=.")
	u.fails("top of Kueue's repository", "up", "--kueue=all", "--kueue-binary=sh", "--kueue-tree=.")
	u.fails("takes one CLUSTER", "kill")
	u.fails("no sandbox is running", "heal", "worker-1")
	if _, err := os.Stat(u.dir); !os.IsNotExist(err) {
		t.Errorf("the directory was touched: %v", err)
	}
}
