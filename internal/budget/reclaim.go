package budget

import (
	"fmt"
	"slices"

	"github.com/regatta-fleet/regatta/internal/admit"
)

// InQuotaTree is the Preempted reason of a Workload that a tree's rules evict.
const InQuotaTree = "InQuotaTree"

// Reclaim implements [admit.Reclaimer]. Each tree must make room by its own rules.
// Otherwise two jobs that each borrow in a different tree would evict each other in turn.
func (f forestLedger) Reclaim(g *admit.Grant, mayTake func(*admit.Grant) bool) (all []admit.Yield) {
	for _, l := range f {
		if l.fits(g) {
			continue
		}
		yields := l.reclaim(g, mayTake)
		if yields == nil {
			return nil
		}
		for _, y := range yields {
			if !slices.ContainsFunc(all, func(known admit.Yield) bool { return known.Grant == y.Grant }) {
				all = append(all, y)
			}
		}
	}

	for _, y := range all {
		f.Remove(y.Grant)
	}
	for i, y := range slices.Backward(all) {
		f.Add(y.Grant)
		if f.Fits(g) {
			all = slices.Delete(all, i, i+1)
		} else {
			f.Remove(y.Grant)
		}
	}
	for _, y := range all {
		f.Add(y.Grant)
	}
	return all
}

// reclaim returns enough victims for g in one tree, or nil.
func (l *treeLedger) reclaim(g *admit.Grant, mayTake func(*admit.Grant) bool) []admit.Yield {
	if !l.knows(g) {
		return nil
	}
	var taken []admit.Yield
	newcomer := l.holderOf(g)
	var ownPlace *node
	for lacks := l.lacks(newcomer); lacks != nil; lacks = l.lacks(newcomer) {
		// With each victim, some borrower may move back down.
		places := l.place(append(slices.Clip(l.holders), newcomer))
		if ownPlace == nil {
			// What the newcomer gains by displacing one job gives it no right over others.
			ownPlace = places[len(l.holders)]
		}
		var best candidate
		for i, h := range l.holders {
			if c := l.weigh(h, places[i], newcomer, ownPlace); c.why != "" && relieves(h, lacks) && mayTake(h.Grant) && c.goesBefore(best) {
				best = c
			}
		}
		if best.why == "" {
			break
		}
		l.remove(best.Grant)
		taken = append(taken, admit.Yield{Grant: best.Grant, Reason: InQuotaTree, Why: best.why})
	}
	enough := l.lacks(newcomer) == nil
	for _, y := range taken {
		l.add(y.Grant)
	}
	if !enough {
		return nil
	}
	return taken
}

// candidate is a holder that may be made to yield, if why is set.
type candidate struct {
	holder
	why      string
	borrower bool
}

// weigh applies the tree's two rules to h, which is held at place.
func (l *treeLedger) weigh(h holder, place *node, newcomer holder, ownPlace *node) candidate {
	theirs, ours := h.Workload.Priority, newcomer.Workload.Priority
	// It would come straight back, by the second rule.
	wouldReturn := theirs > ours && ownPlace.covers(h.home)
	switch {
	case place == l.root() && ownPlace != place && !wouldReturn:
		return candidate{h, fmt.Sprintf("for which leaf %q of quota tree %q takes back quota that was borrowed", newcomer.home.Name, l.Name), true}
	case theirs < ours && place.covers(newcomer.home):
		return candidate{h, fmt.Sprintf("which at priority %d comes first at node %q of quota tree %q", ours, place.Name, l.Name), false}
	}
	return candidate{}
}

// goesBefore puts borrowers first and then the lower priority. c is the younger, and wins a tie.
func (c candidate) goesBefore(other candidate) bool {
	if other.why == "" || c.borrower != other.borrower {
		return other.why == "" || c.borrower
	}
	return c.Workload.Priority <= other.Workload.Priority
}

func relieves(h holder, lacks []lack) bool {
	return slices.ContainsFunc(lacks, func(l lack) bool { return h.demand[l.resource] > 0 && l.node.covers(h.home.ceiling()) })
}

// place returns the node that each of holders, oldest first, is held at: the lowest on its
// path that has room for it. At each node those that fit lower down come before borrowers.
func (t *Tree) place(holders []holder) []*node {
	// places is nil for a holder that is on its way up.
	places, arrived := make([]*node, len(holders)), make([][]int, len(t.nodes))
	for i, h := range holders {
		arrived[h.home.index] = append(arrived[h.home.index], i)
	}
	for _, n := range t.nodes {
		here, free := arrived[n.index], slices.Clone(n.quota)
		slices.Sort(here)
		bound := func(i int) bool { return n.covers(holders[i].home.ceiling()) }
		var settled, climbing []int
		for _, i := range here {
			switch {
			case bound(i):
				free.take(holders[i].demand)
				if places[i] == nil {
					places[i] = n
				}
			case places[i] != nil:
				settled = append(settled, i)
			default:
				climbing = append(climbing, i)
			}
		}
		for _, i := range slices.Concat(settled, climbing) {
			switch {
			case !free.holds(holders[i].demand):
				places[i] = nil
				continue
			case places[i] == nil:
				places[i] = n
			}
			free.take(holders[i].demand)
		}
		if n.parent != nil {
			arrived[n.parent.index] = append(arrived[n.parent.index], here...)
		}
	}
	return places
}

func (v vector) holds(demand vector) bool {
	for i := range v {
		if demand[i] > v[i] {
			return false
		}
	}
	return true
}

func (v vector) take(demand vector) {
	for i := range v {
		v[i] = max(0, v[i]-demand[i])
	}
}
