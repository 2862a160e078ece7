package quota

import (
	corev1 "k8s.io/api/core/v1"
)

// A Node is a ClusterQueue or a cohort. Its fields are for reading only.
type Node struct {
	Name string
	// Parent is nil at a root.
	Parent *Node
	// Children has the child cohorts and then the queues, each in order of name.
	Children []*Node
	// Height is 0 for a queue, and 1 for a cohort that holds only queues.
	Height int
	// Cycle names the cohorts above the node that are their own ancestors, if
	// any are. Such a node has no quota to give.
	Cycle []string
	// Fair says, at a root, that some queue of its tree asks for fair sharing.
	Fair bool

	weight   float64
	accounts map[Pair]*account
	// ordered has the accounts again, in a fixed order.
	ordered []pairAccount
	// lendable is, for each resource, the capacity of all its flavors together.
	lendable map[corev1.ResourceName]float64
}

type pairAccount struct {
	Pair
	*account
}

// find returns n's account for p, or nil. Most nodes have so few that comparing
// names is quicker than hashing them.
func (n *Node) find(p Pair) *account {
	if len(n.ordered) > 8 {
		return n.accounts[p]
	}
	for i := range n.ordered {
		if a := &n.ordered[i]; a.Pair == p {
			return a.account
		}
	}
	return nil
}

// account opens one, here and in every ancestor, for a Pair that is new to n.
func (n *Node) account(p Pair) *account {
	a := n.find(p)
	if a == nil {
		a = &account{node: n, borrowingLimit: unlimited, lendingLimit: unlimited}
		if n.Parent != nil {
			a.parent = n.Parent.account(p)
		}
		n.accounts[p] = a
		n.ordered = append(n.ordered, pairAccount{p, a})
	}
	return a
}

// usable returns the account from which queue n can be granted p, or nil.
func (n *Node) usable(p Pair) *account {
	if a := n.find(p); a != nil && a.listed && n.Cycle == nil {
		return a
	}
	return nil
}

// IsQueue reports whether n is a ClusterQueue.
func (n *Node) IsQueue() bool { return n.Height == 0 }

// Root returns the top of n's tree. A queue without a cohort is its own root.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Add records u as in use by queue n, whether or not it fits.
func (n *Node) Add(u Usage) {
	for _, c := range u {
		a := n.account(c.Pair)
		a.setUsed(a.used.plus(sumOf(c.Amount)))
	}
}

// Remove undoes an Add.
func (n *Node) Remove(u Usage) {
	for _, c := range u {
		a := n.account(c.Pair)
		a.setUsed(a.used.minus(sumOf(c.Amount)))
	}
}

// Nominal returns the quota of p in n's own spec.
func (n *Node) Nominal(p Pair) Amount {
	if a := n.find(p); a != nil {
		return a.nominal
	}
	return 0
}

// Used returns how much of p is in use at n.
func (n *Node) Used(p Pair) Amount {
	if a := n.find(p); a != nil {
		return a.used.Amount()
	}
	return 0
}

// Free returns how much more of p queue n can have now, borrowing included.
func (n *Node) Free(p Pair) Amount {
	if a := n.usable(p); a != nil {
		return a.free().Amount()
	}
	return 0
}

// Capacity returns the most of p that queue n could have if its whole tree were idle.
func (n *Node) Capacity(p Pair) Amount {
	if a := n.usable(p); a != nil {
		return a.capacity().Amount()
	}
	return 0
}

// Fits reports whether queue n can have all of u now.
func (n *Node) Fits(u Usage) bool {
	for _, c := range u {
		if c.Amount > n.Free(c.Pair) {
			return false
		}
	}
	return true
}

// Borrows reports whether n uses more of p than its subtree has.
func (n *Node) Borrows(p Pair) bool {
	a := n.find(p)
	return a != nil && a.used.exceeds(a.subtree)
}

// Entitlement returns how much more of p queue n can ask for and still be
// within the quota of its own subtree, or of some cohort's below the root.
func (n *Node) Entitlement(p Pair) Amount {
	if a := n.usable(p); a != nil {
		return a.entitlement().Amount()
	}
	return 0
}

// Depth returns how far up the tree queue n would reach to borrow u: the height
// of the lowest node whose subtree has room, or else the root's. It is 0 if n
// would not borrow.
func (n *Node) Depth(u Usage) int {
	depth := 0
	for _, c := range u {
		if c.Amount > 0 {
			depth = max(depth, n.account(c.Pair).lender(sumOf(c.Amount)).node.Height)
		}
	}
	return depth
}
