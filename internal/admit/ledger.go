package admit

import (
	"slices"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A Ledger keeps account of something that can run out. The core finds room by
// trial: it removes grants, asks whether another fits, and adds them back.
type Ledger interface {
	// Add records g, whether or not it fits, and Remove undoes that.
	Add(g *Grant)
	Remove(g *Grant)
	// Fits reports whether there is room to add g.
	Fits(g *Grant) bool
	// Rivals names the possible victims for a g that does not fit: it returns a
	// test of whether a grant holds some of what g lacks at this moment.
	Rivals(g *Grant) func(*Grant) bool
	// Explain says why g does not fit.
	Explain(g *Grant) Pending
}

// A book is all the ledgers at one time: the present or the future.
type book struct {
	forest  *quota.Forest
	nodes   *nodeLedger
	ledgers []Ledger
	// budgets are the last of the ledgers, and reclaimers some of those.
	budgets    []Ledger
	reclaimers []Reclaimer
}

func newBook(quotas quotaLedger, nodes *nodeLedger) book {
	return book{forest: quota.NewForest(nil, nil), nodes: nodes, ledgers: []Ledger{quotas, nodes}}
}

// with returns b with one more ledger.
func (b book) with(l Ledger) book {
	b.ledgers = append(slices.Clip(b.ledgers), l)
	return b
}

func (b book) add(g *Grant) {
	for _, l := range b.ledgers {
		l.Add(g)
	}
}

func (b book) remove(g *Grant) {
	for _, l := range b.ledgers {
		l.Remove(g)
	}
}

// refuser returns the index of the first ledger that has no room for g, or -1.
func (b book) refuser(g *Grant) int {
	return slices.IndexFunc(b.ledgers, func(l Ledger) bool { return !l.Fits(g) })
}

func (b book) fits(g *Grant) bool { return b.refuser(g) < 0 }

func (b book) fitsButForNodes(g *Grant) bool {
	return !slices.ContainsFunc(b.ledgers, func(l Ledger) bool { return l != b.nodes && !l.Fits(g) })
}

func (b book) rivals(g *Grant) func(*Grant) bool {
	var tests []func(*Grant) bool
	for _, l := range b.ledgers {
		if !l.Fits(g) {
			tests = append(tests, l.Rivals(g))
		}
	}
	return func(v *Grant) bool {
		return slices.ContainsFunc(tests, func(isRival func(*Grant) bool) bool { return isRival(v) })
	}
}

// quotaLedger is the Ledger of ClusterQueues and cohorts. It picks the node of a
// queue in one of the two books.
type quotaLedger func(*queue) *quota.Node

func (l quotaLedger) Add(g *Grant)       { l(g.queue).Add(g.Usage) }
func (l quotaLedger) Remove(g *Grant)    { l(g.queue).Remove(g.Usage) }
func (l quotaLedger) Fits(g *Grant) bool { return l(g.queue).Fits(g.Usage) }

func (l quotaLedger) Rivals(g *Grant) func(*Grant) bool {
	short := beyond(g.Usage, l(g.queue).Free)
	return func(v *Grant) bool { return v.usesAny(short) }
}

func (l quotaLedger) Explain(g *Grant) Pending {
	lacks := describeLacks(g.Usage, l(g.queue).Free, "free")
	return pending(kueue.WorkloadWaitingForQuota, "Waiting for quota in ClusterQueue %q: %s.", g.ClusterQueue, summarize(lacks))
}

// beyond returns the charges in u that are above their limit.
func beyond(u quota.Usage, limit func(quota.Pair) quota.Amount) quota.Usage {
	var short quota.Usage
	for _, c := range u {
		if c.Amount > limit(c.Pair) {
			short = append(short, c)
		}
	}
	return short
}
