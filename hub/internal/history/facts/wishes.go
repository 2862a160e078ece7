package facts

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Wish is what a request would do, if the API server were to carry it out.
type Wish struct {
	Object types.UID
	What   views.Happening
	// Version is the only one of Object that the act can follow. It is empty for an act that shows
	// later, or on the object's Workload.
	Version string
}

// Target is what matters of any object that a request is about.
type Target struct {
	metav1.ObjectMeta `json:"metadata"`

	// Workload is nil for other kinds.
	Workload *WorkloadSpec `json:"-"`
}

// WorkloadSpec is what people change of a Workload's spec.
type WorkloadSpec struct {
	Active   *bool  `json:"active"`
	Priority *int32 `json:"priority"`
}

// WishesOf returns what a request would do to a job, a Workload, a worker or the hub. For a deletion, after is nil.
func WishesOf(before, after *Target) (wishes []Wish) {
	wish := func(what views.Happening, version string) {
		wishes = append(wishes, Wish{Object: before.UID, What: what, Version: version})
	}
	if after == nil {
		if before.DeletionTimestamp == nil {
			wish(views.JobCancelled, "")
		}
		return wishes
	}
	for _, act := range append(ActsOnWorker(before, after, time.Time{}), ActsOnHub(before, after, time.Time{})...) {
		wish(act.What, before.ResourceVersion)
	}
	if workload.AsksToPreempt(after) && !workload.AsksToPreempt(before) {
		wish(views.JobPreempted, "")
	}
	if class := kueue.WorkloadPriorityClassLabel; after.Labels[class] != before.Labels[class] && after.Workload == nil {
		wish(views.JobReprioritized, "")
	}
	if was, is := before.Workload, after.Workload; was != nil && is != nil {
		if ptr.Deref(was.Priority, 0) != ptr.Deref(is.Priority, 0) {
			wish(views.JobReprioritized, before.ResourceVersion)
		}
		if active := ptr.Deref(is.Active, true); active != ptr.Deref(was.Active, true) {
			wish(either(active, views.JobReactivated, views.JobDeactivated), before.ResourceVersion)
		}
	}
	return wishes
}

// Causes returns the wishes that could have led to an act on the object that was last seen as before.
func Causes(what views.Happening, before metav1.Object) []Wish {
	causes := []Wish{{Object: before.GetUID(), What: what, Version: before.GetResourceVersion()}, {Object: before.GetUID(), What: what}}
	for _, owner := range before.GetOwnerReferences() {
		causes = append(causes, Wish{Object: owner.UID, What: what})
	}
	return causes
}
