package budget

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// Trees are the quota trees that a set of QuotaSubtrees describes. They never change.
type Trees struct {
	all []*Tree

	// faults has, for each QuotaSubtree, why some of its nodes are not in their tree.
	faults map[types.UID][]Fault
}

// Fault is a reason why a node is left out of its tree.
type Fault struct{ Reason, Message string }

// The reasons of a [Fault].
const (
	DanglingNode  = "DanglingNode"
	DuplicateNode = "DuplicateNode"
)

// Tree is one quota tree. A parent's quota includes its children's, which may add up to more.
type Tree struct {
	Name string

	// resources are those that it measures. Each vector of amounts follows their order.
	resources []corev1.ResourceName

	// nodes has children before their parents, and so the root last.
	nodes  []*node
	byName map[string]*node
}

type node struct {
	mcad.Child
	source types.UID
	// index is its place in the tree's nodes.
	index int

	parent   *node
	children []*node
	quota    vector
}

type vector []quota.Amount

// NewTrees builds the trees of subtrees. Where two claim one place, the older keeps it.
func NewTrees(subtrees []mcad.QuotaSubtree) *Trees {
	t, parts := &Trees{faults: map[types.UID][]Fault{}}, map[string][]*mcad.QuotaSubtree{}
	for i := range subtrees {
		if name := subtrees[i].Labels[mcad.TreeLabel]; name != "" {
			parts[name] = append(parts[name], &subtrees[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		t.all = append(t.all, t.build(name, slices.SortedFunc(slices.Values(parts[name]), oldestFirst)))
	}
	return t
}

func oldestFirst[T metav1.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
		strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
}

func (t *Trees) build(name string, parts []*mcad.QuotaSubtree) *Tree {
	tree := &Tree{Name: name, byName: map[string]*node{}}
	blame := func(source types.UID, reason, format string, args ...any) {
		t.faults[source] = append(t.faults[source], Fault{reason, fmt.Sprintf(format, args...)})
	}
	var defined []*node
	parentOf, beneath, definedBy := map[*node]string{}, map[string][]*node{}, map[string]*mcad.QuotaSubtree{}
	for _, part := range parts {
		for _, child := range part.Spec.Children {
			if first := definedBy[child.Name]; first != nil {
				blame(part.UID, DuplicateNode, "Node %q is left out, because QuotaSubtree %s/%s defines it already. Rename or remove one.", child.Name, first.Namespace, first.Name)
				continue
			}
			n := &node{Child: child, source: part.UID}
			defined, parentOf[n], definedBy[child.Name] = append(defined, n), part.Spec.Parent, part
			beneath[part.Spec.Parent] = append(beneath[part.Spec.Parent], n)
		}
	}

	var attach func(n, parent *node)
	attach = func(n, parent *node) {
		n.parent, tree.byName[n.Name] = parent, n
		// No name stands for the place above the root.
		if n.Name != "" {
			n.children = beneath[n.Name]
		}
		for _, child := range n.children {
			attach(child, n)
		}
		n.index, tree.nodes = len(tree.nodes), append(tree.nodes, n)
	}
	if roots := beneath[""]; len(roots) > 0 {
		attach(roots[0], nil)
	}
	for _, n := range defined {
		switch {
		case tree.byName[n.Name] != nil:
		case parentOf[n] == "":
			blame(n.source, DanglingNode, "Node %q is left out, because tree %q has the root %q already. Set spec.parent.", n.Name, name, tree.root().Name)
		default:
			blame(n.source, DanglingNode, "Node %q is left out, because its parent %q is not in tree %q. Define that node, or correct spec.parent.", n.Name, parentOf[n], name)
		}
	}
	tree.measure()
	return tree
}

// measure fills in the resources and each node's quota of them.
func (t *Tree) measure() {
	for _, n := range t.nodes {
		t.resources = slices.AppendSeq(t.resources, maps.Keys(n.Quotas.Requests))
	}
	t.resources = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(t.resources))), func(name corev1.ResourceName) bool { return !measurable(name) })
	for _, n := range t.nodes {
		for _, name := range t.resources {
			// A negative quota is refused, and counts as none.
			amount, _ := quota.AmountOf(name, n.Quotas.Requests[name])
			n.quota = append(n.quota, min(amount, quota.Max))
		}
	}
}

// measurable reports whether a tree takes notice of a resource of that name.
func measurable(name corev1.ResourceName) bool {
	return slices.ContainsFunc([]string{"cpu", "memory", "gpu"}, func(part string) bool { return strings.Contains(string(name), part) })
}

// All returns the trees in the order of their names.
func (t *Trees) All() []*Tree { return t.all }

// Named returns the tree of that name, or nil.
func (t *Trees) Named(name string) *Tree {
	if i := slices.IndexFunc(t.all, func(tree *Tree) bool { return tree.Name == name }); i >= 0 {
		return t.all[i]
	}
	return nil
}

// Faults returns why nodes of that QuotaSubtree are left out.
func (t *Trees) Faults(subtree types.UID) []Fault { return t.faults[subtree] }

// LeafName returns the leaf that a job with those labels asks for.
func (t *Tree) LeafName(labels map[string]string) string {
	return cmp.Or(labels[t.Name], mcad.DefaultLeaf)
}

// HasLeaf reports whether a job may name that node.
func (t *Tree) HasLeaf(name string) bool {
	return t.byName[name] != nil && len(t.byName[name].children) == 0
}

// root returns nil if the tree has none.
func (t *Tree) root() *node {
	if len(t.nodes) == 0 {
		return nil
	}
	return t.nodes[len(t.nodes)-1]
}

// home returns the node that a job with those labels is charged to. One whose node has
// gone since it was admitted still counts at the root.
func (t *Tree) home(labels map[string]string) *node {
	return cmp.Or(t.byName[t.LeafName(labels)], t.root())
}

// demand returns what usage takes of the tree's resources, whatever the flavors.
func (t *Tree) demand(usage quota.Usage) vector {
	v := make(vector, len(t.resources))
	for i, name := range t.resources {
		for _, c := range usage {
			// MCAD takes the bare word for any maker's.
			if c.Resource == name || name == "gpu" && strings.HasSuffix(string(c.Resource), "/gpu") {
				v[i] = v[i].Plus(c.Amount)
			}
		}
	}
	return v
}

// ceiling returns the highest node that a job from n may be held at: the first hard one, or the root.
func (n *node) ceiling() *node {
	for !n.Quotas.HardLimit && n.parent != nil {
		n = n.parent
	}
	return n
}

// covers reports whether other is n or lies beneath it.
func (n *node) covers(other *node) bool {
	for other != nil && other != n {
		other = other.parent
	}
	return other == n
}

// Use is what one job takes, for [Tree.Status].
type Use struct {
	Labels map[string]string
	Usage  quota.Usage
}

// Status returns what the jobs use beneath each child of subtree, and in all.
func (t *Tree) Status(subtree *mcad.QuotaSubtree, uses []Use) (children []mcad.Allocation, total mcad.Allocated) {
	beneath, all := newTally(t), make([]quota.Sum, len(t.resources))
	for _, use := range uses {
		beneath.post(t.home(use.Labels), t.demand(use.Usage), (*quota.Sum).Add)
	}
	shown := func(sums []quota.Sum) (allocated mcad.Allocated) {
		allocated.Requests = map[string]string{}
		for i, name := range t.resources {
			allocated.Requests[string(name)] = show(name, sums[i].Amount())
		}
		return allocated
	}
	children, counted := []mcad.Allocation{}, map[*node]bool{}
	for _, child := range subtree.Spec.Children {
		sums := make([]quota.Sum, len(t.resources))
		if n := t.byName[child.Name]; n != nil && n.source == subtree.UID && !counted[n] {
			sums, counted[n] = beneath[n.index], true
		}
		for i := range sums {
			all[i].Add(sums[i].Amount())
		}
		children = append(children, mcad.Allocation{Name: child.Name, Namespace: child.Namespace, Path: child.Path, Allocated: shown(sums)})
	}
	return children, shown(all)
}

// tally has a sum of each resource for each node.
type tally [][]quota.Sum

func newTally(t *Tree) tally {
	sums := make(tally, len(t.nodes))
	for i := range sums {
		sums[i] = make([]quota.Sum, len(t.resources))
	}
	return sums
}

// post changes the sums of n and of all above it.
func (t tally) post(n *node, v vector, change func(*quota.Sum, quota.Amount)) {
	for ; n != nil; n = n.parent {
		for i, amount := range v {
			change(&t[n.index][i], amount)
		}
	}
}

func show(name corev1.ResourceName, amount quota.Amount) string {
	return new(amount.Quantity(name)).String()
}
