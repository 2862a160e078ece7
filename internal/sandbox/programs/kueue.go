package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// KueueVersion is the release of Kueue that is built.
const KueueVersion = "v0.17.8"

const kueueModule = "sigs.k8s.io/kueue"

// Kueue is a release of stock Kueue.
type Kueue struct {
	// Binary and Kueuectl are the paths of its controller and its command-line tool.
	Binary, Kueuectl string
	// Tree is a directory that holds its config/ and charts/.
	Tree string
}

// FindKueue returns the Kueue in the user's cache, which it fills with "go install".
func FindKueue(ctx context.Context, progress io.Writer) (Kueue, error) {
	dir, err := cached(ctx, "Kueue", KueueVersion, []string{"kueue", "kueuectl"}, progress, func(dir string) error {
		return buildKueue(ctx, dir, progress)
	})
	if err != nil {
		return Kueue{}, fmt.Errorf("building Kueue %s: %w\nTo use a Kueue of your own, give --kueue-binary and --kueue-tree", KueueVersion, err)
	}
	return Kueue{Binary: filepath.Join(dir, "kueue"), Kueuectl: filepath.Join(dir, "kueuectl"), Tree: dir}, nil
}

func buildKueue(ctx context.Context, dir string, progress io.Writer) error {
	fmt.Fprintln(progress, `  with "go install", which takes some minutes`)
	defer reportElapsed(progress, "building")()
	if _, err := goTool(ctx, dir, "install", kueueModule+"/cmd/kueue@"+KueueVersion, kueueModule+"/cmd/kueuectl@"+KueueVersion); err != nil {
		return err
	}
	modules, err := goTool(ctx, dir, "env", "GOMODCACHE")
	if err != nil {
		return err
	}
	// The manifests are copied because the module cache is its user's to clean.
	for _, part := range []string{"config", "charts"} {
		if err := os.CopyFS(filepath.Join(dir, part), os.DirFS(filepath.Join(modules, kueueModule+"@"+KueueVersion, part))); err != nil {
			return err
		}
	}
	return nil
}
