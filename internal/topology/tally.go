package topology

import (
	"cmp"
	"math"
	"slices"
)

// A tally counts, for every domain of a tree, the Pods of one pod set that it has room for.
type tally struct {
	*PodSet
	tree     *tree
	books    Books
	needs    []need
	verdicts []verdict
	// sums has, by a domain's index, the room of its children together.
	sums []int64
	// grains has, by depth, the size of the slices that must stay in one domain, or 0.
	grains []int64
	// wanted is Count, rounded up to whole slices.
	wanted int64
}

// A share is the Pods that go to one leaf.
type share struct {
	leaf  *domain
	count int64
}

func (c *Cluster) newTally(set *PodSet, books Books) *tally {
	tree := c.tree(set.Levels)
	t := &tally{
		PodSet: set, tree: tree, books: books, needs: needsOf(set.PerPod), verdicts: tree.judge(set.Filter),
		sums: make([]int64, len(tree.links)), grains: make([]int64, len(tree.tiers)), wanted: int64(set.Count),
	}
	for _, slice := range slices.Backward(set.Slices) {
		size := int64(slice.Size)
		t.grains[tree.depthOf(slice.Level)], t.wanted = size, roundUp(int64(set.Count), size)
	}
	t.countAll(c)
	return t
}

func roundUp(n, size int64) int64 { return (n + size - 1) / size * size }

// room returns how many Pods d can take, in whole slices.
func (t *tally) room(d *domain) int64 { return t.inSlices(t.sums[d.index], d.depth) }

func (t *tally) inSlices(sum int64, depth int) int64 {
	if grain := t.grains[depth]; grain > 1 {
		return sum - sum%grain
	}
	return sum
}

func (t *tally) accepts(leaf *domain) bool {
	return leaf != nil && t.verdicts[leaf.position] == accepted
}

func (t *tally) countAll(c *Cluster) {
	columns := make([][]int64, len(t.needs))
	for i, need := range t.needs {
		columns[i] = c.column(t.tree, columnKey{need.resource, t.books})
	}
	clear(t.sums)
	leaf := len(t.verdicts)
	for i := len(t.sums) - 1; i > 0; i-- {
		link := t.tree.links[i]
		if int(link.depth) > len(t.Levels) {
			if leaf--; t.verdicts[leaf] == accepted {
				t.sums[i] = math.MaxInt32
				for j, need := range t.needs {
					t.sums[i] = min(t.sums[i], columns[j][leaf]/need.amount)
				}
			}
		}
		t.sums[link.parent] += t.inSlices(t.sums[i], int(link.depth))
	}
}

// recount catches up with a change in n's usage.
func (t *tally) recount(n *node) {
	d := t.tree.leafOf[n]
	if !t.accepts(d) {
		return
	}
	for change := n.room(t.books, t.needs) - t.sums[d.index]; change != 0 && d != nil; d = d.parent {
		before := t.room(d)
		t.sums[d.index] += change
		change = t.room(d) - before
	}
}

// bounds returns the domains of which one must hold all the Pods.
func (t *tally) bounds() []*domain {
	if t.Required {
		return t.tree.tiers[t.tree.depthOf(t.Level)]
	}
	return t.tree.tiers[0]
}

func (t *tally) holds(d *domain) bool { return t.room(d) >= t.wanted }

// fits reports whether the pod set can be placed if it is alone.
func (t *tally) fits() bool {
	return t.holds(t.tree.root()) && slices.ContainsFunc(t.bounds(), t.holds)
}

// tightest returns the first of the least roomy domains that hold n Pods, or nil.
func (t *tally) tightest(domains []*domain, n int64) (best *domain) {
	var least int64
	for _, d := range domains {
		if room := t.room(d); room >= n && (best == nil || room < least) {
			best, least = d, room
		}
	}
	return best
}

// byRoom returns the domains that hold n Pods: the least roomy first, or with a sign of -1 last.
func (t *tally) byRoom(domains []*domain, n int64, sign int) []*domain {
	domains = slices.DeleteFunc(slices.Clone(domains), func(d *domain) bool { return t.room(d) < n })
	slices.SortFunc(domains, func(a, b *domain) int { return cmp.Or(sign*cmp.Compare(t.room(a), t.room(b)), a.index-b.index) })
	return domains
}

// fill appends the shares of n Pods in d, which must hold them. It fills the
// roomiest children, so that few are used, and gives the rest to the tightest.
func (t *tally) fill(shares []share, d *domain, n int64) []share {
	if d.node != nil {
		return append(shares, share{d, n})
	}
	if only := t.tightest(d.children, n); only != nil {
		return t.fill(shares, only, n)
	}
	children := t.byRoom(d.children, 1, -1)
	for ; t.room(children[0]) < n; children = children[1:] {
		shares, n = t.fill(shares, children[0], t.room(children[0])), n-t.room(children[0])
	}
	return t.fill(shares, t.tightest(children, n), n)
}

// scatter returns the shares of Pods that may go anywhere, given that they fit.
// They fill the gaps first, which leaves large domains to those who need them.
func (t *tally) scatter() (shares []share) {
	depth := len(t.Levels)
	if len(t.Slices) > 0 {
		depth = t.tree.depthOf(t.Slices[0].Level)
	}
	n, places := t.wanted, t.tree.tiers[depth]
	if only := t.tightest(places, n); only != nil {
		return t.fill(nil, only, n)
	}
	// Each takes a Pod at least, so the roomier need not be sorted.
	for _, d := range t.byRoom(t.leastRoomy(places, n), 1, 1) {
		taken := min(n, t.room(d))
		shares, n = t.fill(shares, d, taken), n-taken
		if n == 0 {
			break
		}
	}
	return shares
}

// leastRoomy returns the first n, by room, of the domains that have any.
func (t *tally) leastRoomy(domains []*domain, n int64) (least []*domain) {
	var cutoff int64
	for _, d := range domains {
		if room := t.room(d); room > 0 && (cutoff == 0 || room < cutoff) {
			if least = append(least, d); int64(len(least)) == 2*n {
				least = t.byRoom(least, 1, 1)[:n]
				cutoff = t.room(least[n-1])
			}
		}
	}
	return least
}

// inRankOrder sorts shares so that neighbours are close, and cuts them to n Pods.
func inRankOrder(shares []share, n int64) []share {
	slices.SortFunc(shares, func(a, b share) int { return a.leaf.index - b.leaf.index })
	for i := range shares {
		if shares[i].count >= n {
			shares[i].count = n
			return shares[:i+1]
		}
		n -= shares[i].count
	}
	return shares
}
