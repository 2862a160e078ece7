package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The operators that the tests run.
var (
	JobSet           = Module{"sigs.k8s.io/jobset", "v0.12.0"}
	TrainingOperator = Module{"github.com/kubeflow/training-operator", "v1.9.3"}
)

// outsideAPod edits the training operator's main.go, which has no flag for either: its
// webhooks listen on 127.0.0.1 alone, with the certificate that is found below $TMPDIR.
var outsideAPod = map[string]string{
	"Port: webhookServerPort,":                                `Port: webhookServerPort, Host: "127.0.0.1",`,
	"cert.ManageCerts(mgr, certGenerationConfig, certsReady)": "func(cert.Config) error { close(certsReady); return nil }(certGenerationConfig)",
}

// FetchOperators builds those that the user's cache lacks, which takes some minutes.
func FetchOperators(ctx context.Context, progress io.Writer) error {
	if _, err := FindJobSet(ctx, progress); err != nil {
		return err
	}
	_, err := FindTrainingOperator(ctx, progress)
	return err
}

// FindJobSet returns the path of JobSet's controller, which it builds once.
func FindJobSet(ctx context.Context, progress io.Writer) (string, error) {
	dir, err := cached(ctx, "JobSet", JobSet.Version, []string{"jobset"}, progress, func(dir string) error {
		_, err := goTool(ctx, dir, "install", JobSet.String())
		return err
	})
	return filepath.Join(dir, "jobset"), err
}

// FindTrainingOperator returns the path of Kubeflow's training operator, which it builds once.
func FindTrainingOperator(ctx context.Context, progress io.Writer) (string, error) {
	const name = "training-operator"
	dir, err := cached(ctx, name, TrainingOperator.Version, []string{name}, progress, func(dir string) error {
		return buildTrainingOperator(ctx, filepath.Join(dir, name))
	})
	return filepath.Join(dir, name), err
}

func buildTrainingOperator(ctx context.Context, binary string) error {
	original, err := TrainingOperator.Dir(ctx)
	if err != nil {
		return err
	}
	source := binary + ".source"
	defer os.RemoveAll(source)
	if err := os.CopyFS(source, os.DirFS(original)); err != nil {
		return err
	}
	main := filepath.Join(source, "cmd", "training-operator.v1", "main.go")
	content, err := os.ReadFile(main)
	if err != nil {
		return err
	}
	text := string(content)
	for before, after := range outsideAPod {
		if !strings.Contains(text, before) {
			return fmt.Errorf("the main.go of %s lacks %q", TrainingOperator, before)
		}
		text = strings.Replace(text, before, after, 1)
	}
	if err := os.WriteFile(main, []byte(text), 0o644); err != nil {
		return err
	}
	_, err = goTool(ctx, filepath.Dir(main), "build", "-buildvcs=false", "-o", binary)
	return err
}
