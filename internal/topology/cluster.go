// Package topology places pod sets on nodes that are grouped into domains, such
// as blocks and racks.
//
// Start at [Cluster], which knows the nodes and what takes room on them, and at
// [Survey.Place]. Nothing here does I/O or reads a clock.
//
// Callers can rely on these things:
//   - A placement overfills no node, whatever flavors and Topologies share it.
//   - A single pod set of whole slices is placed if it can be. Several are placed
//     one after another, which may miss a tight fit.
//   - The same nodes and usage give the same placement, at a cost that is linear
//     in the number of nodes.
package topology

import (
	"maps"
	"math"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// Books selects accounts of usage. Room in several is the least in any of them.
type Books uint8

const (
	// Present has what takes room now.
	Present Books = 1 << iota
	// Future has what will, once all that is stopping has gone.
	Future
	// Both is where a Pod must fit to start at once.
	Both = Present | Future
)

// A Node is what placement needs to know of one. It must not change once given.
type Node struct {
	Name        string
	Labels      map[string]string
	Taints      []corev1.Taint
	Allocatable quota.Requests

	Ready, Cordoned bool
	// Failed is whether it has not been Ready for so long that its Pods must move.
	Failed bool
}

func (n *Node) usable() bool { return n != nil && n.Ready && !n.Cordoned }

func (n *Node) equal(m *Node) bool {
	return n.Ready == m.Ready && n.Cordoned == m.Cordoned && n.Failed == m.Failed &&
		maps.Equal(n.Labels, m.Labels) && maps.Equal(n.Allocatable, m.Allocatable) &&
		slices.EqualFunc(n.Taints, m.Taints, func(a, b corev1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value })
}

// A Seat is room on one node for some Pods of one pod set.
type Seat struct {
	Node   string
	PodSet string
	Count  int32
	// PerPod leaves out "pods", of which each takes one.
	PerPod quota.Requests
}

// A Cluster holds nodes and their usage. It is not safe for concurrent use.
type Cluster struct {
	nodes map[string]*node
	// trees has one for each list of levels in use. They are built on demand.
	trees map[string]*tree

	pods    map[types.NamespacedName]*pod
	tenants map[types.NamespacedName]*tenancy
	// unsettled and floating have the keys of some tenants: see [Cluster.Unsettled].
	unsettled, floating   map[types.NamespacedName]bool
	podsMoved, nodesMoved bool
	// now is the last time given to [Cluster.Advance].
	now time.Time

	// journal lists the nodes whose usage changed, so that a count need not look
	// at the rest again. forgotten counts the entries that were dropped from its start.
	journal   []*node
	forgotten int
	// unreviewed has the nodes that changed in any way since [Cluster.Review].
	unreviewed []*node
}

// A node is a Node, or the name of a missing one that still has usage.
type node struct {
	name   string
	stocks []stock
	// object is nil while the Node does not exist, and reviewed is what it was at the last review.
	object, reviewed *Node
	unreviewed       bool
	// reviewedUse has what each stock's usage was then.
	reviewedUse [][2]quota.Amount
}

// A stock is one resource of one node. Its sums are of the present and the future.
type stock struct {
	resource    unique.Handle[corev1.ResourceName]
	allocatable quota.Amount
	used        [2]quota.Sum
}

// NewCluster returns a Cluster without nodes.
func NewCluster() *Cluster {
	return &Cluster{
		nodes:     map[string]*node{},
		trees:     map[string]*tree{},
		pods:      map[types.NamespacedName]*pod{},
		tenants:   map[types.NamespacedName]*tenancy{},
		unsettled: map[types.NamespacedName]bool{},
		floating:  map[types.NamespacedName]bool{},
	}
}

// SetNode tells c of a node. A version that differs in nothing is ignored.
func (c *Cluster) SetNode(object *Node) {
	if old := c.nodes[object.Name]; old == nil || old.object == nil || !old.object.equal(object) {
		c.setObject(c.touch(object.Name), object)
	}
}

// DeleteNode tells c that a node is gone.
func (c *Cluster) DeleteNode(name string) { c.setObject(c.touch(name), nil) }

func (c *Cluster) setObject(n *node, object *Node) {
	if n.object == nil || object == nil || !maps.Equal(n.object.Labels, object.Labels) {
		clear(c.trees)
	}
	for _, t := range c.trees {
		clear(t.verdicts)
	}
	n.object, c.nodesMoved = object, true
	if object == nil {
		return
	}
	for i := range n.stocks {
		n.stocks[i].allocatable = 0
	}
	for resource, amount := range object.Allocatable {
		n.stock(resource).allocatable = amount
	}
}

// touch returns the named node, which is about to change.
func (c *Cluster) touch(name string) *node {
	n := c.nodes[name]
	if n == nil {
		n = &node{name: name}
		c.nodes[name] = n
	}
	if !n.unreviewed {
		n.unreviewed, c.unreviewed = true, append(c.unreviewed, n)
	}
	// By now it is cheaper to count every node again than to read the journal.
	if len(c.journal) > 2*len(c.nodes) {
		c.forgotten, c.journal = c.forgotten+len(c.journal), c.journal[:0]
	}
	c.journal = append(c.journal, n)
	return n
}

// Add records seats, whether or not they fit.
func (c *Cluster) Add(books Books, seats []Seat) { c.post(books, seats, (*quota.Sum).Add) }

// Remove undoes [Cluster.Add].
func (c *Cluster) Remove(books Books, seats []Seat) { c.post(books, seats, (*quota.Sum).Remove) }

func (c *Cluster) post(books Books, seats []Seat, change func(*quota.Sum, quota.Amount)) {
	for _, seat := range seats {
		n := c.touch(seat.Node)
		post := func(resource corev1.ResourceName, each quota.Amount) {
			s := n.stock(resource)
			for i := range s.used {
				if books&(1<<i) != 0 {
					change(&s.used[i], each.Times(int64(seat.Count)))
				}
			}
		}
		post(corev1.ResourcePods, 1)
		for resource, each := range seat.PerPod {
			post(resource, each)
		}
	}
}

// Fits reports whether there is room to add seats.
func (c *Cluster) Fits(books Books, seats []Seat) bool {
	c.Add(books, seats)
	defer c.Remove(books, seats)
	return !c.Overfilled(books, seats)
}

// Overfilled reports whether seats, which have been added, lack some of what they need.
func (c *Cluster) Overfilled(books Books, seats []Seat) bool {
	return slices.ContainsFunc(seats, func(seat Seat) bool {
		return slices.ContainsFunc(c.nodes[seat.Node].stocks, func(s stock) bool {
			return (s.resource.Value() == corev1.ResourcePods || seat.PerPod[s.resource.Value()] > 0) && s.free(books) < 0
		})
	})
}

// Changes is the net effect of all that happened to some nodes.
type Changes struct {
	// Gained and Lost are whether some node has more room than before, or less.
	Gained, Lost bool
	// Altered names the nodes that changed in more than their usage.
	Altered map[string]bool
}

// Review returns what has changed since the last call, on the nodes that matter.
func (c *Cluster) Review(matters func(*Node) bool) Changes {
	changes := Changes{Altered: map[string]bool{}}
	counts := func(n *Node) bool { return n.usable() && matters(n) }
	for _, n := range c.unreviewed {
		more, less, idle := n.reviewStocks()
		if n.object != n.reviewed {
			changes.Altered[n.name], more, less = true, true, true
		}
		changes.Gained = changes.Gained || more && counts(n.object)
		changes.Lost = changes.Lost || less && counts(n.reviewed)
		n.reviewed, n.unreviewed = n.object, false
		if n.object == nil && idle {
			delete(c.nodes, n.name)
		}
	}
	c.unreviewed = nil
	return changes
}

// reviewStocks reports whether n has more room than at the last review, or less, or no usage at all.
func (n *node) reviewStocks() (more, less, idle bool) {
	idle = true
	for i, s := range n.stocks {
		for book, used := range s.used {
			now, before := used.Amount(), n.reviewedUse[i][book]
			n.reviewedUse[i][book] = now
			more, less, idle = more || now < before, less || now > before, idle && now == 0
		}
	}
	return more, less, idle
}

// stock returns n's stock of a resource, and adds an empty one if need be.
func (n *node) stock(resource corev1.ResourceName) *stock {
	if i := slices.IndexFunc(n.stocks, func(s stock) bool { return s.resource.Value() == resource }); i >= 0 {
		return &n.stocks[i]
	}
	n.stocks, n.reviewedUse = append(n.stocks, stock{resource: unique.Make(resource)}), append(n.reviewedUse, [2]quota.Amount{})
	return &n.stocks[len(n.stocks)-1]
}

// free returns how much of a resource n has left, which is never negative.
func (n *node) free(resource unique.Handle[corev1.ResourceName], books Books) int64 {
	for i := range n.stocks {
		if n.stocks[i].resource == resource {
			return max(0, n.stocks[i].free(books))
		}
	}
	return 0
}

// free is negative if s is overfilled.
func (s *stock) free(books Books) int64 {
	var used quota.Amount
	for i := range s.used {
		if books&(1<<i) != 0 {
			used = max(used, s.used[i].Amount())
		}
	}
	return int64(s.allocatable) - int64(used)
}

// A need is what one Pod takes of one resource. It is never zero.
type need struct {
	resource unique.Handle[corev1.ResourceName]
	amount   int64
}

func needsOf(perPod quota.Requests) []need {
	needs := []need{{unique.Make(corev1.ResourcePods), 1}}
	for _, resource := range slices.Sorted(maps.Keys(perPod)) {
		if amount := perPod[resource]; amount > 0 {
			needs = append(needs, need{unique.Make(resource), int64(amount)})
		}
	}
	return needs
}

// room returns how many more Pods with those needs n can take.
func (n *node) room(books Books, needs []need) int64 {
	room := int64(math.MaxInt32)
	for _, need := range needs {
		room = min(room, n.free(need.resource, books)/need.amount)
	}
	return room
}
