package jobs

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// Ref names a job, on whichever cluster.
type Ref struct {
	Kind            schema.GroupKind
	Namespace, Name string

	// Group says that the job is all the Pods with this name in their group label.
	Group bool
}

func (r Ref) String() string {
	if r.Group {
		return "Pod group " + r.Namespace + "/" + r.Name
	}
	return r.Kind.Kind + " " + r.Namespace + "/" + r.Name
}

// RefOf names the job that object is, or is a part of.
func RefOf(kind Kind, object metav1.Object) Ref {
	ref := Ref{Kind: kind.GVK().GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	if kind == Pod && GroupName(object) != "" {
		ref.Name, ref.Group = GroupName(object), true
	}
	return ref
}

// RefTo names job.
func RefTo(job Job) Ref { return RefOf(job.Kind(), job.Object()) }

// OwnerOf names the job that a Workload belongs to, and reports whether there is one.
func OwnerOf(wl metav1.Object) (Ref, bool) {
	if controller := metav1.GetControllerOfNoCopy(wl); controller != nil {
		return Ref{Kind: KindOf(controller), Namespace: wl.GetNamespace(), Name: controller.Name}, true
	}
	// The Pods of a group own their Workload jointly, and none is its controller.
	pod := Pod.GVK().GroupKind()
	if wl.GetAnnotations()[kueue.IsGroupWorkloadAnnotation] == "true" &&
		slices.ContainsFunc(wl.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return KindOf(&owner) == pod }) {
		return Ref{Kind: pod, Namespace: wl.GetNamespace(), Name: wl.GetName(), Group: true}, true
	}
	return Ref{}, false
}

// KindServedBy returns the kind of the job that a Workload belongs to or, if a hub sent it, is for.
func KindServedBy(wl metav1.Object) schema.GroupKind {
	if owner, has := OwnerOf(wl); has {
		return owner.Kind
	}
	return schema.ParseGroupKind(wl.GetAnnotations()[regatta.JobKindAnnotation])
}

// HasOwner reports whether a Workload belongs to a job.
func HasOwner(wl metav1.Object) bool {
	_, has := OwnerOf(wl)
	return has
}

// Owns reports whether wl belongs to job. A group stays the same job while its Pods come and go.
func Owns(job Job, wl metav1.Object) bool {
	if ref := RefTo(job); ref.Group {
		owner, _ := OwnerOf(wl)
		return owner == ref
	}
	return metav1.IsControlledBy(wl, job.Object())
}

// Own makes wl belong to job, and reports whether that changed it.
func Own(job Job, wl *kueue.Workload) (changed bool) {
	gvk := job.Kind().GVK()
	if !RefTo(job).Group {
		if metav1.GetControllerOfNoCopy(wl) != nil {
			return false
		}
		object := job.Object()
		wl.OwnerReferences = slices.DeleteFunc(wl.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == object.GetUID() })
		wl.OwnerReferences = append(wl.OwnerReferences, *metav1.NewControllerRef(object, gvk))
		metav1.SetMetaDataLabel(&wl.ObjectMeta, kueue.JobUIDLabel, string(object.GetUID()))
		return true
	}

	// Each is listed, or the garbage collector would take the Workload from the replacements.
	listed := map[string]bool{}
	for _, owner := range wl.OwnerReferences {
		listed[string(owner.UID)] = true
	}
	changed = wl.Annotations[kueue.IsGroupWorkloadAnnotation] != "true"
	metav1.SetMetaDataAnnotation(&wl.ObjectMeta, kueue.IsGroupWorkloadAnnotation, "true")
	for _, part := range job.Parts() {
		if !listed[string(part.GetUID())] && part.GetDeletionTimestamp() == nil {
			wl.OwnerReferences = append(wl.OwnerReferences, metav1.OwnerReference{
				APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Name: part.GetName(), UID: part.GetUID(),
			})
			changed = true
		}
	}
	return changed
}
