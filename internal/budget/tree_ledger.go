package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// WaitingForQuotaTree is the pending reason of a Workload that a tree has no room for.
const WaitingForQuotaTree = "WaitingForQuotaTree"

// Ledger returns an empty account of all the trees. A grant fits only if it does in each.
func (t *Trees) Ledger() admit.Ledger {
	var l forestLedger
	for _, tree := range t.all {
		l = append(l, &treeLedger{Tree: tree, capped: newTally(tree)})
	}
	return l
}

type forestLedger []*treeLedger

// treeLedger is the account of one tree. A job that does not fit in its leaf climbs until it
// meets a hard node or the root. So it fits at all exactly if it does there and above.
type treeLedger struct {
	*Tree

	// capped counts each job at its ceiling and above.
	capped tally

	// holders are in order of admission.
	holders []holder
}

// holder is a grant as one tree sees it.
type holder struct {
	*admit.Grant
	home   *node
	demand vector
}

func (l *treeLedger) holderOf(g *admit.Grant) holder {
	return holder{g, l.home(g.Workload.Tenant.Labels), l.demand(g.Usage)}
}

func bySeniority(a holder, b *admit.Grant) int {
	return cmp.Or(a.Since().Compare(b.Since()), a.Workload.QueuedAt.Compare(b.Workload.QueuedAt), cmp.Compare(a.Workload.UID, b.Workload.UID))
}

func (l *treeLedger) add(g *admit.Grant) {
	if h := l.holderOf(g); h.home != nil {
		at, _ := slices.BinarySearchFunc(l.holders, g, bySeniority)
		l.holders = slices.Insert(l.holders, at, h)
		l.capped.post(h.home.ceiling(), h.demand, (*quota.Sum).Add)
	}
}

func (l *treeLedger) remove(g *admit.Grant) {
	if at, held := slices.BinarySearchFunc(l.holders, g, bySeniority); held {
		l.capped.post(l.holders[at].home.ceiling(), l.holders[at].demand, (*quota.Sum).Remove)
		l.holders = slices.Delete(l.holders, at, at+1)
	}
}

// lack is a resource of which a node has too little.
type lack struct {
	node     *node
	resource int
}

func (l *treeLedger) lacks(h holder) (lacks []lack) {
	for n := h.home.ceiling(); n != nil; n = n.parent {
		for i, amount := range h.demand {
			if amount > l.free(n, i) {
				lacks = append(lacks, lack{n, i})
			}
		}
	}
	return lacks
}

func (l *treeLedger) free(n *node, resource int) quota.Amount {
	return max(0, n.quota[resource]-l.capped[n.index][resource].Amount())
}

func (l *treeLedger) knows(g *admit.Grant) bool {
	return l.HasLeaf(l.LeafName(g.Workload.Tenant.Labels))
}
func (l *treeLedger) fits(g *admit.Grant) bool { return l.knows(g) && l.lacks(l.holderOf(g)) == nil }

func (l *treeLedger) explain(g *admit.Grant) admit.Pending {
	leaf := l.LeafName(g.Workload.Tenant.Labels)
	if !l.knows(g) {
		return admit.Pending{Reason: kueue.WorkloadMisconfigured, Message: fmt.Sprintf(
			"Quota tree %q has no leaf %q. Label the job %s=LEAF with one that it has, or add that leaf to a QuotaSubtree.", l.Name, leaf, l.Name)}
	}
	h := l.holderOf(g)
	var short, never []string
	for _, lack := range l.lacks(h) {
		name, needed, free, most := l.resources[lack.resource], h.demand[lack.resource], l.free(lack.node, lack.resource), lack.node.quota[lack.resource]
		short = append(short, fmt.Sprintf("node %q is %s", lack.node.Name, shortfall(name, needed, free, "free")))
		if needed > most {
			never = append(never, fmt.Sprintf("node %q is %s", lack.node.Name, shortfall(name, needed, most, "at most")))
		}
	}
	if never != nil {
		return admit.Pending{Reason: kueue.WorkloadExceedsMaxQuota, Message: fmt.Sprintf(
			"It asks for more than leaf %q of quota tree %q can ever have: %s. Ask for less, or raise that quota.", leaf, l.Name, strings.Join(never, "; "))}
	}
	return admit.Pending{Reason: WaitingForQuotaTree, Message: fmt.Sprintf("It waits in leaf %q of quota tree %q: %s.", leaf, l.Name, strings.Join(short, "; "))}
}

func (f forestLedger) Add(g *admit.Grant) {
	for _, l := range f {
		l.add(g)
	}
}

func (f forestLedger) Remove(g *admit.Grant) {
	for _, l := range f {
		l.remove(g)
	}
}

func (f forestLedger) Fits(g *admit.Grant) bool { return f.refuser(g) == nil }

func (f forestLedger) Explain(g *admit.Grant) admit.Pending { return f.refuser(g).explain(g) }

// Rivals names none. A queue's own policies give no right to what a tree has given to another leaf.
func (forestLedger) Rivals(*admit.Grant) func(*admit.Grant) bool {
	return func(*admit.Grant) bool { return false }
}

func (f forestLedger) refuser(g *admit.Grant) *treeLedger {
	if i := slices.IndexFunc(f, func(l *treeLedger) bool { return !l.fits(g) }); i >= 0 {
		return f[i]
	}
	return nil
}
