package engine

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// identify returns what the core needs of any Workload, waiting or not.
func identify(wl *kueue.Workload, requeueByCreation bool) *admit.Workload {
	return &admit.Workload{
		Object:     wl,
		Key:        client.ObjectKeyFromObject(wl),
		UID:        wl.UID,
		LocalQueue: wl.Spec.QueueName,
		Priority:   workload.Priority(wl),
		QueuedAt:   workload.QueueTime(wl, requeueByCreation),
		Gated:      !workload.GatesOpen(wl),
	}
}

// podSetsOf returns what wl asks for, given the requests of one Pod of each pod set.
func podSetsOf(wl *kueue.Workload, perPod []quota.Requests, required workload.Flavors) []admit.PodSet {
	podSets := make([]admit.PodSet, len(wl.Spec.PodSets))
	for i := range podSets {
		podSet := &wl.Spec.PodSets[i]
		count := workload.PodsNeeded(wl, podSet)
		podSets[i] = admit.PodSet{
			Name:     podSet.Name,
			Count:    count,
			MinCount: min(ptr.Deref(podSet.MinCount, 0), count),
			PerPod:   perPod[i],
			Spec:     &podSet.Template.Spec,
			Flavors:  required[podSet.Name],
		}
	}
	return podSets
}

// totalsOf returns what a waiting Workload shows in status.resourceRequests.
func totalsOf(podSets []admit.PodSet) (totals []kueue.PodSetRequest) {
	for _, podSet := range podSets {
		totals = append(totals, kueue.PodSetRequest{
			Name:      podSet.Name,
			Resources: podSet.PerPod.Times(int64(podSet.Count)).ResourceList(),
		})
	}
	return totals
}

// reportedBy returns the reason for waiting that wl shows. One that was given for
// other requests does not count.
func reportedBy(wl *kueue.Workload, podSets []admit.PodSet) admit.Pending {
	shown := workload.Condition(wl, kueue.WorkloadQuotaReserved)
	if shown == nil || !equality.Semantic.DeepEqual(wl.Status.ResourceRequests, totalsOf(podSets)) {
		return admit.Pending{}
	}
	return admit.Pending{
		Reason:         shown.Reason,
		Message:        shown.Message,
		BlockedOnGates: meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadBlockedOnPreemptionGates),
	}
}

// reservationOf returns the quota that wl holds.
func reservationOf(wl *kueue.Workload) *admit.Reservation {
	return &admit.Reservation{
		ClusterQueue: string(wl.Status.Admission.ClusterQueue),
		Usage:        workload.Usage(wl),
		Counts:       workload.Counts(wl),
		At:           workload.ReservedAt(wl),
		Admitted:     workload.IsAdmitted(wl),
		PodsReady:    workload.PodsAreReady(wl),
		Evicted:      workload.IsEvicted(wl),
	}
}
