// Package admit decides which Workloads get quota, and which must give theirs up.
//
// Start at [Core]. It is a state machine with one owner, who tells it of every
// change, calls [Core.Decide], performs each [Decision] and then settles it. It
// does no I/O and reads no clock, so any history can be replayed in a test. For
// worked cases, see testdata.
//
// Callers can rely on these things:
//   - A decision is taken as done until it is settled, so writes can be slow or
//     fail without any limit being exceeded.
//   - Quota freed for a preemptor is held for it, and while the input stays the
//     same no Workload preempts another twice. So evictions stop.
//   - Every Workload that is left waiting gets a reason from [Core.Explain], and
//     another only when the kind of reason changes.
//   - Work that cannot fit is not looked at again and again: see line.go.
//
// # The two books
//
// Usage is kept twice. The present has every reservation, including those of
// evicted Workloads that are still stopping. The future leaves those out, and
// adds the claims of the preemptors that wait for them. A Workload reserves
// only if it fits in both, and victims are chosen in the future alone. Thus
// nobody takes what was freed for another, and nobody is evicted for room that
// is already on its way.
//
// # Sites
//
// On a hub, quota is not room. A plan that preempts must also make room at one
// [Site], and its claim then counts on that room: see site.go.
//
// # Budgets
//
// A tenant's budget is one more ledger in both books, which spans all queues: see budget.go.
//
// # Nodes
//
// In a flavor with a Topology, a grant also takes room on certain nodes, in the
// same two books: see node_ledger.go. Once recorded, its placement may be made
// late or mended: see revise.go.
package admit

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/topology"
)

// Options are the settings that hold for a Core's whole life.
type Options struct {
	// FairSharing, if set, holds in every cohort tree. Otherwise it holds in those that ask for it.
	FairSharing *FairSharing
	// UsageSharing, if set, holds in every ClusterQueue that asks for it.
	UsageSharing *UsageSharing
	// BlockAdmission pauses all admission while an admitted Workload's pods are not ready.
	BlockAdmission bool
	// IgnoreUndeclared lets through requests for resources that a ClusterQueue does not cover.
	IgnoreUndeclared bool
	// Sites, if set, returns where a preemptor could run with that admission, best
	// first. If it is not bound to any, only quota matters.
	Sites func(w *Workload, admission *kueue.Admission, cq *kueue.ClusterQueue) (sites []Site, bound bool)
}

// A Core holds a cluster's queues and Workloads. It is not safe for concurrent use.
type Core struct {
	options Options

	cohorts     map[string]*kueue.Cohort
	flavors     map[kueue.ResourceFlavorReference]*kueue.ResourceFlavor
	layouts     map[string]*layout
	checks      map[string]check
	namespaces  map[string]labels.Set
	queues      map[string]*queue
	localQueues map[types.NamespacedName]*localQueue
	entries     map[types.NamespacedName]*entry

	// trees has all that have a ClusterQueue.
	trees []*tree

	present, future book
	nodes           nodes
	// unready counts the Workloads that BlockAdmission waits for.
	unready int32
	// booked has the grants with a booking, and announced those that Claims last saw.
	booked, announced grants

	// Inputs only take note of the work that they cause, so that a burst of
	// them is paid for once.
	reconfigured bool
	unplaced     worklist[*entry]
	awake        worklist[*tree]
	// condemned has the victims whose evictions have not been handed out.
	condemned worklist[*entry]
	// due has the Workloads whose status may need a write.
	due worklist[*entry]
	// unexplained has those of them that wait.
	unexplained worklist[*entry]
	// toldOfPause has those whose reason lasts only as long as the pause.
	toldOfPause worklist[*entry]

	changedQueues  worklist[string]
	changedCohorts worklist[string]
	changedLocals  worklist[types.NamespacedName]
}

// New returns a Core that knows of nothing yet. Give it everything that exists,
// in any order, before the first Decide.
func New(options Options) *Core {
	cluster := topology.NewCluster()
	return &Core{
		options:     options,
		cohorts:     map[string]*kueue.Cohort{},
		flavors:     map[kueue.ResourceFlavorReference]*kueue.ResourceFlavor{},
		layouts:     map[string]*layout{},
		checks:      map[string]check{},
		namespaces:  map[string]labels.Set{},
		queues:      map[string]*queue{},
		localQueues: map[types.NamespacedName]*localQueue{},
		entries:     map[types.NamespacedName]*entry{},
		nodes:       nodes{Cluster: cluster},
		present: newBook(func(q *queue) *quota.Node { return q.present },
			&nodeLedger{cluster: cluster, book: topology.Present, sought: topology.Both}),
		future: newBook(func(q *queue) *quota.Node { return q.future },
			&nodeLedger{cluster: cluster, book: topology.Future, sought: topology.Future}),
	}
}

// Decide does all that can be done, and returns the Reserves, Preempts and Revises that record it.
// Called again with no input in between, it returns nothing.
func (c *Core) Decide(now time.Time) []Decision {
	var decisions []Decision
	for {
		c.reprieve()
		c.catchUp()
		decisions = append(decisions, c.reviewNodes()...)
		if c.awake.empty() || c.paused() {
			break
		}
		trees := c.awake.drain()
		if c.options.BlockAdmission || c.hasBudgets() {
			// There may be just one admission to give, so all trees compete for it.
			c.runRound(trees, now)
			continue
		}
		for i := range trees {
			c.runRound(trees[i:i+1], now)
		}
	}
	if !c.paused() {
		c.unexplained.add(c.toldOfPause.drain()...)
	}

	for _, e := range c.due.drain() {
		e.undone = nil
		switch g := e.grant; {
		case e.deleted || e.inFlight:
		case e.waits():
			c.unexplained.add(e)
		case g.stage == decided:
			g.stage = sent
			decisions = append(decisions, e.handOut(Decision{Reserve: g.admission()}))
		case g.eviction != nil:
			g.eviction.handedOut = true
			decisions = append(decisions, e.handOut(Decision{Preempt: g.eviction}))
		}
	}
	return decisions
}

// Explain returns up to limit Waits, for the Workloads that have gone longest
// without the right reason. Call it after Decide, with no input in between.
//
// They are apart from Decide so that the owner can take only as many as it can
// write at once. A Workload with a write in flight cannot be sent another.
func (c *Core) Explain(limit int) []Decision {
	var decisions []Decision
	for len(decisions) < limit && !c.unexplained.empty() {
		e := c.unexplained.pop()
		// Whatever is passed over here comes back by way of Decide.
		if e.deleted || e.inFlight || !e.waits() || c.reconfigured || c.unplaced.has[e] {
			c.due.add(e)
		} else if p := c.news(e); p != nil {
			decisions = append(decisions, e.handOut(Decision{Wait: p}))
		}
	}
	return decisions
}

func (c *Core) paused() bool { return c.options.BlockAdmission && c.unready > 0 }

// Settle says that the write for d is over. If it landed, give its result to
// SetWorkload first: whatever the Workload does not show by now is undone, and
// is decided again if it is still right.
func (c *Core) Settle(d Decision) {
	e := d.subject
	if e.deleted {
		return
	}
	e.inFlight, e.moving = false, nil
	c.due.add(e)
	if e.grant.isPlaced() {
		c.unsettle(e)
	}
	switch g := e.grant; {
	case g == nil:
	case g.stage == sent:
		c.disturb(g.queue)
		c.requeue(e)
		e.undone = g
	case d.Preempt != nil && g.eviction == d.Preempt:
		c.disturb(g.queue)
		c.setEviction(g, nil)
	}
}
