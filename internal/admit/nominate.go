package admit

import (
	"cmp"
	"math"
	"slices"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A nominee is the Workload that a queue puts forward in a round. Most lose, so
// it enters on a hopeful estimate, and gets a plan only when it comes first.
type nominee struct {
	// workload is nil while the queue has nothing to put forward.
	workload *Workload
	usage    quota.Usage
	depth    int
	plan     plan
	// version is the tree's when the estimate or the plan was made.
	version int
}

func (n *nominee) precedes(other *nominee) bool {
	return n.depth < other.depth || n.depth == other.depth && inQueueOrder(n.workload, other.workload) < 0
}

func (q *queue) competes() bool { return q.nominee.workload != nil }
func (q *queue) withdraw()      { q.nominee = nominee{} }

// nominate puts forward q's first Workload that may fit.
func (c *Core) nominate(q *queue) {
	q.withdraw()
	s := c.nextShape(q)
	if s == nil {
		return
	}
	n := nominee{workload: s.turn, usage: make(quota.Usage, 0, 4), version: q.tree.version}
	for i := range q.groups {
		n.usage = q.appendShallowest(n.usage, &q.groups[i], s.least)
	}
	// Victims may lower the depth, unless the one way to admit it needs none.
	if !q.mayPreempt() || len(s.needs) == 1 && !s.hasChoice() && slices.Equal(s.most, s.fewest) && q.future.Fits(n.usage) {
		n.depth = q.future.Depth(n.usage)
	}
	q.nominee = n
}

// appendShallowest appends what least takes of the flavor in g that borrows least deeply.
func (q *queue) appendShallowest(u quota.Usage, g *group, least []quota.Amount) quota.Usage {
	start, shallowest := len(u), math.MaxInt
	for _, f := range g.flavors {
		if !q.room.holds(g, f, least) {
			continue
		}
		end := len(u)
		for i := f.offset; i < f.offset+len(g.resources); i++ {
			u = append(u, quota.Charge{Pair: q.pairs[i], Amount: least[i]})
		}
		if len(g.flavors) == 1 {
			break
		}
		if depth := q.future.Depth(u[end:]); depth < shallowest {
			u, shallowest = slices.Delete(u, start, end), depth
		} else {
			u = u[:end]
		}
	}
	return u
}

// planNominee puts forward, with its plan, q's first Workload that can be
// admitted at once or by preemption.
func (c *Core) planNominee(q *queue) {
	q.withdraw()
	for s := c.nextShape(q); s != nil; s = c.nextShape(q) {
		e := s.head()
		if q.strict && q.claimPrecedes(e) {
			return
		}
		p := c.plan(e, q, &s.demand)
		c.noteSetback(s, p)
		heldBack := !p.workable() && s.setback.onBudget
		if p.outcome == fits || p.workable() && !e.Gated || q.withholdsFor(p) && !heldBack {
			q.nominee = nominee{s.turn, p.grant.Usage, p.depth, p, q.tree.version}
			return
		}
		if q.strict && !heldBack {
			return
		}
		s.line.passed = s.turn
	}
}

// withholdsFor reports whether q keeps quota idle for a head with plan p. A
// queue that can always reclaim its quota has no need to.
func (q *queue) withholdsFor(p plan) bool {
	return q.strict && q.future.Parent != nil &&
		(p.outcome == lacksSite || p.outcome == lacksVictims && q.preemption.ReclaimWithinCohort != kueue.PreemptionPolicyAny)
}

func (q *queue) claimPrecedes(e *entry) bool {
	return slices.ContainsFunc(q.claims, func(g *Grant) bool { return inQueueOrder(g.Workload, e.Workload) < 0 })
}

// nextShape returns the first shape in q that is worth a try, or nil.
func (c *Core) nextShape(q *queue) *shape {
	if q.room.version != q.tree.version || q.room.priority != q.topPriority() {
		q.measureRoom()
	}
	var best *shape
	var bestUsage float64
	for _, l := range q.lines {
		s := l.root.first(l.passed, q.mayFit)
		if s == nil {
			continue
		}
		usage := c.pastUsage(l.local)
		if best == nil || cmp.Or(cmp.Compare(usage, bestUsage), inQueueOrder(s.turn, best.turn)) < 0 {
			best, bestUsage = s, usage
		}
	}
	return best
}
