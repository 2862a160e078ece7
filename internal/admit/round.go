package admit

import (
	"slices"
	"time"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// runRound lets the queues in trees compete until none has anything left that
// can be admitted. What changes meanwhile may wake them for another.
func (c *Core) runRound(trees []*tree, now time.Time) {
	for _, t := range trees {
		if t.stirred {
			c.reviewClaims(t, now)
		}
	}
	if c.paused() {
		c.awake.add(trees...)
		return
	}
	// A claim that was given up keeps its turn.
	c.catchUp()

	var field []*queue
	for _, t := range trees {
		field = append(field, t.wakers()...)
	}
	var setBack []*shape
	for _, q := range field {
		setBack = append(setBack, q.setBack.drain()...)
		q.awake, q.withholding = false, false
		for _, l := range q.lines {
			l.passed = nil
		}
		q.measureRoom()
		c.nominate(q)
	}
	c.compete(trees, field, now)
	c.expireSetbacks(setBack)
}

// compete carries out the plans of the field's nominees, best first. Each queue
// that wins puts forward its next.
func (c *Core) compete(trees []*tree, field []*queue, now time.Time) {
	for {
		field = slices.DeleteFunc(field, func(q *queue) bool { return !q.competes() })
		if len(field) == 0 || c.paused() {
			break
		}
		switch q := c.champion(trees, field); {
		case !c.confirm(q, field):
		case q.nominee.plan.workable():
			c.carryOut(q.nominee.plan, now)
			if g := q.nominee.plan.grant; g.booking != nil || g.seats() != nil || c.hasBudgets() {
				// Plans in other trees may count on the same room.
				for _, t := range trees {
					t.version++
				}
			}
			if q.tree.exposed {
				// A budget that is now full may name victims where it had no cause to.
				c.stir(q.tree)
			}
			c.nominate(q)
		default:
			giveBack := q.withhold(q.nominee.plan.grant.Usage)
			defer giveBack()
		}
	}
	for _, q := range field {
		q.withdraw()
		c.wake(q)
	}
}

// wakers returns the queues that take part in t's next round.
func (t *tree) wakers() []*queue {
	// If the head that withheld quota has changed, that quota may be free again.
	all := t.stirred || slices.ContainsFunc(t.queues, func(q *queue) bool { return q.awake && q.withholding })
	t.stirred = false
	var found []*queue
	for _, q := range t.queues {
		if q.awake || q.withholding || all && len(q.lines) > 0 {
			found = append(found, q)
		}
	}
	return found
}

// champion returns the queue whose nominee goes first.
func (c *Core) champion(trees []*tree, field []*queue) *queue {
	var best *queue
	consider := func(q *queue) {
		if q != nil && (best == nil || q.nominee.precedes(&best.nominee)) {
			best = q
		}
	}
	for _, q := range field {
		if q.tree.fair == nil {
			consider(q)
		}
	}
	for _, t := range trees {
		if t.fair != nil {
			consider(c.fairChampion(t))
		}
	}
	return best
}

// confirm gives the champion a plan for the quota as it is now. It reports
// false if that is worse than what won, so that the contest must be held again.
func (c *Core) confirm(q *queue, field []*queue) bool {
	won := q.nominee
	if won.plan.grant != nil && won.version == q.tree.version {
		return true
	}
	c.planNominee(q)
	if n := &q.nominee; n.workload == won.workload {
		return n.depth <= won.depth && won.usage.Covers(n.usage)
	}
	// Room has run out, so the rest are checked at once and not by a contest each.
	for _, other := range field {
		if n := &other.nominee; other.competes() && n.version != other.tree.version && n.plan.outcome == fits && !other.future.Fits(n.usage) {
			c.nominate(other)
		}
	}
	return false
}

// withhold keeps from later nominees the part of u that is within q's nominal
// quota. Otherwise small borrowers could starve a StrictFIFO head for ever.
func (q *queue) withhold(u quota.Usage) (giveBack func()) {
	var kept quota.Usage
	for _, c := range u {
		unused := max(0, q.future.Nominal(c.Pair)-q.future.Used(c.Pair))
		kept = kept.Plus(c.Pair, min(c.Amount, unused))
	}
	q.future.Add(kept)
	q.tree.version++
	q.withholding = true
	q.withdraw()
	return func() { q.future.Remove(kept) }
}
