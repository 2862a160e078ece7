package programs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
)

// Module is a Go module at one version, which this one does not depend on.
type Module struct{ Path, Version string }

func (m Module) String() string { return m.Path + "@" + m.Version }

// Dir returns the module's read-only directory, which it downloads if need be.
func (m Module) Dir(ctx context.Context) (string, error) {
	// Inside a module, the download would be noted in its go.sum.
	outside, err := os.MkdirTemp("", "regatta-module-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(outside)
	answer, err := goTool(ctx, outside, "mod", "download", "-json", m.String())
	if err != nil {
		return "", err
	}
	var found struct{ Dir string }
	err = json.Unmarshal([]byte(answer), &found)
	return found.Dir, err
}

// goTool runs the go command in dir, where it also installs, and returns its output.
func goTool(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := command(ctx, "go", args...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOBIN="+dir, "GOWORK=off", "GOFLAGS="), &complaints
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", cmd, err, bytes.TrimSpace(append(output, complaints.Bytes()...)))
	}
	return string(bytes.TrimSpace(output)), nil
}
