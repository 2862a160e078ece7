// Package ungater sends the Pods of a Workload that is placed in a topology to their domains.
//
// Such Pods are created behind a scheduling gate. Start at decide, a pure function from
// a Workload and its Pods to the ones that may go, and where.
//
// Others can rely on four things:
//   - A Pod gets its domain's node selector and loses its gate in one write.
//   - A domain is never sent more live Pods than it was assigned, whatever the cache shows.
//   - A Pod with an index goes to the place of that rank, unless another has it.
//   - No Pod is watched until some Workload is placed.
package ungater

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// unranked sorts after every rank, and has no place of its own.
const unranked = math.MaxInt64

// plan is what to do about one Workload's Pods.
type plan struct {
	releases []release

	// stranded are the Pods that wait to start in a place that is assigned no longer.
	stranded []*corev1.Pod

	// wakeAt is when time alone frees a place, or zero for never.
	wakeAt time.Time
}

// release lets one version of a Pod go to the nodes that have these labels.
type release struct {
	pod    *corev1.Pod
	labels map[string]string
}

// isPlaced reports whether wl has a place in a topology, and the right to run there.
func isPlaced(wl *kueue.Workload) bool {
	return workload.HoldsQuota(wl) && workload.IsAdmitted(wl) && !workload.IsEvicted(wl) &&
		slices.ContainsFunc(wl.Status.Admission.PodSetAssignments, func(a kueue.PodSetAssignment) bool { return a.TopologyAssignment != nil })
}

// decide takes a Workload that is placed and all its Pods, and changes neither.
func decide(wl *kueue.Workload, pods []*corev1.Pod, now time.Time) (p plan) {
	for _, assigned := range wl.Status.Admission.PodSetAssignments {
		i := slices.IndexFunc(wl.Spec.PodSets, func(podSet kueue.PodSet) bool { return podSet.Name == assigned.Name })
		if i < 0 || assigned.TopologyAssignment == nil {
			continue
		}
		room := newLayout(assigned.TopologyAssignment, wl.Status.UnhealthyNodes)
		var gated []waiter
		for _, pod := range pods {
			switch _, podSet := workload.OfPod(pod); {
			case podSet != assigned.Name:
			case !isGated(pod):
				p.count(pod, room, now)
			case pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodPending:
				gated = append(gated, waiter{pod, rankOf(pod, &wl.Spec.PodSets[i])})
			}
		}
		p.strandSurplus(room)
		p.seat(gated, room)
	}
	return p
}

// count enters a Pod that is past the gate.
func (p *plan) count(pod *corev1.Pod, room layout, now time.Time) {
	switch at, sent := room.domainOf(pod); {
	case at == nil:
		// One that runs is left to Kubernetes, which ends it if its node stays away.
		if sent && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodPending {
			p.stranded = append(p.stranded, pod)
		}
	case pod.Status.Phase == corev1.PodSucceeded:
		at.succeeded++
	case pod.Status.Phase == corev1.PodFailed:
		at.failed++
	case pod.DeletionTimestamp == nil:
		at.vacant--
		if pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName == "" {
			at.unbound = append(at.unbound, pod)
		}
	case now.Before(pod.DeletionTimestamp.Time):
		// Past its grace period it counts no more, since on a dead node it would never go.
		at.leaving++
		if p.wakeAt.IsZero() || pod.DeletionTimestamp.Time.Before(p.wakeAt) {
			p.wakeAt = pod.DeletionTimestamp.Time
		}
	}
}

// strandSurplus finds the Pods whose places have moved off a node where others still run.
func (p *plan) strandSurplus(room layout) {
	for _, run := range room.runs {
		for ; run.vacant < 0 && len(run.unbound) > 0; run.vacant++ {
			p.stranded, run.unbound = append(p.stranded, run.unbound[0]), run.unbound[1:]
		}
	}
}

// waiter is a gated Pod.
type waiter struct {
	pod  *corev1.Pod
	rank int64
}

// seat gives each Pod the place of its rank, and the rest whichever places are left.
func (p *plan) seat(gated []waiter, room layout) {
	slices.SortFunc(gated, func(a, b waiter) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.pod.Name, b.pod.Name)) })
	take := func(w waiter, at *domain) {
		if at.open() {
			p.releases = append(p.releases, release{w.pod, at.labels})
		}
		at.vacant--
	}

	var rest []waiter
	for _, w := range gated {
		// It waits for its own place rather than take that of a Pod that is yet to come.
		// One where a Pod succeeded is not its own: ranks shift when such places are dropped.
		if home := room.home(w.rank); home != nil && home.vacant > home.succeeded {
			take(w, home)
		} else {
			rest = append(rest, w)
		}
	}
	// The room of a Pod that succeeded may have been given back, and be another job's by now.
	for _, suits := range []func(*domain) bool{
		func(at *domain) bool { return at.vacant > at.succeeded },
		func(at *domain) bool { return at.failed > 0 },
		func(*domain) bool { return true },
	} {
		for _, run := range room.runs {
			for n := run.count; n > 0 && len(rest) > 0 && run.open() && suits(run.domain); n-- {
				take(rest[0], run.domain)
				rest = rest[1:]
			}
		}
	}
}

// rankOf returns a Pod's position in its pod set, counting through one subgroup after another.
func rankOf(pod *corev1.Pod, podSet *kueue.PodSet) int64 {
	request := ptr.Deref(podSet.TopologyRequest, kueue.PodSetTopologyRequest{})
	number := func(label *string) (int64, bool) {
		n, err := strconv.ParseInt(pod.Labels[ptr.Deref(label, "")], 10, 32)
		return n, err == nil && n >= 0
	}
	index, numbered := number(request.PodIndexLabel)
	subgroup, grouped := number(request.SubGroupIndexLabel)
	switch subgroups := ptr.Deref(request.SubGroupCount, 1); {
	case !numbered:
		return unranked
	case subgroups <= 1:
		return index
	case !grouped:
		return unranked
	default:
		return subgroup*int64(podSet.Count/subgroups) + index
	}
}

func isGated(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.SchedulingGates, isTopologyGate)
}

func isTopologyGate(gate corev1.PodSchedulingGate) bool {
	return gate.Name == kueue.TopologySchedulingGate
}
