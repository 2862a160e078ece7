package jobs

import (
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// Portable is what a hub needs of a job to run it on a worker and to show, on its
// own job, how that run is going.
type Portable interface {
	// Undispatchable says why the job cannot be left to a worker, or returns "".
	Undispatchable() string

	// Copy returns the job's objects as a worker must get them: suspended, shaped as
	// podSets say, and without what belongs to this cluster or would delete them early.
	Copy(podSets []kueue.PodSet) []Object

	// Compare sets the job's parts beside those of remote, a copy of it.
	Compare(remote Job) Difference

	// Mirror returns the edits that show the status of remote, a copy of this
	// job. A result is shown only once it is final.
	Mirror(remote Job) []Edit

	// Halt returns the edits that show that no run of this job exists.
	Halt(now time.Time) []Edit

	// Conclude returns the edits that end the job with an outcome that is known,
	// though the copy that reached it will never show it in full.
	Conclude(outcome Outcome, now time.Time) []Edit
}

// Difference is how the parts of a job and of its copy have come apart.
type Difference struct {
	// Unsent are the parts that the copy should gain, as [Portable.Copy] makes them.
	Unsent []Object

	// Unwanted are the copy's parts that the job no longer has.
	Unwanted []Object

	// Lost names a part that was deleted from the copy before it had ended.
	Lost string

	// Successes are the edits that keep the copy's parts that have succeeded from running again.
	Successes []Edit
}

// Delegated reports whether job's managedBy leaves it to a worker. Such a job is started
// on the hub too, where it has no Pods. Any other stays held while it runs elsewhere.
func Delegated(job Job) bool { return job.ManagedBy() == kueue.MultiKueueControllerName }

// UnlessDelegated is [Portable.Undispatchable] for a kind that has managedBy at that path.
func UnlessDelegated(job Job, path string) string {
	if Delegated(job) {
		return ""
	}
	return fmt.Sprintf("Its job's %s is not %q, so it would run on the hub as well. "+
		"That field is set when a job is created for an existing MultiKueue queue and cannot change: create the job again.",
		path, kueue.MultiKueueControllerName)
}

// PortableMeta returns the part of an object's metadata that a copy keeps. Owners
// and finalizers stay behind: the worker's garbage collector would act on them.
func PortableMeta(object metav1.Object) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Namespace:   object.GetNamespace(),
		Name:        object.GetName(),
		Labels:      map[string]string{},
		Annotations: map[string]string{},
	}
	maps.Copy(meta.Labels, object.GetLabels())
	maps.Copy(meta.Annotations, object.GetAnnotations())
	delete(meta.Labels, kueue.JobUIDLabel)
	delete(meta.Annotations, kueue.StoppingAnnotation)
	delete(meta.Annotations, regatta.PreemptAnnotation)
	delete(meta.Annotations, regatta.ResultAnnotation)
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	return meta
}
