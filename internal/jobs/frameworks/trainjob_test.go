package frameworks_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

func TestTrainJobFollowsItsRuntimeUntilItStarts(t *testing.T) {
	f := load(t, "trainjob-defaults")
	f.hold()
	wl := &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: f.read().PodSets()}}
	f.dependency = load(t, "trainjob-defaults", "numNodes: 2", "numNodes: 9").dependency
	if jobs.Mismatch(f.read().Under(wl), wl) == "" {
		t.Error("A job that waits ignores the edit.")
	}

	f.apply(f.read().Start(admitted(wl.Spec.PodSets)))
	if why := jobs.Mismatch(f.read().Under(wl), wl); why != "" {
		t.Errorf("A job that runs would be stopped: %s", why)
	}
	if wanted := f.bare().Under(wl).(jobs.Dependent).Dependency(); wanted != nil {
		t.Errorf("A job that runs asks for %v.", wanted)
	}
}

func TestTrainJobNamesTheRuntimeThatItLacks(t *testing.T) {
	for kind, namespace := range map[string]string{"TrainingRuntime": "team", "ClusterTrainingRuntime": ""} {
		f := load(t, "trainjob", "{kind: TrainingRuntime,", "{kind: "+kind+",")
		f.job.SetNamespace("team")
		job := f.bare().(jobs.Dependent)
		if got := job.Dependency(); got.GetObjectKind().GroupVersionKind().Kind != kind || got.GetNamespace() != namespace || got.GetName() != "trainjob-runtime" {
			t.Errorf("It asks for %v.", got)
		}
		if fault := job.Given(nil).Fault(); !fault.Blocks || !strings.Contains(fault.Message, kind+` "trainjob-runtime" does not exist`) {
			t.Errorf("Its fault is %+v.", fault)
		}
	}
}

func TestTrainJobIsPatchedOnlyWhileSuspended(t *testing.T) {
	f := load(t, "trainjob")
	f.hold()
	podSets := admitted(f.read().PodSets())
	edits := f.read().Start(podSets)
	if len(edits) != 2 {
		t.Fatalf("A start takes %d writes.", len(edits))
	}
	f.apply(edits[:1])
	if text := encoded(f.job); !f.read().Suspended() || strings.Count(text, `"key":"own"`) != 2 {
		t.Errorf("The first write should keep the job suspended, and repeat its toleration: %s", text)
	}

	entries, _, _ := unstructured.NestedFieldNoCopy(f.job.Object, "spec", "runtimePatches")
	entries.([]any)[1].(map[string]any)["time"] = "2026-01-01T00:00:00Z"
	if edits = f.read().Start(podSets); len(edits) != 1 {
		t.Fatalf("After Trainer has dated the patch, %d writes remain.", len(edits))
	}
	f.apply(edits)

	f.job.Object["status"] = parse(t, "{jobsStatus: [{active: 1, ready: 1, succeeded: 0}]}")
	f.apply(f.read().Stop(nil))
	if f.apply(f.read().Stop(nil)) || !f.read().Suspended() || !strings.Contains(encoded(f.job), "pool") {
		t.Errorf("While it has Pods, a stop should only suspend it: %s", encoded(f.job))
	}
}
