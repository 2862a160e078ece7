package frameworks_test

import (
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
)

// fixture is a file of testdata: a job, and before it the object that it depends on, if any.
type fixture struct {
	t               *testing.T
	job, dependency *unstructured.Unstructured
}

// load reads a fixture after replacing each of the pairs of strings in it.
func load(t *testing.T, name string, replacements ...string) *fixture {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t}
	for document := range strings.SplitSeq(strings.NewReplacer(replacements...).Replace(string(text)), "\n---\n") {
		f.dependency, f.job = f.job, &unstructured.Unstructured{Object: parse(t, document)}
	}
	return f
}

func parse(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

// bare returns the job without its dependency.
func (f *fixture) bare() jobs.Job {
	f.t.Helper()
	gvk := f.job.GroupVersionKind()
	job, err := frameworks.Kind(gvk.Group + "/" + strings.ToLower(gvk.Kind)).Read(f.job)
	if err != nil {
		f.t.Fatal(err)
	}
	return job
}

func (f *fixture) read() jobs.Job {
	f.t.Helper()
	if dependent, is := f.bare().(jobs.Dependent); is {
		return dependent.Given(f.dependency)
	}
	return f.bare()
}

// apply makes the edits, and reports whether there were any.
func (f *fixture) apply(edits []jobs.Edit) bool {
	for _, edit := range edits {
		f.job = edit.After.(*unstructured.Unstructured)
	}
	return len(edits) > 0
}

func (f *fixture) hold() { f.job = f.read().Held("").(*unstructured.Unstructured) }
