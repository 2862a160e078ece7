package admit

import (
	"fmt"
	"slices"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// carryOut evicts p's victims and gives its grant: as a reservation if there is
// room already, and otherwise as a claim.
func (c *Core) carryOut(p plan, now time.Time) {
	g := p.grant
	e, t := g.owner, g.queue.tree
	for _, v := range p.victims {
		if t.evictions == nil {
			t.evictions = map[eviction]bool{}
		}
		t.evictions[eviction{e, v.owner}] = true
		if v.revocable() {
			c.requeue(v.owner)
			continue
		}
		c.setEviction(v.Grant, preemption(g, v))
		c.condemned.add(v.owner)
		// The victim may free more than the preemptor takes.
		c.stir(t)
	}
	if e.shape != nil {
		e.shape.remove(e)
	}

	if g.booking == nil && e.undone != nil && g.repeats(e.undone) {
		// A failed write must not cost a preemptor the room that it has made.
		g.booking = e.undone.booking
	}

	g.at, g.stage = now, claimed
	if c.present.fits(g) && !g.awaitsRoom() {
		g.stage = decided
		c.chargeEntry(g, 1)
	}
	c.setGrant(e, g)

	// Once a queue borrows, even its older Workloads are open to reclaim.
	for n := g.queue.future; n.Parent != nil; n = n.Parent {
		if t.reclaimers && borrowsAny(n, g.Usage) {
			c.stir(t)
		}
	}
	// A search by share is greedy, so one that failed may succeed with one more victim of its own.
	if q := g.queue; t.fair != nil && q.mayReclaim() && slices.ContainsFunc(q.lines, func(l *line) bool { return l.passed != nil }) {
		c.wake(q)
	}
}

// reviewClaims turns into reservations those of t's claims that now have room,
// and gives up those that never will. One with a booking keeps its flavors and
// counts, since its Site has room for those.
func (c *Core) reviewClaims(t *tree, now time.Time) {
	var claims []*Grant
	for _, q := range t.queues {
		claims = append(claims, q.claims...)
	}
	slices.SortFunc(claims, func(a, b *Grant) int { return inQueueOrder(a.Workload, b.Workload) })
	for _, g := range claims {
		if c.paused() {
			return
		}
		c.future.remove(g)
		p, sound := plan{grant: g, outcome: fits}, c.future.fits(g) && g.roomIsComing()
		switch {
		case !sound || g.awaitsRoom():
			p.outcome = reclaims
		case !c.present.fits(g):
			p.outcome = reclaims
			if (g.demand.hasChoice() || g.seats() != nil) && g.booking == nil {
				// Room may have come free in another flavor, or on other nodes.
				p = c.plan(g.owner, g.queue, g.demand)
			}
		case !slices.Equal(g.counts, g.demand.most) && g.booking == nil:
			// The victims may have freed room for more pods than it could preempt for.
			if wider := c.plan(g.owner, g.queue, g.demand); wider.outcome == fits {
				p = wider
			}
		}
		c.future.add(g)

		switch {
		case p.outcome == fits:
			c.setGrant(g.owner, nil)
			c.carryOut(p, now)
		case !sound:
			c.requeue(g.owner)
		}
	}
}

// reprieve calls off each eviction that has not been handed out, if its
// preemptor no longer waits for it and no other claim counts on the room.
func (c *Core) reprieve() {
	for _, e := range c.condemned.drain() {
		g := e.grant
		if g == nil || g.eviction == nil || g.eviction.handedOut {
			continue
		}
		if claim := g.eviction.preemptor.grant; (claim != nil && claim.stage == claimed) || !c.future.fits(g) || c.isAwaited(e) {
			c.condemned.add(e)
			continue
		}
		delete(g.eviction.tree.evictions, eviction{g.eviction.preemptor, e})
		c.setEviction(g, nil)
		c.stir(g.queue.tree)
	}
}

func preemption(by *Grant, v victim) *Preempt {
	// A name would tell one tenant of another's work.
	who := fmt.Sprintf("a Workload of another namespace (UID %s)", by.Workload.UID)
	if by.Workload.Key.Namespace == v.Workload.Key.Namespace {
		who = fmt.Sprintf("Workload %q", by.Workload.Key.Name)
	}
	why := v.why
	switch v.reason {
	case kueue.InClusterQueueReason:
		why = fmt.Sprintf("which at priority %d comes first in ClusterQueue %q", by.Workload.Priority, by.ClusterQueue)
	case kueue.InCohortReclamationReason:
		why = fmt.Sprintf("for which ClusterQueue %q takes back quota that %q had borrowed", by.ClusterQueue, v.ClusterQueue)
	case kueue.InCohortReclaimWhileBorrowingReason:
		why = fmt.Sprintf("which at priority %d in ClusterQueue %q comes first among borrowers", by.Workload.Priority, by.ClusterQueue)
	case kueue.InCohortFairSharingReason:
		why = fmt.Sprintf("since ClusterQueue %q had a greater share of the spare quota than %q", v.ClusterQueue, by.ClusterQueue)
	}
	return &Preempt{
		Reason: v.reason, Message: fmt.Sprintf("Preempted to make room for %s, %s.", who, why),
		By: by.Workload, ClusterQueue: by.ClusterQueue, preemptor: by.owner, tree: by.queue.tree,
	}
}
