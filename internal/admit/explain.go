package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/quota"
)

const (
	// mostDetails keeps a message readable in a queue with hundreds of flavors.
	mostDetails = 8
	// longestMessage is short enough to be stored as it is.
	longestMessage = 4096
)

func pending(reason, format string, args ...any) Pending {
	return Pending{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// news returns why e waits, or nil if its status already says as much.
func (c *Core) news(e *entry) *Pending {
	p := c.explain(e)
	if len(p.Message) > longestMessage {
		p.Message = strings.ToValidUTF8(p.Message[:longestMessage], "")
	}
	if p.Reason == kueue.WorkloadWaitingForPodsReady {
		c.toldOfPause.add(e)
	}
	if p.Reason == "" || p.sameKind(e.Reported) {
		return nil
	}
	return &p
}

// sameKind ignores figures, which move with load. Where a reason stands for
// many faults, each with a fix of its own, the message is part of the kind.
func (p Pending) sameKind(other Pending) bool {
	switch p.Reason {
	case kueue.WorkloadMisconfigured, kueue.WorkloadSuspended, kueue.WorkloadNoMatchingFlavor:
		return p == other
	}
	return p.Reason == other.Reason && p.BlockedOnGates == other.BlockedOnGates
}

// obstacle returns what keeps e out of line, or nil.
func (c *Core) obstacle(e *entry) *Pending {
	lq, q := e.local, e.local.queue
	switch {
	case e.Obstacle != nil:
		return e.Obstacle
	case e.LocalQueue == "":
		return new(pending(kueue.WorkloadMisconfigured, "The Workload names no LocalQueue. Set spec.queueName."))
	case lq.object == nil:
		return new(pending(kueue.WorkloadMisconfigured,
			"LocalQueue %q does not exist in namespace %q. Create it, or use another queue.", lq.key.Name, lq.key.Namespace))
	case stopped(lq.object.Spec.StopPolicy):
		return new(pending(kueue.WorkloadSuspended, "LocalQueue %q is stopped: %s", lq.key.Name, lq.activity().Message))
	case q.activity.Reason == kueue.ClusterQueueActiveReasonStopped:
		return new(pending(kueue.WorkloadSuspended, "ClusterQueue %q is stopped: %s", q.name, q.activity.Message))
	case !q.activity.Active:
		return &Pending{Reason: kueue.WorkloadMisconfigured, Message: lq.activity().Message}
	case !q.selector.Matches(c.namespaces[lq.key.Namespace]):
		return new(pending(kueue.WorkloadMisconfigured,
			"The namespaceSelector of ClusterQueue %q does not match namespace %q. Label the namespace, or change the selector: {} matches all.",
			q.name, lq.key.Namespace))
	case q.blind:
		return new(pending(kueue.WorkloadPendingEvaluation,
			"ClusterQueue %q places pods by topology, and waits until the controller has listed the nodes and Pods.", q.name))
	}
	return nil
}

func (c *Core) explain(e *entry) Pending {
	if e.grant != nil {
		return c.explainClaim(e.grant)
	}
	s := e.shape
	if s == nil {
		return *c.obstacle(e)
	}
	q := s.line.queue
	if i := slices.IndexFunc(s.needs, func(n need) bool { return len(n.flavors) == 0 }); i >= 0 {
		return explainMismatch(e.PodSets[s.needs[i].podSet], &s.needs[i], q)
	}
	if podSet, lacks := s.lacks(q.future.Capacity, "at most"); lacks != "" {
		return pending(kueue.WorkloadExceedsMaxQuota,
			"Pod set %q asks for more than ClusterQueue %q can ever give: %s. Ask for less, or raise the quota.", e.PodSets[podSet].Name, q.name, lacks)
	}
	if s.setback.onSites && e.Priority == s.setback.priority {
		return explainNoSite(q)
	}
	if c.hasBudgets() {
		g := c.planCounts(e, q, &s.demand, s.fewest).grant
		if budget := c.holdingBack(g); budget != nil {
			p := budget.Explain(g)
			p.BlockedOnGates = s.setback.onGates
			return p
		}
	}
	if podSet, lacks := s.lacks(q.free, "free"); lacks != "" {
		p := pending(kueue.WorkloadWaitingForQuota, "Pod set %q waits for quota in ClusterQueue %q: %s.", e.PodSets[podSet].Name, q.name, lacks)
		if p.BlockedOnGates = s.setback.onGates; p.BlockedOnGates {
			p.Message += " It could preempt, but its preemption gates are closed."
		}
		return p
	}
	return c.explainWithQuotaFree(e)
}

func (c *Core) explainWithQuotaFree(e *entry) Pending {
	s, q := e.shape, e.shape.line.queue
	p := pending(kueue.WorkloadWaitingForQuota, "The free quota of ClusterQueue %q is kept for a Workload that comes first in its cohort.", q.name)
	switch g := c.planCounts(e, q, &s.demand, s.fewest).grant; {
	case c.paused():
		p = pausedForPods
	case !c.future.fits(g):
		p = c.future.ledgers[c.future.refuser(g)].Explain(g)
	case !c.present.fits(g):
		p = c.present.ledgers[c.present.refuser(g)].Explain(g)
	case q.strict:
		p = pending(kueue.WorkloadWaitingForQuota,
			"ClusterQueue %q admits in strict order, and a Workload that comes first waits for quota.", q.name)
	}
	p.BlockedOnGates = s.setback.onGates
	return p
}

func explainNoSite(q *queue) Pending {
	return pending(NoRoomAfterPreemption,
		"The Workload waits for quota in ClusterQueue %q. It preempts nothing, since no worker that it may use "+
			"would have room for it even without the Workloads that it may evict.", q.name)
}

var pausedForPods = pending(kueue.WorkloadWaitingForPodsReady,
	"Admission is paused until the pods of all admitted Workloads are ready, as waitForPodsReady.blockAdmission asks.")

func (c *Core) explainClaim(g *Grant) Pending {
	if c.paused() && c.present.fits(g) {
		return pausedForPods
	}
	p := pending(kueue.WorkloadWaitingForPreemptedWorkloads,
		"Quota in ClusterQueue %q is held for this Workload until evicted ones have stopped", g.ClusterQueue)
	if lacks := describeLacks(g.Usage, g.queue.present.Free, "free"); lacks != nil {
		p.Message += ": " + summarize(lacks)
	} else if !c.present.nodes.Fits(g) {
		p.Message += ", and their pods have left its nodes"
	}
	p.Message += "."
	return p
}

func explainMismatch(ps PodSet, n *need, q *queue) Pending {
	var details []string
	if n.perPod == nil {
		return pending(kueue.WorkloadNoMatchingFlavor,
			"Pod set %q asks for a place in a topology, but for no resource that ClusterQueue %q covers, and so gets no flavor. Give it a request.",
			ps.Name, q.name)
	}
	if n.group == nil {
		for _, r := range n.perPod {
			details = append(details, string(r.resource))
		}
		return pending(kueue.WorkloadNoMatchingFlavor,
			"Pod set %q asks for %s, for which ClusterQueue %q has no quota. Drop the request, or add it to the queue's resourceGroups.",
			ps.Name, strings.Join(details, ", "), q.name)
	}
	if required := n.required(ps); required != nil {
		return explainRequired(ps, required, n.group, q)
	}
	for _, f := range n.group.flavors {
		details = append(details, fmt.Sprintf("flavor %q %s", f.name, q.explainFlavor(&ps, n.group, f)))
	}
	return pending(kueue.WorkloadNoMatchingFlavor, "Pod set %q can run on no flavor of ClusterQueue %q: %s.", ps.Name, q.name, summarize(details))
}

// explainFlavor says why ps cannot have f.
func (q *queue) explainFlavor(ps *PodSet, g *group, f flavor) string {
	return cmp.Or(q.mismatch(ps, g, f), "does not suit another pod set of its topology group")
}

func explainRequired(ps PodSet, required []kueue.ResourceFlavorReference, g *group, q *queue) Pending {
	if len(required) > 1 {
		return pending(kueue.WorkloadNoMatchingFlavor,
			"Pod set %q must use flavors %q, as the annotation %s says, but ClusterQueue %q gives one flavor for all of %s. Group the resources as the hub's queue does.",
			ps.Name, required, regatta.FlavorsAnnotation, q.name, g.resources)
	}
	fault := fmt.Sprintf("ClusterQueue %q has no such flavor for %s. Add it to the queue's resourceGroups", q.name, g.resources)
	if i := slices.IndexFunc(g.flavors, func(f flavor) bool { return f.name == required[0] }); i >= 0 {
		fault = "that flavor " + q.explainFlavor(&ps, g, g.flavors[i])
	}
	return pending(kueue.WorkloadNoMatchingFlavor,
		"Pod set %q must use flavor %q, as the annotation %s says, but %s.", ps.Name, required[0], regatta.FlavorsAnnotation, fault)
}

// lacks finds the first pod set that, at its least count, no flavor can hold
// within limit, and describes what each flavor lacks. It returns "" if all fit.
func (d *demand) lacks(limit func(quota.Pair) quota.Amount, limitName string) (podSet int, details string) {
	var taken quota.Usage
	left := func(p quota.Pair) quota.Amount { return limit(p) - taken.Of(p) }
	for _, n := range d.needs {
		on := func(f flavor) quota.Usage { return n.on(f, d.fewest[n.podSet]).Usage }
		i := slices.IndexFunc(n.flavors, func(f flavor) bool { return beyond(on(f), left) == nil })
		if i < 0 {
			var lacks []string
			for _, f := range n.flavors {
				lacks = append(lacks, describeLacks(on(f), left, limitName)...)
			}
			return n.podSet, summarize(lacks)
		}
		for _, c := range on(n.flavors[i]) {
			taken = taken.Plus(c.Pair, c.Amount)
		}
	}
	return 0, ""
}

func describeLacks(u quota.Usage, limit func(quota.Pair) quota.Amount, limitName string) []string {
	var lacks []string
	for _, c := range beyond(u, limit) {
		show := func(a quota.Amount) string { return new(a.Quantity(c.Resource)).String() }
		if c.Amount == quota.Overflow {
			lacks = append(lacks, fmt.Sprintf("the request for %s in flavor %q is too large to count", c.Resource, c.Flavor))
			continue
		}
		has := limit(c.Pair)
		lacks = append(lacks, fmt.Sprintf("flavor %q is %s %s short (%s needed, %s %s)",
			c.Flavor, show(c.Amount-has), c.Resource, show(c.Amount), show(has), limitName))
	}
	return lacks
}

func summarize(details []string) string {
	if more := len(details) - mostDetails; more > 0 {
		details = append(details[:mostDetails], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(details, "; ")
}
