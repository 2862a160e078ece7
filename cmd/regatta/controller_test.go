package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKubeconfigsFaultIsNamedWithoutItsToken(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(file, []byte("users: [{name: me, user: {token: sesame}}, {name: me}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{file: "the same name", dir: "is a directory", file + "2": "no such file"} {
		if _, err := loadServer(path); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v, want it to say %q", path, err, want)
		}
	}
}
