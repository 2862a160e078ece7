package programs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// install puts conda-forge's builds of the programs in dir.
func install(ctx context.Context, installer, dir string, progress io.Writer) error {
	prefix := filepath.Join(dir, "environment")
	defer os.RemoveAll(prefix)
	cmd := command(ctx, installer, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion)

	fmt.Fprintf(progress, "  from conda-forge, with %s\n", installer)
	defer reportElapsed(progress, "installing")()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed (%w): %s", installer, err, bytes.TrimSpace(output))
	}
	// An environment may be mere links into conda's own cache, which its user can clean.
	for _, name := range all {
		if err := copyProgram(filepath.Join(prefix, "bin", name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return save(to, source)
}
