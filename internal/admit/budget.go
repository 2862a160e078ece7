package admit

import (
	"maps"
	"slices"
	"time"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// A budget is a Ledger that spans all queues, such as a tenant's. What one holds
// back takes no quota and blocks nobody, even under StrictFIFO.

// Tenant is who a Workload is to the budgets. The core does not read it.
type Tenant struct {
	// Labels are the Workload's.
	Labels map[string]string
	// Slice names the slice that it is in, if any, and PerPod is what one Pod of each pod set costs that.
	Slice  string
	PerPod []quota.Requests
}

// A Reclaimer is a budget with rules of its own about who must yield. They hold
// in every queue, whatever its preemption policies say.
type Reclaimer interface {
	Ledger
	// Reclaim returns the grants without which g would fit, or nil if there are no such
	// among those that mayTake accepts. It leaves the ledger as it was.
	Reclaim(g *Grant, mayTake func(*Grant) bool) []Yield
}

// A Yield is a grant that a [Reclaimer] takes away.
type Yield struct {
	*Grant
	// Reason is for the Preempted condition, and Why follows the preemptor's name in its message.
	Reason, Why string
}

// Since returns when g was given. It is zero for a trial.
func (g *Grant) Since() time.Time { return g.at }

// Counts returns how many Pods of each pod set g is for.
func (g *Grant) Counts() []int32 {
	if g.stage == recorded {
		return g.Workload.Reservation.Counts
	}
	return g.counts
}

// SetBudgets replaces the budgets, and has all waiting work tried again. Each function
// is called twice, for the present and for the future.
func (c *Core) SetBudgets(budgets []func() Ledger) {
	c.present.setBudgets(budgets)
	c.future.setBudgets(budgets)
	held := slices.SortedFunc(maps.Values(c.entries), func(a, b *entry) int { return byIdentity(a.Workload, b.Workload) })
	for _, e := range held {
		// A reason that names a budget may be out of date.
		if c.due.add(e); e.grant == nil {
			continue
		}
		for i := range budgets {
			if e.grant.stage != claimed {
				c.present.budgets[i].Add(e.grant)
			}
			if !e.grant.leaving() {
				c.future.budgets[i].Add(e.grant)
			}
		}
	}
	c.reconfigured = true
}

func (b *book) setBudgets(makers []func() Ledger) {
	builtIn := b.ledgers[:len(b.ledgers)-len(b.budgets)]
	b.budgets, b.reclaimers = nil, nil
	for _, newLedger := range makers {
		budget := newLedger()
		b.budgets = append(b.budgets, budget)
		if reclaimer, is := budget.(Reclaimer); is {
			b.reclaimers = append(b.reclaimers, reclaimer)
		}
	}
	b.ledgers = slices.Concat(builtIn, b.budgets)
}

func (c *Core) hasBudgets() bool { return len(c.future.budgets) > 0 }

// holdingBack returns the budget that has no room for g, now or once the leavers have left, or nil.
func (c *Core) holdingBack(g *Grant) Ledger {
	for _, budgets := range [][]Ledger{c.future.budgets, c.present.budgets} {
		if i := slices.IndexFunc(budgets, func(l Ledger) bool { return !l.Fits(g) }); i >= 0 {
			return budgets[i]
		}
	}
	return nil
}

func (b book) mustReclaimFor(g *Grant) bool {
	return slices.ContainsFunc(b.reclaimers, func(r Reclaimer) bool { return !r.Fits(g) })
}

// reclaim takes out of the search's book the victims that its reclaimers name, and reports whether they are enough for those.
func (s *search) reclaim() bool {
	g := s.grant
	for _, r := range s.book.reclaimers {
		if r.Fits(g) {
			continue
		}
		yields := r.Reclaim(g, func(v *Grant) bool { return v.stoppable() && !g.queue.tree.evictions[eviction{g.owner, v.owner}] })
		for _, y := range yields {
			s.book.remove(y.Grant)
			s.reclaimed = append(s.reclaimed, victim{Grant: y.Grant, reason: y.Reason, why: y.Why})
		}
		if yields == nil {
			return false
		}
	}
	return true
}
