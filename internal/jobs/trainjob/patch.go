package trainjob

import (
	"encoding/json"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/declared"
)

// manager names the entry of spec.runtimePatches that a start writes. It is Kueue's, so that either can undo it.
const manager = kueue.Group + "/manager"

type object = map[string]any

// Start takes two writes, because Trainer refuses new patches in the one that resumes a job.
func (j job) Start(podSets []kueue.PodSet) (edits []jobs.Edit) {
	patched := j.object()
	if !jobs.Delegated(j) {
		patched = withPatch(patched, placement(podSets, j.PodSets()))
		edits = j.editTo(patched)
	}
	base, _ := j.kind.Kind.Read(patched)
	return append(edits, base.Start(nil)...)
}

// Stop removes the patch last, because Trainer refuses that while the job has Pods.
func (j job) Stop([]kueue.PodSet) []jobs.Edit {
	if edits := j.Job.Stop(nil); len(edits) > 0 || j.Active() {
		return edits
	}
	return j.editTo(withPatch(j.object(), nil))
}

func (j job) Copy([]kueue.PodSet) []jobs.Object {
	return []jobs.Object{withPatch(j.Job.Copy(nil)[0].(*unstructured.Unstructured), nil)}
}

func (j job) editTo(after *unstructured.Unstructured) []jobs.Edit {
	if reflect.DeepEqual(after, j.object()) {
		return nil
	}
	return []jobs.Edit{{Before: j.object(), After: after}}
}

// withPatch returns a copy of trainJob in which our entry is the last and holds patch, or is gone if that is nil.
func withPatch(trainJob *unstructured.Unstructured, patch object) *unstructured.Unstructured {
	trainJob = trainJob.DeepCopy()
	spec, _ := trainJob.Object["spec"].(object)
	entries, _ := spec["runtimePatches"].([]any)
	ours := slices.IndexFunc(entries, func(entry any) bool { fields, _ := entry.(object); return fields["manager"] == manager })
	switch {
	case spec == nil, ours < 0 && patch == nil:
		return trainJob
	// Trainer adds a time to each entry.
	case ours >= 0 && ours == len(entries)-1 && reflect.DeepEqual(entries[ours].(object)["trainingRuntimeSpec"], patch):
		return trainJob
	case ours >= 0:
		entries = slices.Delete(entries, ours, ours+1)
	}
	if patch != nil {
		entries = append(entries, object{"manager": manager, "trainingRuntimeSpec": patch})
	}
	spec["runtimePatches"] = entries
	if len(entries) == 0 {
		delete(spec, "runtimePatches")
	}
	return trainJob
}

// placement returns the patch that turns the pod sets plain into admitted.
func placement(admitted, plain []kueue.PodSet) (patch object) {
	var replicatedJobs []object
	for _, podSet := range admitted {
		own := &corev1.PodTemplateSpec{}
		if i := slices.IndexFunc(plain, func(other kueue.PodSet) bool { return other.Name == podSet.Name }); i >= 0 {
			own = &plain[i].Template
		}
		added := declared.Added(&podSet.Template, own)
		if len(added.Tolerations) > 0 {
			// A patch replaces this list, where it merges the others.
			added.Tolerations = podSet.Template.Spec.Tolerations
		}
		replicatedJobs = append(replicatedJobs, object{"name": podSet.Name, "template": object{"spec": object{"template": object{
			"metadata": declared.Placement{Labels: added.Labels, Annotations: added.Annotations},
			"spec":     declared.Placement{NodeSelector: added.NodeSelector, Tolerations: added.Tolerations, SchedulingGates: added.SchedulingGates},
		}}}})
	}
	// All of these types encode.
	raw, _ := json.Marshal(object{"template": object{"spec": object{"replicatedJobs": replicatedJobs}}})
	_ = utiljson.Unmarshal(raw, &patch)
	return patch
}
