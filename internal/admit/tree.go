package admit

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A tree is the queues that share a root cohort, or a single queue without one.
// Nothing that happens to quota in one tree can help a Workload in another.
type tree struct {
	// root is in the future book.
	root   *quota.Node
	queues []*queue
	// fair is nil under the classic rules.
	fair *FairSharing
	// reclaimers is whether some queue may preempt in another.
	reclaimers bool
	// exposed is whether a budget may take any of its quota back, whatever the queues allow.
	exposed bool

	// stirred is whether room may have come free since the last round.
	stirred bool
	// version changes whenever usage does, which dates every plan.
	version int
	// evictions has who preempted whom since the input last changed. Policies
	// can make preemption go in a circle; refusing to repeat a step breaks it.
	evictions map[eviction]bool
}

type eviction struct{ preemptor, victim *entry }

// wake has q's lines tried in the next round.
func (c *Core) wake(q *queue) {
	q.awake = true
	c.awake.add(q.tree)
}

// stir has all of t's lines and claims tried in the next round. A budget spans
// all trees, so with one the same goes for every other.
func (c *Core) stir(t *tree) {
	t.stirred = true
	c.awake.add(t)
	for i := 0; i < len(c.trees) && c.hasBudgets(); i++ {
		if other := c.trees[i]; slices.ContainsFunc(other.queues, func(q *queue) bool { return len(q.lines)+len(q.claims) > 0 }) {
			other.stirred = true
			c.awake.add(other)
		}
	}
}

// disturb stirs q's tree for a change that the core did not bring about.
func (c *Core) disturb(q *queue) {
	c.forgetEvictions(q)
	c.stir(q.tree)
}

// forgetEvictions notes new input in the tree of q, which may be nil.
func (c *Core) forgetEvictions(q *queue) {
	if q != nil {
		c.forgetEvictionsIn(q.tree)
	}
	for i := 0; i < len(c.trees) && c.hasBudgets(); i++ {
		c.forgetEvictionsIn(c.trees[i])
	}
}

func (c *Core) forgetEvictionsIn(t *tree) {
	if t.evictions != nil {
		t.evictions = nil
		c.stir(t)
	}
}

// catchUp does the work that inputs have put off.
func (c *Core) catchUp() {
	if c.reconfigured {
		c.reconfigured = false
		c.reconfigure()
	}
	for _, e := range c.unplaced.drain() {
		c.place(e)
	}
}

// reconfigure rebuilds the trees. Configuration changes seldom, so this visits
// every queue; but it touches a Workload only if its queue's terms changed.
func (c *Core) reconfigure() {
	maps.DeleteFunc(c.queues, func(_ string, q *queue) bool {
		return q.object == nil && q.source == nil && len(q.locals) == 0 && !q.holds()
	})
	queues := slices.SortedFunc(maps.Values(c.queues), byName)
	var objects []*kueue.ClusterQueue
	for _, q := range queues {
		if q.object != nil {
			objects = append(objects, q.object)
		}
	}
	cohorts := slices.Collect(maps.Values(c.cohorts))
	c.present.forest.Configure(objects, cohorts)
	c.future.forest.Configure(objects, cohorts)
	c.changedCohorts.add(slices.Sorted(maps.Keys(c.cohorts))...)

	c.awake.drain()
	c.trees = nil
	trees := map[*quota.Node]*tree{}
	for _, q := range queues {
		share := shareOf(q.present, q.tree.fair)
		q.present, q.future = c.present.forest.Queue(q.name), c.future.forest.Queue(q.name)
		root := q.future.Root()
		if trees[root] == nil {
			trees[root] = &tree{root: root, fair: c.fairSharingAt(root), exposed: len(c.future.reclaimers) > 0}
			c.stir(trees[root])
			c.trees = append(c.trees, trees[root])
		}
		q.tree = trees[root]
		q.tree.queues = append(q.tree.queues, q)
		if !ptr.Equal(share, shareOf(q.present, q.tree.fair)) {
			c.changedQueues.add(q.name)
		}
		if latest := c.termsOf(q); !latest.same(&q.terms) {
			c.setTerms(q, latest)
		}
		c.revokeUnsent(q)
		q.tree.reclaimers = q.tree.reclaimers || q.mayReclaim()
	}
	c.reconfigureNodes(queues)
}

// revokeUnsent takes back q's reservations that still wait behind another write,
// since the quota that they were decided under may be gone.
func (c *Core) revokeUnsent(q *queue) {
	if q.promised == 0 {
		return
	}
	for _, g := range slices.Clone(q.evictable) {
		if g.stage == decided {
			c.requeue(g.owner)
		}
	}
}

func (c *Core) setTerms(q *queue, latest terms) {
	for _, lq := range q.locals {
		c.requeueWaiting(lq)
		c.changedLocals.add(lq.key)
	}
	q.terms = latest
	c.changedQueues.add(q.name)
}

func (c *Core) fairSharingAt(root *quota.Node) *FairSharing {
	if root.Fair && c.options.FairSharing == nil {
		return &FairSharing{}
	}
	return c.options.FairSharing
}
