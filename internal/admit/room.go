package admit

import (
	"math"
	"slices"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// room has, for each of a queue's pairs, an amount that none of its waiting
// Workloads can get more of, even by preemption. It may be too high, which
// costs a trial, but never too low.
type room struct {
	amounts []quota.Amount
	// version and priority are the tree's and the topPriority that it was measured for.
	version  int
	priority int32
}

func (r *room) holds(g *group, f flavor, least []quota.Amount) bool {
	for i := f.offset; i < f.offset+len(g.resources); i++ {
		if least[i] > r.amounts[i] {
			return false
		}
	}
	return true
}

// mayFit reports whether each of q's groups has a flavor with room for least.
// Under StrictFIFO nothing is passed over, so everything may.
func (q *queue) mayFit(least []quota.Amount) bool {
	for i := 0; i < len(q.groups) && !q.strict; i++ {
		g := &q.groups[i]
		if !slices.ContainsFunc(g.flavors, func(f flavor) bool { return q.room.holds(g, f, least) }) {
			return false
		}
	}
	return true
}

func (q *queue) measureRoom() {
	r := room{q.room.amounts[:0], q.tree.version, q.topPriority()}
	if q.tree.exposed {
		r.amounts = append(r.amounts, q.capacity...)
		q.room = r
		return
	}
	if !q.mayPreempt() {
		for _, p := range q.pairs {
			r.amounts = append(r.amounts, q.free(p))
		}
		q.room = r
		return
	}
	ownVictims := q.evictable.withinReach(q.preemption.WithinClusterQueue, r.priority)
	fromOthers := q.reclaimable()
	for i, p := range q.pairs {
		amount := max(q.future.Free(p), fromOthers(p))
		for j := 0; j < len(ownVictims) && amount < q.capacity[i]; j++ {
			amount = amount.Plus(ownVictims[j].Usage.Of(p))
		}
		r.amounts = append(r.amounts, min(amount, q.capacity[i]))
	}
	q.room = r
}

// reclaimable bounds the requests for which q may preempt in other queues.
func (q *queue) reclaimable() func(quota.Pair) quota.Amount {
	switch {
	case !q.mayReclaim():
		return func(quota.Pair) quota.Amount { return 0 }
	case q.tree.fair != nil:
		return q.future.FairRoom()
	case q.preemptsToBorrow():
		return q.future.Capacity
	}
	return q.future.Entitlement
}

// topPriority bounds the priority of q's Workloads that this round has yet to
// try. It matters only where they may preempt in their own queue.
func (q *queue) topPriority() int32 {
	top := int32(math.MinInt32)
	if !enabled(q.preemption.WithinClusterQueue) {
		return top
	}
	for _, l := range q.lines {
		if s := l.root.first(l.passed, func([]quota.Amount) bool { return true }); s != nil {
			top = max(top, s.turn.Priority)
		}
	}
	return top
}
