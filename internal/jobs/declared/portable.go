package declared

import (
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

var statusPath = path{{key: "status"}}

func (j job) Undispatchable() string {
	switch {
	case j.kind.managedBy != nil:
		return jobs.UnlessDelegated(j, j.kind.managedBy.field().String())
	case !j.Suspended():
		return "Its job is not suspended, and has no managedBy to keep it from running on the hub as well. Activate this Workload once it has been stopped."
	}
	return ""
}

func (j job) Copy(podSets []kueue.PodSet) []jobs.Object {
	remote, meta := j.restoredTo(podSets), jobs.PortableMeta(j.object)
	remote.Object["metadata"] = unstructuredOf(meta)
	j.kind.suspend.set(remote.Object, true)
	for _, p := range append([]path{statusPath, j.kind.managedBy}, j.kind.strip...) {
		p.set(remote.Object, nil)
	}
	return []jobs.Object{remote}
}

func (j job) Mirror(remote jobs.Job) []jobs.Edit {
	source, ok := remote.Object().(*unstructured.Unstructured)
	// Without managedBy, an operator on the hub would undo anything but a result.
	if !ok || j.kind.managedBy == nil && !remote.Outcome().Final {
		return nil
	}
	return j.withStatus(statusPath.get(source.Object))
}

// Halt clears the status of a delegated job. No operator looks after it, so all of that was mirrored.
func (j job) Halt(time.Time) []jobs.Edit {
	if !jobs.Delegated(j) {
		return nil
	}
	return j.withStatus(nil)
}

// Conclude cannot know what status the kind ends with, and so notes the result beside it.
func (j job) Conclude(outcome jobs.Outcome, _ time.Time) []jobs.Edit {
	concluded := j.object.DeepCopy()
	annotation(regatta.ResultAnnotation).set(concluded.Object, string(outcome.Result))
	return j.edit(concluded, false)
}

func (j job) withStatus(status any) []jobs.Edit {
	if shown := statusPath.get(j.object.Object); isBlank(status) && isBlank(shown) || reflect.DeepEqual(status, shown) {
		return nil
	}
	after := j.object.DeepCopy()
	statusPath.set(after.Object, runtime.DeepCopyJSONValue(status))
	return j.edit(after, true)
}

func (j job) edit(after *unstructured.Unstructured, status bool) []jobs.Edit {
	if reflect.DeepEqual(after, j.object) {
		return nil
	}
	return []jobs.Edit{{Before: j.object, After: after, Status: status}}
}
