package race

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Claim says whose an object on a worker is.
type Claim int

const (
	// Absent means that there is no object.
	Absent Claim = iota
	// Foreign means that nothing proves it to be this hub's.
	Foreign
	// OtherHubs means that it has our origin, but another hub's identity.
	OtherHubs
	// Orphaned means that this hub made it, for another Workload than the one in hand.
	Orphaned
	// Ours means that it serves the Workload in hand.
	Ours
)

// madeByThisHub reports whether the object is this hub's to remove.
func (c Claim) madeByThisHub() bool { return c == Orphaned || c == Ours }

// ClaimOn says whose remote is. wl is the hub's Workload of the name that remote
// has or names, or nil.
func (h Hub) ClaimOn(remote metav1.Object, wl *kueue.Workload) Claim {
	marks := remote.GetAnnotations()
	hasOrigin := remote.GetLabels()[kueue.MultiKueueOriginLabel] == h.Origin
	switch {
	case marks[regatta.HubAnnotation] == string(h.ID) && wl != nil && marks[regatta.HubUIDAnnotation] == string(wl.UID):
		return Ours
	case marks[regatta.HubAnnotation] == string(h.ID):
		return Orphaned
	case hasOrigin && isMarked(remote):
		return OtherHubs
	case hasOrigin && wl != nil && WorkloadNameOf(remote) == wl.Name:
		// Kueue made it, before this hub took over.
		return Ours
	}
	return Foreign
}

// WorkloadNameOf returns the name of the hub Workload that a copy is for.
func WorkloadNameOf(remote metav1.Object) string {
	if _, isWorkload := remote.(*kueue.Workload); isWorkload {
		return remote.GetName()
	}
	return jobs.PrebuiltName(remote)
}

func isMarked(remote metav1.Object) bool { return remote.GetAnnotations()[regatta.HubAnnotation] != "" }

func deleting(object metav1.Object) bool { return object.GetDeletionTimestamp() != nil }
