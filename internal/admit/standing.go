package admit

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Standing says where a waiting Workload stands.
type Standing struct {
	// Pending has the figures as they are now. It is empty if the core is not what holds the Workload back.
	Pending
	// Place counts from 1, among Of Workloads. It is 0 for one that is kept out of line.
	Place, Of int
}

// Waiting returns the Workloads that wait for a ClusterQueue's quota, in the order
// in which they would get it. It is nil only if there is no such queue.
func (c *Core) Waiting(clusterQueue string) []*Workload {
	c.catchUp()
	q := c.queues[clusterQueue]
	if q == nil || q.object == nil {
		return nil
	}
	turns := c.turns(q)
	slices.SortFunc(turns, turn.compare)
	waiting := make([]*Workload, len(turns))
	for i := range turns {
		waiting[i] = turns[i].Workload
	}
	return waiting
}

// Standing returns that of a Workload. It is zero unless that waits for quota.
func (c *Core) Standing(key types.NamespacedName) (s Standing) {
	c.catchUp()
	e := c.entries[key]
	if e == nil || !e.waits() {
		return s
	}
	if s.Pending = c.explain(e); !e.inLine() {
		return s
	}
	own := turnOf(e, c.usageOrder(e.local))
	for _, other := range c.turns(e.local.queue) {
		if other.inLine() {
			if s.Of++; other.compare(own) <= 0 {
				s.Place++
			}
		}
	}
	return s
}

// inLine reports whether e, which waits, has nothing in its way but others and quota.
func (e *entry) inLine() bool { return e.shape != nil || e.grant != nil }

// turn is what orders a waiting Workload among those of its ClusterQueue.
type turn struct {
	*entry
	// class puts those that were promised quota first, and those out of line last.
	class     int
	pastUsage float64
}

func (c *Core) turns(q *queue) (all []turn) {
	for _, lq := range q.locals {
		usage := c.usageOrder(lq)
		for e := range lq.members {
			if e.waits() {
				all = append(all, turnOf(e, usage))
			}
		}
	}
	return all
}

func (c *Core) usageOrder(lq *localQueue) float64 {
	if !lq.queue.byUsage {
		return 0
	}
	return c.pastUsage(lq)
}

func turnOf(e *entry, pastUsage float64) turn {
	switch {
	case e.grant != nil:
		return turn{e, 0, pastUsage}
	case e.shape != nil:
		return turn{e, 1, pastUsage}
	}
	return turn{e, 2, pastUsage}
}

func (t turn) compare(other turn) int {
	return cmp.Or(cmp.Compare(t.class, other.class), cmp.Compare(t.pastUsage, other.pastUsage), inQueueOrder(t.Workload, other.Workload))
}
