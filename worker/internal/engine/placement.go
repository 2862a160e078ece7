package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/topology"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// describeNodeNeeds adds to a waiting Workload's pod sets what they ask of nodes.
func (e *Engine) describeNodeNeeds(ctx context.Context, wl *kueue.Workload, podSets []admit.PodSet, requests []*topology.Request) {
	var onNode []quota.Requests
	if e.requests.Transforms() {
		// What could go wrong here would have kept podSets from being made.
		onNode, _ = e.requests.OnNode(ctx, wl)
	}
	for i := range podSets {
		if podSets[i].Topology = requests[i]; onNode != nil {
			podSets[i].OnNode = onNode[i]
		}
	}
}

// describePlacement adds to r where wl's Pods go, and which are due a place.
func (e *Engine) describePlacement(ctx context.Context, wl *kueue.Workload, r *admit.Reservation) {
	isDue := workload.ChecksAreReady(wl) && workload.IsActive(wl) && !workload.RunsRemotely(wl)
	isPlaced := func(a kueue.PodSetAssignment) bool {
		return a.TopologyAssignment != nil || isDue && workload.AwaitsTopology(a)
	}
	assignments := wl.Status.Admission.PodSetAssignments
	if !slices.ContainsFunc(assignments, isPlaced) {
		return
	}
	// Either can fail only for a reservation that another program made. Its Pods count once they are bound.
	onNode, _ := e.requests.OnNode(ctx, wl)
	requests, _ := topology.RequestsOf(wl.Spec.PodSets)
	for _, a := range assignments {
		i := slices.IndexFunc(wl.Spec.PodSets, func(podSet kueue.PodSet) bool { return podSet.Name == a.Name })
		if i < 0 || !isPlaced(a) {
			continue
		}
		placed := admit.Placed{
			PodSet:     admit.PodSet{Name: a.Name, Spec: &wl.Spec.PodSets[i].Template.Spec},
			Flavors:    slices.Compact(slices.Sorted(maps.Values(a.Flavors))),
			Updates:    updatesOf(wl, a.Name),
			Assignment: a.TopologyAssignment,
		}
		podSet := &wl.Spec.PodSets[i]
		granted, needed := ptr.Deref(a.Count, podSet.Count), workload.PodsNeeded(wl, podSet)
		if placed.Count = granted; a.TopologyAssignment != nil {
			placed.Count = min(granted, needed)
		}
		if onNode != nil {
			placed.OnNode = onNode[i]
		}
		if requests != nil {
			placed.Topology = requests[i]
		}
		r.Placed = append(r.Placed, placed)
	}
	for _, node := range wl.Status.UnhealthyNodes {
		r.Unhealthy = append(r.Unhealthy, node.Name)
	}
	r.Explained = workload.UnplacedIsExplained(wl)
}

func updatesOf(wl *kueue.Workload, podSet string) (updates []kueue.PodSetUpdate) {
	for _, check := range wl.Status.AdmissionChecks {
		for _, update := range check.PodSetUpdates {
			if update.Name == podSet {
				updates = append(updates, update)
			}
		}
	}
	return updates
}

func revise(wl *kueue.Workload, r *admit.Revise, now time.Time) {
	switch {
	case r.Unplaced != "":
		workload.ExplainUnplaced(wl, r.Unplaced, now)
	case r.Unhealthy != nil:
		workload.MarkUnhealthy(wl, r.Unhealthy)
	case r.Evict != "":
		workload.Evict(wl, kueue.WorkloadEvictedByNodeFailures, r.Evict, now)
	default:
		workload.Place(wl, r.Assignments, now)
	}
}
