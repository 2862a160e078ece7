package workload

import (
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// PodsNeeded returns how many Pods of one of wl's pod sets still need quota.
func PodsNeeded(wl *kueue.Workload, podSet *kueue.PodSet) int32 {
	return max(0, podSet.Count-Reclaimable(wl, podSet.Name))
}

// Counts returns how many Pods of each pod set wl is charged for, or would be.
func Counts(wl *kueue.Workload) []int32 {
	counts := make([]int32, len(wl.Spec.PodSets))
	for i := range counts {
		podSet := &wl.Spec.PodSets[i]
		counts[i] = min(PodsNeeded(wl, podSet), ptr.Deref(Assignment(wl, podSet.Name).Count, podSet.Count))
	}
	return counts
}

// Usage returns the quota that wl, which has an admission, holds. It leaves out reclaimable Pods.
func Usage(wl *kueue.Workload) (usage quota.Usage) {
	for _, assignment := range wl.Status.Admission.PodSetAssignments {
		var paid, needed int32
		if podSet := find(wl.Spec.PodSets, func(p *kueue.PodSet) bool { return p.Name == assignment.Name }); podSet != nil {
			// The second is the larger after a partial admission.
			paid, needed = ptr.Deref(assignment.Count, podSet.Count), PodsNeeded(wl, podSet)
		}
		for name, flavor := range assignment.Flavors {
			// Validation keeps out negative usage, which is charged as none.
			total, _ := quota.AmountOf(name, assignment.ResourceUsage[name])
			if needed < paid {
				total -= (total / quota.Amount(paid)).Times(int64(paid - needed))
			}
			usage = usage.Plus(quota.Pair{Flavor: flavor, Resource: name}, total)
		}
	}
	return usage
}

// Assignment returns what a pod set of wl was given, which is nothing without a reservation.
func Assignment(wl *kueue.Workload, podSet string) kueue.PodSetAssignment {
	if wl.Status.Admission != nil {
		for _, assigned := range wl.Status.Admission.PodSetAssignments {
			if assigned.Name == podSet {
				return assigned
			}
		}
	}
	return kueue.PodSetAssignment{}
}
