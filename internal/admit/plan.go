package admit

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// An outcome is what it would take to give a grant, from best to worst.
type outcome int

const (
	fits outcome = iota
	// reclaims takes victims from other queues only, or waits for some already evicted.
	reclaims
	// preempts takes victims from the Workload's own queue.
	preempts
	// lacksSite has victims for its quota, but none that make room at a Site.
	lacksSite
	// lacksVictims asks for no more than preemption may get, but none would do.
	lacksVictims
	// impossible is beyond what preemption may be used for.
	impossible
)

// A plan is a way to admit a Workload, or the nearest thing to one.
// Making it changes nothing.
type plan struct {
	grant   *Grant
	outcome outcome
	// depth is how far up the tree the grant borrows, with the victims gone.
	depth   int
	victims []victim
}

func (p plan) workable() bool { return p.outcome < lacksSite }

// plan finds flavors and victims for all of e's pods, or failing that for as
// many as partial admission can have.
func (c *Core) plan(e *entry, q *queue, d *demand) plan {
	best := c.planCounts(e, q, d, d.most)
	if best.workable() {
		return best
	}
	for i := range d.most {
		for low, high := d.fewest[i], d.most[i]-1; low <= high; {
			counts := slices.Clone(d.most)
			counts[i] = low + (high-low)/2
			p := c.planCounts(e, q, d, counts)
			if p.workable() || p.outcome == lacksSite && best.outcome > lacksSite {
				best = p
			}
			if p.workable() {
				low = counts[i] + 1
			} else {
				high = counts[i] - 1
			}
		}
	}
	return best
}

func (c *Core) planCounts(e *entry, q *queue, d *demand, counts []int32) plan {
	g := &Grant{Workload: e.Workload, ClusterQueue: q.name, owner: e, queue: q, local: e.local, demand: d, counts: counts}
	for i := range d.needs {
		switch n := &d.needs[i]; {
		case len(n.flavors) == 0:
			return plan{grant: g, outcome: impossible}
		case n.lead != nil:
			g.add(n.on(g.flavorFor(n.lead), counts[n.podSet]))
		case len(n.flavors) == 1:
			g.add(n.on(n.flavors[0], counts[n.podSet]))
		case len(d.needs) == 1:
			return chooseFlavor(g, n, c.assessWhole)
		default:
			parts := chooseFlavor(g, n, c.assess).grant.Parts
			g.add(parts[len(parts)-1])
		}
	}
	p := c.assessWhole(g)
	if (p.outcome == lacksSite || !p.workable() && g.seeksNodes()) && d.hasChoice() {
		return c.tryOtherFlavors(p)
	}
	return p
}

// flavorFor returns the one that g has given to n.
func (g *Grant) flavorFor(n *need) flavor {
	i := slices.IndexFunc(n.flavors, func(f flavor) bool {
		return slices.ContainsFunc(g.Parts, func(p Part) bool { return p.PodSet == n.podSet && p.Flavor == f.name })
	})
	return n.flavors[i]
}

// tryOtherFlavors looks on for a plan whose flavors, chosen need by need, suit
// no Site or no nodes. It moves all the needs that can go to one flavor, then to the next.
func (c *Core) tryOtherFlavors(refused plan) plan {
	g := refused.grant
	for _, group := range g.queue.groups {
		for _, f := range group.flavors {
			trial := *g
			trial.Parts, trial.Usage = nil, nil
			for i, part := range g.Parts {
				if n := &g.demand.needs[i]; slices.Contains(n.flavors, f) {
					part = n.on(f, part.Count)
				}
				trial.add(part)
			}
			if slices.Equal(trial.Usage, g.Usage) {
				continue
			}
			if p := c.assessWhole(&trial); p.workable() {
				return p
			}
		}
	}
	return refused
}

// chooseFlavor tries n's flavors in order, each together with what g already
// takes of it and with the needs that n leads, and returns the trial that the queue's fungibility prefers.
func chooseFlavor(g *Grant, n *need, assess func(*Grant) plan) plan {
	var best plan
	for i, f := range n.flavors {
		trial := *g
		trial.Parts, trial.Usage = nil, nil
		for _, p := range g.Parts {
			if p.Flavor == f.name {
				trial.add(p)
			}
		}
		for j := range g.demand.needs {
			if follower := &g.demand.needs[j]; follower.lead == n {
				trial.add(follower.on(f, g.counts[follower.podSet]))
			}
		}
		trial.add(n.on(f, g.counts[n.podSet]))

		p := assess(&trial)
		if g.queue.endsSearch(p) {
			return p
		}
		if i == 0 || g.queue.inOrderOfPreference(p, best) < 0 {
			best = p
		}
	}
	return best
}

func (t *terms) endsSearch(p plan) bool {
	return p.workable() &&
		(p.depth == 0 || t.fungibility.WhenCanBorrow != kueue.TryNextFlavor) &&
		(p.outcome == fits || t.fungibility.WhenCanPreempt == kueue.MayStopSearch)
}

func (t *terms) inOrderOfPreference(a, b plan) int {
	byOutcome, byDepth := cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.depth, b.depth)
	if a.workable() && b.workable() && ptr.Deref(t.fungibility.Preference, "") == kueue.PreemptionOverBorrowing {
		return cmp.Or(byDepth, byOutcome)
	}
	return cmp.Or(byOutcome, byDepth)
}

// assessWhole is assess for a grant that meets every need, and so can be given a Site and nodes.
func (c *Core) assessWhole(g *Grant) plan { return c.seat(c.locate(c.assess(g))) }

// assess works out what it would take to give g, wherever it runs.
func (c *Core) assess(g *Grant) plan {
	q := g.queue
	p := plan{grant: g, outcome: lacksVictims, depth: q.future.Depth(g.Usage)}
	fitsLater := c.future.fits(g)
	switch {
	case fitsLater && c.present.fits(g):
		p.outcome = fits
	case c.future.mustReclaimFor(g):
		return c.findVictims(p)
	case slices.ContainsFunc(g.Usage, q.outOfReach):
		p.outcome = impossible
	case !q.mayPreempt():
	case !fitsLater:
		return c.findVictims(p)
	// Pods may outlast their Workloads, and then nothing says whose victims they were.
	case q.mayAwaitLeavers(p), c.present.fitsButForNodes(g):
		p.outcome = reclaims
	}
	return p
}

// outOfReach reports whether c neither fits nor is a fit cause for preemption.
func (q *queue) outOfReach(c quota.Charge) bool {
	switch {
	case c.Amount <= q.free(c.Pair):
		return false
	case c.Amount > q.future.Capacity(c.Pair):
		return true
	}
	return !q.preemptsToBorrow() && c.Amount > max(q.future.Nominal(c.Pair), q.future.Entitlement(c.Pair))
}
