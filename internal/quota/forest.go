// Package quota does the arithmetic of ClusterQueues and cohorts: how much a
// queue can have now, how much it could ever have, and how much it borrows.
//
// Start at [Forest], which holds every cohort tree of a cluster, and ask a
// queue's [Node]. The package does no I/O and is not safe for concurrent use.
//
// Callers can rely on three things:
//   - Arithmetic is exact. No [Amount] is negative, and none wraps around.
//   - [Node.Remove] undoes [Node.Add], so a what-if needs no copy.
//   - Both cost one step for each level of the tree, whatever its width.
package quota

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// A Forest holds the quota and usage of every ClusterQueue and cohort.
type Forest struct {
	queues  map[string]*Node
	cohorts map[string]*Node
}

// NewForest returns the trees that the objects describe, with nothing in use.
func NewForest(queues []*kueue.ClusterQueue, cohorts []*kueue.Cohort) *Forest {
	f := &Forest{queues: map[string]*Node{}}
	f.Configure(queues, cohorts)
	return f
}

// Queue returns the named ClusterQueue's node, which is valid until the next
// Configure. A queue that does not exist has no quota, but can have usage.
func (f *Forest) Queue(name string) *Node {
	return nodeIn(f.queues, name, 0)
}

// Cohort returns the named cohort's node, or nil if nothing defines or names it.
func (f *Forest) Cohort(name string) *Node {
	return f.cohorts[name]
}

// Nominal returns the quota of all queues and cohorts together, whatever its flavor.
func (f *Forest) Nominal() Requests {
	total := Requests{}
	for _, nodes := range []map[string]*Node{f.queues, f.cohorts} {
		for _, n := range nodes {
			for _, a := range n.ordered {
				if a.nominal > 0 {
					total[a.Resource] = total[a.Resource].Plus(a.nominal)
				}
			}
		}
	}
	return total
}

func nodeIn(nodes map[string]*Node, name string, height int) *Node {
	n := nodes[name]
	if n == nil {
		n = &Node{Name: name, Height: height, weight: 1, accounts: map[Pair]*account{}}
		nodes[name] = n
	}
	return n
}

// AsksForFairSharing reports whether cq wants fair sharing in its whole tree.
func AsksForFairSharing(cq *kueue.ClusterQueue) bool {
	return cq.Annotations[regatta.FairSharingAnnotation] == "true"
}

// Configure replaces all quotas and the shape of the trees. Each queue keeps its usage.
func (f *Forest) Configure(queues []*kueue.ClusterQueue, cohorts []*kueue.Cohort) {
	old := f.queues
	f.queues, f.cohorts = make(map[string]*Node, len(queues)), map[string]*Node{}

	for _, c := range cohorts {
		nodeIn(f.cohorts, c.Name, 1).Parent = f.parent(c.Spec.ParentName)
	}
	for _, cq := range queues {
		f.Queue(cq.Name).Parent = f.parent(cq.Spec.CohortName)
	}
	nodes := slices.Concat(byName(f.cohorts), byName(f.queues))
	for _, n := range nodes {
		n.cutCycle()
	}
	for _, n := range nodes {
		if n.Parent != nil {
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}

	for _, c := range cohorts {
		f.cohorts[c.Name].setSpec(c.Spec.ResourceGroups, c.Spec.FairSharing)
	}
	for _, cq := range queues {
		f.queues[cq.Name].setSpec(cq.Spec.ResourceGroups, cq.Spec.FairSharing)
		if AsksForFairSharing(cq) {
			f.queues[cq.Name].Root().Fair = true
		}
	}
	for _, n := range nodes {
		if n.Parent == nil {
			n.gather()
			n.measureLendable(n.ordered)
		}
	}

	for name, n := range old {
		for _, a := range n.ordered {
			if a.used != (Sum{}) {
				f.Queue(name).account(a.Pair).setUsed(a.used)
			}
		}
	}
}

func (f *Forest) parent(name string) *Node {
	if name == "" {
		return nil
	}
	return nodeIn(f.cohorts, name, 1)
}

func byName(nodes map[string]*Node) []*Node {
	return slices.SortedFunc(maps.Values(nodes), func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
}

// cutCycle makes a root of every cohort on the cycle above n, if there is one.
func (n *Node) cutCycle() {
	var path []*Node
	for ; n != nil && !slices.Contains(path, n); n = n.Parent {
		path = append(path, n)
	}
	if n == nil {
		return
	}
	cycle := path[slices.Index(path, n):]
	names := make([]string, len(cycle))
	for i, member := range cycle {
		names[i] = member.Name
	}
	slices.Sort(names)
	for _, member := range cycle {
		member.Parent, member.Cycle = nil, names
	}
}

func (n *Node) setSpec(groups []kueue.ResourceGroup, sharing *kueue.FairSharing) {
	if sharing != nil && sharing.Weight != nil {
		n.weight = max(0, sharing.Weight.AsApproximateFloat64())
	}
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for _, r := range flavor.Resources {
				a := n.account(Pair{flavor.Name, r.Name})
				a.listed, a.nominal = true, min(Max, clamped(r.Name, r.NominalQuota))
				if r.BorrowingLimit != nil {
					a.borrowingLimit = sumOf(clamped(r.Name, *r.BorrowingLimit))
				}
				if r.LendingLimit != nil {
					a.lendingLimit = sumOf(clamped(r.Name, *r.LendingLimit))
				}
			}
		}
	}
}

// gather works out heights and subtree quotas, from the leaves up to n.
func (n *Node) gather() {
	for _, child := range n.Children {
		child.Cycle = n.Cycle
		child.gather()
		n.Height = max(n.Height, child.Height+1)
	}
	for _, a := range n.ordered {
		a.subtree.Add(a.nominal)
		a.private = a.subtree.above(a.lendingLimit)
		if a.parent != nil {
			a.parent.subtree = a.parent.subtree.plus(a.subtree.minus(a.private))
		}
	}
}

// measureLendable fills in lendable for n and the cohorts under it, given the root's accounts.
func (n *Node) measureLendable(all []pairAccount) {
	if n.IsQueue() {
		return
	}
	n.lendable = map[corev1.ResourceName]float64{}
	for _, a := range all {
		n.lendable[a.Resource] += n.account(a.Pair).capacity().float()
	}
	for _, child := range n.Children {
		child.measureLendable(all)
	}
}
