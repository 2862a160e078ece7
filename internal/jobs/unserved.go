package jobs

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds, other than Job, that Kueue can queue. Their labels and Workloads
// reach a cluster whether or not Regatta serves them.
var (
	// queuedWhole are held by suspending them, and make their children only once admitted.
	queuedWhole = []schema.GroupKind{
		{Group: "jobset.x-k8s.io", Kind: "JobSet"},
		{Group: "kubeflow.org", Kind: "JAXJob"},
		{Group: "kubeflow.org", Kind: "MPIJob"},
		{Group: "kubeflow.org", Kind: "PaddleJob"},
		{Group: "kubeflow.org", Kind: "PyTorchJob"},
		{Group: "kubeflow.org", Kind: "TFJob"},
		{Group: "kubeflow.org", Kind: "XGBoostJob"},
		{Group: "ray.io", Kind: "RayCluster"},
		{Group: "ray.io", Kind: "RayJob"},
		{Group: "ray.io", Kind: "RayService"},
		{Group: "sparkoperator.k8s.io", Kind: "SparkApplication"},
		{Group: "trainer.kubeflow.org", Kind: "TrainJob"},
		{Group: "workload.codeflare.dev", Kind: "AppWrapper"},
	}
	// queuedByPod are held by a gate on each Pod.
	queuedByPod = []schema.GroupKind{
		{Kind: "Pod"},
		{Group: "apps", Kind: "Deployment"},
		{Group: "apps", Kind: "StatefulSet"},
		{Group: "leaderworkerset.x-k8s.io", Kind: "LeaderWorkerSet"},
	}
)

// QueuedWhole reports whether Kueue admits a job of this kind together with all
// the objects that it makes.
func QueuedWhole(kind schema.GroupKind) bool { return slices.Contains(queuedWhole, kind) }

// Unserved reports whether kind is one that Kueue can queue or that has a definition,
// and that nothing on this cluster queues.
func (r *Registry) Unserved(kind schema.GroupKind) bool {
	if entry, defined := r.Entry(kind); defined {
		return entry.State == Blocked && !r.External(kind)
	}
	return (QueuedWhole(kind) || slices.Contains(queuedByPod, kind)) && !r.External(kind)
}

// External reports whether another controller makes the Workloads of kind, and
// starts and stops its jobs.
func (r *Registry) External(kind schema.GroupKind) bool {
	if entry, defined := r.Entry(kind); defined {
		return entry.Kind.Traits().External
	}
	return slices.Contains(r.external, kind)
}

// UnservedOwner returns the job of a Workload whose kind is not served, as when
// Kueue left it behind, or nil.
//
// Nobody would start or stop such a job. Its Workload is therefore charged for
// the quota that it holds, and is otherwise left as it is.
func (r *Registry) UnservedOwner(wl metav1.Object) *metav1.OwnerReference {
	// The Pods of a group own their Workload jointly, and none is its controller.
	owners := wl.GetOwnerReferences()
	if controller := metav1.GetControllerOfNoCopy(wl); controller != nil {
		owners = []metav1.OwnerReference{*controller}
	}
	if i := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool { return r.Unserved(KindOf(&owner)) }); i >= 0 {
		return &owners[i]
	}
	return nil
}

// Unattended reports whether nobody would stop the job of wl, be it its owner or one that a hub sent.
func (r *Registry) Unattended(wl metav1.Object) bool {
	return r.UnservedOwner(wl) != nil || r.Unserved(KindServedBy(wl))
}

// KindOf returns the kind of the object that ref names.
func KindOf(ref *metav1.OwnerReference) schema.GroupKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
}
