package placement

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// fit is how a job would fare in a worker's queue.
type fit struct {
	room Room
	lack string

	// These are the [Prospect]'s.
	unprepared, provisions bool

	// The rest is set only if room is Fits or Full.
	cq *kueue.ClusterQueue

	// charge is what it would reserve, and nearness the part of that which is free.
	charge   charge
	nearness float64

	// slack is the part of the quota that would still be free, and partial says that
	// the job would get fewer Pods than it wants.
	slack   float64
	partial bool
}

type shapeFit struct {
	shape shape
	fit   fit
}

// queueFor returns the ClusterQueue that d would enter, or nil.
func (q *queues) queueFor(d *Demand) *kueue.ClusterQueue {
	if lq := q.localQueues[d.localQueue]; lq != nil {
		return q.clusterQueues[string(lq.Spec.ClusterQueue)]
	}
	return q.clusterQueues[d.newQueue]
}

// fit tries d on the queue that it would enter, as of the last refresh. Taints and
// selectors play no part: this is a hint, and the worker has the last word.
func (b *Book) fit(d *Demand) fit {
	for i := range b.fits {
		if b.fits[i].shape == d.shape {
			return b.fits[i].fit
		}
	}
	f := b.try(d)
	f.unprepared = b.sight == Clear && b.localQueues[d.localQueue] == nil && d.newQueue != ""
	f.provisions = b.provisions(b.queueFor(d), d)
	if len(b.fits) == keptShapes {
		b.fits = slices.Delete(b.fits, 0, 1)
	}
	b.fits = append(b.fits, shapeFit{d.shape, f})
	return f
}

func (b *Book) forgetFits() { b.fits = b.fits[:0] }

func (b *Book) try(d *Demand) fit {
	if b.sight != Clear {
		return fit{room: Unknown}
	}
	lq, cq := b.localQueues[d.localQueue], b.queueFor(d)
	switch {
	case lq == nil && d.newQueue == "":
		return fit{room: Never, lack: fmt.Sprintf("namespace %q is missing, or has no LocalQueue %q", d.localQueue.Namespace, d.localQueue.Name)}
	case cq == nil && lq == nil:
		return fit{room: Never, lack: fmt.Sprintf("there is no ClusterQueue %q, which the DispatchPolicy names", d.newQueue)}
	case cq == nil:
		return fit{room: Never, lack: fmt.Sprintf("there is no ClusterQueue %q, which its LocalQueue names", lq.Spec.ClusterQueue)}
	}

	node := b.forest.Queue(cq.Name)
	f := assign(d.whole, cq, node)
	if f.room != Fits && d.least != nil {
		whole := f
		if f = assign(d.least, cq, node); f.room == Fits {
			f.partial = true
			if whole.room == Full {
				f.charge.usage = freePart(node, whole.charge.usage)
			}
		}
	}
	stopped := meta.IsStatusConditionFalse(cq.Status.Conditions, kueue.ClusterQueueActive) ||
		lq != nil && ptr.Deref(lq.Spec.StopPolicy, kueue.None) != kueue.None
	if stopped && f.room != Never {
		return fit{room: Stopped, lack: fmt.Sprintf("its LocalQueue or ClusterQueue %q is stopped or not active", cq.Name)}
	}
	return f
}

// assign gives each pod set, in each resource group, the first flavor that has room
// or else the one that is nearest to it.
func assign(podSets []podSetDemand, cq *kueue.ClusterQueue, node *quota.Node) fit {
	f := fit{room: Fits, cq: cq, charge: charge{queue: cq.Name}, nearness: 1, slack: 1}
	for _, podSet := range podSets {
		for _, group := range cq.Spec.ResourceGroups {
			needs := make([]need, 0, 8)
			for _, name := range group.CoveredResources {
				if i := slices.IndexFunc(podSet.Needs, func(n need) bool { return n.Resource == name }); i >= 0 {
					needs = append(needs, podSet.Needs[i])
				}
			}
			if len(needs) == 0 {
				continue
			}
			var best choice
			for _, flavor := range group.Flavors {
				if tried := tryFlavor(flavor.Name, needs, f.charge.usage, node); tried.betterThan(best) {
					best = tried
				}
			}
			if !best.possible {
				return fit{room: Never, lack: best.lack(cq, needs)}
			}
			for _, n := range needs {
				f.charge.usage = f.charge.usage.Plus(quota.Pair{Flavor: best.flavor, Resource: n.Resource}, n.Amount)
			}
			f.nearness = min(f.nearness, best.nearness)
		}
	}
	if name := uncovered(podSets, cq); name != "" {
		return fit{room: Uncovered, lack: fmt.Sprintf("ClusterQueue %q has no quota for %s", cq.Name, name)}
	}
	if !node.Fits(f.charge.usage) {
		f.room = Full
	}
	for _, c := range f.charge.usage {
		f.slack = min(f.slack, float64(node.Free(c.Pair)-c.Amount)/float64(node.Capacity(c.Pair)))
	}
	return f
}

// choice is a flavor for the resources of one group. The zero value is one that is not allowed.
type choice struct {
	flavor   kueue.ResourceFlavorReference
	possible bool
	nearness float64

	// short is a resource of which it could never have enough.
	short corev1.ResourceName
}

func tryFlavor(flavor kueue.ResourceFlavorReference, needs []need, taken quota.Usage, node *quota.Node) choice {
	if slices.ContainsFunc(needs, func(n need) bool { return n.Flavor != "" && n.Flavor != flavor }) {
		return choice{}
	}
	c := choice{flavor: flavor, possible: true, nearness: 1}
	for _, n := range needs {
		pair := quota.Pair{Flavor: flavor, Resource: n.Resource}
		total := taken.Of(pair).Plus(n.Amount)
		if total > node.Capacity(pair) {
			return choice{flavor: flavor, short: n.Resource}
		}
		c.nearness = min(c.nearness, float64(node.Free(pair))/float64(total))
	}
	return c
}

func (c choice) betterThan(other choice) bool {
	if c.possible {
		return !other.possible || c.nearness > other.nearness
	}
	return other.flavor == ""
}

func (c choice) lack(cq *kueue.ClusterQueue, needs []need) string {
	if c.short != "" {
		return fmt.Sprintf("it needs more %s than ClusterQueue %q could ever have", c.short, cq.Name)
	}
	var flavors []kueue.ResourceFlavorReference
	for _, n := range needs {
		if n.Flavor != "" && !slices.Contains(flavors, n.Flavor) {
			flavors = append(flavors, n.Flavor)
		}
	}
	return fmt.Sprintf("ClusterQueue %q cannot give it the flavors that the hub charged, %q", cq.Name, flavors)
}

// uncovered returns the first resource by name that cq does not cover, or "". Pods
// count only where a queue covers them.
func uncovered(podSets []podSetDemand, cq *kueue.ClusterQueue) (first corev1.ResourceName) {
	for _, podSet := range podSets {
		for _, n := range podSet.Needs {
			name := n.Resource
			covers := func(group kueue.ResourceGroup) bool { return slices.Contains(group.CoveredResources, name) }
			if name != corev1.ResourcePods && (first == "" || name < first) && !slices.ContainsFunc(cq.Spec.ResourceGroups, covers) {
				first = name
			}
		}
	}
	return first
}

// freePart returns as much of usage as node has free.
func freePart(node *quota.Node, usage quota.Usage) quota.Usage {
	part := slices.Clone(usage)
	for i, c := range part {
		part[i].Amount = min(c.Amount, node.Free(c.Pair))
	}
	return part
}

// competes reports whether other uses quota that c could have if it were given up.
func (b *Book) competes(c, other charge) bool {
	node := b.forest.Queue(c.queue)
	if c.queue != other.queue && node.Root() != b.forest.Queue(other.queue).Root() {
		return false
	}
	return slices.ContainsFunc(c.usage, func(wanted quota.Charge) bool {
		return other.usage.Of(wanted.Pair) > 0 && (c.queue == other.queue || node.Capacity(wanted.Pair) > node.Nominal(wanted.Pair) ||
			b.forest.Queue(other.queue).Borrows(wanted.Pair))
	})
}

// worthQueueing reports whether a copy that finds no room would gain by waiting in the
// worker's own queue: there it competes with that worker's own jobs, or may preempt.
func (b *Book) worthQueueing(f fit, priority int32) bool {
	var policy kueue.ClusterQueuePreemption
	if f.cq.Spec.Preemption != nil {
		policy = *f.cq.Spec.Preemption
	}
	for name, a := range b.accounts {
		if b.competes(f.charge, charge{name, a.foreign}) {
			return true
		}
		borrows := func(c quota.Charge) bool { return b.forest.Queue(name).Borrows(c.Pair) }
		if allows(policy.ReclaimWithinCohort) && name != f.cq.Name && b.competes(f.charge, charge{name, a.applied}) &&
			slices.ContainsFunc(f.charge.usage, borrows) {
			return true
		}
	}
	if allows(policy.WithinClusterQueue) {
		for _, held := range b.held {
			if held.priority < priority && held.queue == f.cq.Name {
				return true
			}
		}
	}
	return false
}

func mayPreempt(cq *kueue.ClusterQueue) bool {
	return cq.Spec.Preemption != nil && (allows(cq.Spec.Preemption.WithinClusterQueue) || allows(cq.Spec.Preemption.ReclaimWithinCohort))
}

func allows(policy kueue.PreemptionPolicy) bool {
	return policy != "" && policy != kueue.PreemptionPolicyNever
}

// provisions reports whether a job in cq would have an autoscaler asked for its nodes.
func (q *queues) provisions(cq *kueue.ClusterQueue, d *Demand) bool {
	if cq == nil || cq.Spec.AdmissionChecksStrategy == nil {
		return false
	}
	return slices.ContainsFunc(cq.Spec.AdmissionChecksStrategy.AdmissionChecks, func(rule kueue.AdmissionCheckStrategyRule) bool {
		return q.provisioningChecks[rule.Name] && (len(rule.OnFlavors) == 0 || d.mayRunIn(rule.OnFlavors))
	})
}

// mayRunIn reports whether the job's required flavors leave it one of these.
func (d *Demand) mayRunIn(flavors []kueue.ResourceFlavorReference) bool {
	for _, podSet := range d.whole {
		for _, n := range podSet.Needs {
			if n.Resource != corev1.ResourcePods && (n.Flavor == "" || slices.Contains(flavors, n.Flavor)) {
				return true
			}
		}
	}
	return false
}
