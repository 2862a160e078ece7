package declared

import (
	"fmt"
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
	if j.kind.managedBy == nil {
		return fmt.Sprintf("The JobKind of %s names no managedBy field, so nothing would keep the job from running on the hub as well. "+
			"Add one to the kind, or use a queue that sends nothing to workers.", j.kind.gvk.Kind)
	}
	return jobs.UnlessDelegated(j, j.kind.managedBy.field().String())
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
	if !ok {
		return nil
	}
	return j.withStatus(statusPath.get(source.Object))
}

// Halt clears the status. No operator looks after a hub's job, so all of it was mirrored.
func (j job) Halt(time.Time) []jobs.Edit { return j.withStatus(nil) }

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
