package kubeconfigs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

func TestFilesStayWithinTheDirectory(t *testing.T) {
	top := t.TempDir()
	dir, actual := filepath.Join(top, "kubeconfigs"), filepath.Join(top, "volume")
	write(t, filepath.Join(actual, "east", "kubeconfig"), "east")
	link(t, actual, dir)
	outside := write(t, filepath.Join(top, "kubeconfigs-private", "token"), sensitive)
	link(t, "east/kubeconfig", filepath.Join(dir, "relative"))
	link(t, filepath.Join(dir, "east/kubeconfig"), filepath.Join(dir, "absolute"))
	link(t, outside, filepath.Join(dir, "file-out"))
	link(t, "../kubeconfigs-private", filepath.Join(dir, "dir-out"))
	link(t, "loop", filepath.Join(dir, "loop"))
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}

	for _, path := range []string{dir + "/east/kubeconfig", actual + "/east/kubeconfig", "east/kubeconfig", "relative", "absolute"} {
		if data, err := readWithin(dir, path); string(data) != "east" {
			t.Errorf("%s gave %q, %v", path, data, err)
		}
	}
	const confined = "does not lead to a file within"
	for path, want := range map[string]string{
		outside:                                 confined,
		outside + ".missing":                    confined,
		dir + "/../kubeconfigs-private/token":   confined,
		"../kubeconfigs-private/token":          confined,
		"file-out":                              confined,
		"dir-out/token":                         confined,
		dir + "/dir-out/../kubeconfigs-private": confined,
		"west":                                  "no such file",
		"east":                                  "not a regular file",
		"pipe":                                  "not a regular file",
		"loop":                                  "too many links",
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			_, err := readWithin(dir, path)
			wantRefusal(t, err, "BadKubeConfig", want)
		})
	}
}

func TestAHugeFileIsNotReadWhole(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "huge"), "")
	if err := os.Truncate(path, 1<<32); err != nil {
		t.Fatal(err)
	}
	if data, err := readWithin(filepath.Dir(path), path); len(data) != maxSize+1 {
		t.Errorf("Read %d bytes, %v", len(data), err)
	}
}

func TestVolumeUpdatesNeverShowAGap(t *testing.T) {
	dir := t.TempDir()
	// publish updates dir in the steps that the kubelet takes.
	publish := func(n int) error {
		version := func(n int) string { return filepath.Join(dir, fmt.Sprint("..version-", n)) }
		return errors.Join(
			os.Mkdir(version(n), 0o700),
			os.WriteFile(filepath.Join(version(n), "east"), fmt.Append(nil, "version ", n), 0o600),
			os.Symlink(filepath.Base(version(n)), filepath.Join(dir, "..data_tmp")),
			os.Rename(filepath.Join(dir, "..data_tmp"), filepath.Join(dir, "..data")),
			os.RemoveAll(version(n-1)),
		)
	}
	if err := publish(0); err != nil {
		t.Fatal(err)
	}
	link(t, "..data/east", filepath.Join(dir, "east"))

	// Reads race with one update at a time, since real updates are far apart.
	for n := 1; n <= 300; n++ {
		published := make(chan error, 1)
		go func() { published <- publish(n) }()
		for len(published) == 0 {
			if data, err := readWithin(dir, "east"); !strings.HasPrefix(string(data), "version ") {
				t.Fatalf("During update %d, read %q, %v", n, data, err)
			}
		}
		if data, err := readWithin(dir, "east"); errors.Join(err, <-published) != nil || string(data) != fmt.Sprint("version ", n) {
			t.Fatalf("After update %d, read %q, %v", n, data, err)
		}
	}
}
