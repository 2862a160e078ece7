// Package programs finds the programs that a sandbox and the tests run. It fetches
// Kubernetes, stock Kueue and the operators if the machine has none. PostgreSQL
// must be installed.
//
// Start at [Find]. The cache holds a complete set or nothing, however many
// processes fetch at once and wherever one of them is interrupted.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// kubernetesVersion is the release that is fetched.
const kubernetesVersion = "1.34.3"

// The programs' file names.
const (
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kubectl           = "kubectl"
)

const (
	assetsVariable  = "KUBEBUILDER_ASSETS"
	officialRelease = "https://dl.k8s.io/release/v" + kubernetesVersion + "/bin/linux/" + runtime.GOARCH
)

var all = []string{APIServer, ControllerManager, Scheduler, Kubectl}

// Find returns a directory that holds all the programs: KUBEBUILDER_ASSETS or else
// the user's cache, which it fills from conda-forge or else the official release.
func Find(ctx context.Context, progress io.Writer) (string, error) {
	return find(ctx, officialRelease, progress)
}

func find(ctx context.Context, release string, progress io.Writer) (string, error) {
	if assets := os.Getenv(assetsVariable); assets != "" {
		lacking := missing(assets, all)
		if len(lacking) == 0 {
			return filepath.Abs(assets)
		}
		fmt.Fprintf(progress, "Not using %s: %s lacks %s.\n", assetsVariable, assets, strings.Join(lacking, ", "))
	}
	dir, err := cached(ctx, "Kubernetes", kubernetesVersion, all, progress, func(dir string) error { return fetch(ctx, dir, release, progress) })
	if err != nil {
		return "", fmt.Errorf("fetching Kubernetes %s: %w\nTo do without fetching, set %s to a directory that holds %s",
			kubernetesVersion, err, assetsVariable, strings.Join(all, ", "))
	}
	return dir, nil
}

func missing(dir string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	})
}

// cached returns the directory that holds the named programs of a product. If there is none, it has fill make one.
func cached(ctx context.Context, product, version string, names []string, progress io.Writer, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "regatta", strings.ToLower(product)+"-"+version+"-"+runtime.GOARCH)
	if len(missing(dir, names)) == 0 {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	held, err := lock(ctx, dir+".lock", progress)
	if err != nil {
		return "", err
	}
	defer held.Close()
	if len(missing(dir, names)) == 0 {
		return dir, nil
	}

	staging := dir + ".partial"
	defer os.RemoveAll(staging)
	if err := errors.Join(os.RemoveAll(dir), os.RemoveAll(staging), os.Mkdir(staging, 0o755)); err != nil {
		return "", err
	}
	fmt.Fprintf(progress, "Fetching %s %s into %s. This happens once.\n", product, version, dir)
	if err := fill(staging); err != nil {
		return "", err
	}
	return dir, os.Rename(staging, dir)
}

func fetch(ctx context.Context, dir, release string, progress io.Writer) error {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		installer, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if err = install(ctx, installer, dir, progress); err == nil || ctx.Err() != nil {
			return err
		}
		fmt.Fprintf(progress, "Trying the official release, because %v\n", err)
		break
	}
	for _, name := range all {
		if err := download(ctx, release+"/"+name, filepath.Join(dir, name), progress); err != nil {
			return err
		}
	}
	return nil
}

// lock takes the lock at path, which is held until the file is closed.
func lock(ctx context.Context, path string, progress io.Writer) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	for first := true; ctx.Err() == nil; first = false {
		switch err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			return file, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			file.Close()
			return nil, fmt.Errorf("locking %s: %w", path, err)
		case first:
			fmt.Fprintln(progress, "Waiting for another sandbox to finish fetching.")
		}
		time.Sleep(100 * time.Millisecond)
	}
	file.Close()
	return nil, context.Cause(ctx)
}

// command is [exec.CommandContext] for a program whose children must end with it.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// report prints status every few seconds until the returned function is called.
func report(progress io.Writer, status func() string) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(5 * time.Second):
				fmt.Fprintln(progress, "  "+status())
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

// reportElapsed is [report] for work that shows nothing but how long it has taken.
func reportElapsed(progress io.Writer, doing string) (stop func()) {
	began := time.Now()
	return report(progress, func() string { return fmt.Sprintf("still %s (%s)", doing, time.Since(began).Round(time.Second)) })
}

// save writes an executable file.
func save(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
