package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// A gap is a run of consecutive Pods that need new nodes.
type gap struct {
	tally *tally
	// start and end are ranks. The end is not included.
	start, end int64
	// They go as close to near as they can, and no further than the domain of
	// that depth. near is a leaf, or nil if nothing ties them down.
	near  *domain
	depth int
	// slices are those of the pod set's that lie wholly within the gap.
	slices []Slice
}

// A run is an entry of an assignment, with the first rank that it takes.
type run struct {
	workload.Domain
	start int64
	lost  bool
	// leaf is nil if its node is unknown, or if it is lost and need not stay close to that.
	leaf *domain
}

func (r run) end() int64 { return r.start + int64(r.Count) }

// A loss is what becomes of a pod set's places on one host. Any others are dropped.
type loss struct{ stay, move int32 }

// Replace finds other nodes for the Pods that a settled Tenant still needs on the named
// hosts. Every other Pod keeps its node, and each Request still holds. The Placement
// has the new seats, and the assignments that change. If it is nil, why says so.
func (c *Cluster) Replace(tenant types.NamespacedName, sets []Placed, hosts []string) (p *Placement, why string) {
	runs, wanted := map[string][]run{}, make([]PodSet, len(sets))
	for i, set := range sets {
		runs[set.Name], wanted[i] = c.runsOf(&set, c.tenants[tenant].losses(&set, hosts)), set.PodSet
		wanted[i].Filter.Avoid, wanted[i].Count = hosts, 0
		for _, r := range runs[set.Name] {
			if r.lost {
				wanted[i].Count += r.Count
			}
		}
	}
	s := c.Survey(Both, wanted)
	defer s.giveBack(0)
	if s.fault != "" {
		return nil, s.fault
	}

	var gaps []gap
	for _, g := range s.groups {
		gaps = append(gaps, g.gaps(sets, runs)...)
	}
	// Those with least choice go first.
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.depth, a.depth) })
	p = &Placement{Assignments: map[string]*kueue.TopologyAssignment{}}
	anchors := map[*tally]*domain{}
	for _, gap := range gaps {
		taken, ok := s.close(gap, anchors)
		if !ok {
			return nil, gap.explain()
		}
		name, start := gap.tally.Name, gap.start
		for _, d := range taken.domains() {
			runs[name], start = append(runs[name], run{Domain: d, start: start}), start+int64(d.Count)
		}
		p.Seats = append(p.Seats, taken.seats...)
	}
	for _, t := range s.tallies {
		p.Assignments[t.Name] = workload.AssignmentOf(t.tree.shownLevels(), surviving(runs[t.Name]))
	}
	return p, ""
}

// losses returns set's on those hosts. t may be nil.
func (t *tenancy) losses(set *Placed, hosts []string) map[string]loss {
	if t == nil {
		return nil
	}
	// A host that is closed to one pod set is no reason to move the Pods of another.
	missing, closed := set.Count, map[string]bool{}
	for key, p := range t.plots {
		if key.podSet == set.Name {
			missing -= p.running
		}
		if slices.Contains(hosts, key.domain) && p.closed() {
			closed[key.domain] = true
		}
	}
	losses := map[string]loss{}
	for _, host := range hosts {
		p := t.plots[plotKey{set.Name, host}]
		if p == nil {
			continue
		}
		l := loss{move: min(p.wanting(), max(0, missing))}
		missing -= l.move
		if closed[host] {
			l.stay = p.running
		} else {
			l.move += p.running
		}
		switch {
		case len(set.Slices) == 0:
			losses[host] = l
		case l.move > 0:
			// To drop a place would shift the slices that come after it.
			losses[host] = loss{l.stay, p.assigned - l.stay}
		}
	}
	return losses
}

func (c *Cluster) runsOf(set *Placed, losses map[string]loss) (runs []run) {
	if !endsInHosts(set.Levels) || !slices.Equal(set.Assignment.Levels, c.hosts().levels) {
		return nil
	}
	var start int64
	add := func(values []string, count int32, lost bool, leaf *domain) {
		if count > 0 {
			runs = append(runs, run{workload.Domain{Values: values, Count: count}, start, lost, leaf})
			start += int64(count)
		}
	}
	tree, hosts, left := c.tree(set.Levels), c.hosts(), maps.Clone(losses)
	for _, d := range workload.Domains(set.Assignment) {
		var leaf *domain
		if host := hosts.find(d.Values); host != nil {
			leaf = tree.leafOf[host.children[0].node]
		}
		host := strings.Join(d.Values, " ")
		l, loses := left[host]
		if !loses {
			add(d.Values, d.Count, false, leaf)
			continue
		}
		stay := min(l.stay, d.Count)
		move := min(l.move, d.Count-stay)
		left[host] = loss{l.stay - stay, l.move - move}
		add(d.Values, stay, false, leaf)
		if len(set.Slices) == 0 || losses[host].stay == 0 {
			leaf = nil
		}
		add(d.Values, move, true, leaf)
	}
	return runs
}

// surviving returns the domains of the runs that are not lost, in rank order.
func surviving(runs []run) (domains []workload.Domain) {
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	for _, r := range runs {
		if !r.lost {
			domains = append(domains, r.Domain)
		}
	}
	return domains
}

// gaps returns those of g's pod sets. The members that lost nothing are not in g, but tie it down.
func (g group) gaps(sets []Placed, runs map[string][]run) (gaps []gap) {
	lead := g[0]
	var anchor *domain
	for _, set := range sets {
		if set.Name == lead.Name || lead.Group != "" && set.Group == lead.Group && slices.Equal(set.Levels, lead.Levels) {
			for _, r := range runs[set.Name] {
				anchor = cmp.Or(anchor, r.leaf)
			}
		}
	}
	for _, t := range g {
		own := runs[t.Name]
		for i := 0; i < len(own); i++ {
			if !own[i].lost {
				continue
			}
			if r := own[i]; r.leaf != nil {
				// Nothing says which ranks still run on its host, so any may share a slice with them.
				gaps = append(gaps, gap{t, r.start, r.end(), r.leaf, t.tree.depthOf(t.Slices[len(t.Slices)-1].Level), nil})
				continue
			}
			whole := gap{tally: t, start: own[i].start, slices: t.Slices}
			var before, after *domain
			if i > 0 {
				before = own[i-1].leaf
			}
			for i+1 < len(own) && own[i+1].lost && own[i+1].leaf == nil {
				i++
			}
			whole.end = own[i].end()
			if i+1 < len(own) {
				after = own[i+1].leaf
			}
			whole.near = cmp.Or(before, after, anchor)
			if t.Required {
				whole.depth = t.tree.depthOf(t.Level)
			}
			gaps = whole.split(gaps, before, after)
		}
	}
	return gaps
}

// split appends g's parts. One that completes a slice must join the rest of that
// slice, whose nearest Pods are on the leaves before and after g, if those are known.
func (g gap) split(gaps []gap, before, after *domain) []gap {
	if g.start >= g.end {
		return gaps
	}
	if len(g.slices) == 0 {
		return append(gaps, g)
	}
	size := int64(g.slices[0].Size)
	part := func(start, end int64, rest *domain) gap {
		p := gap{g.tally, start, end, g.near, g.depth, g.slices[1:]}
		if rest != nil {
			p.near, p.depth = rest, g.tally.tree.depthOf(g.slices[0].Level)
		}
		return p
	}
	whole := g
	whole.start = min(roundUp(g.start, size), g.end)
	if after != nil {
		whole.end = max(g.end-g.end%size, whole.start)
	}
	gaps = part(g.start, whole.start, before).split(gaps, before, after)
	if whole.start < whole.end {
		gaps = append(gaps, whole)
	}
	return part(whole.end, g.end, after).split(gaps, before, after)
}

// close takes room for g. If all of a group was lost, the first gap to close ties down the rest.
func (s *Survey) close(g gap, anchors map[*tally]*domain) (taking, bool) {
	// The slices that g only completes must not round its room down.
	set := *g.tally.PodSet
	set.Count, set.Slices = int32(g.end-g.start), g.slices
	t := s.cluster.newTally(&set, s.books)

	fellows := s.groups[slices.IndexFunc(s.groups, func(other group) bool { return slices.Contains(other, g.tally) })]
	d := cmp.Or(g.near, anchors[fellows[0]])
	if d == nil {
		d = t.tightest(slices.DeleteFunc(slices.Clone(t.bounds()), func(d *domain) bool {
			return slices.ContainsFunc(fellows, func(fellow *tally) bool { return !fellow.holds(d) })
		}), t.wanted)
	}
	for ; d != nil && d.depth >= g.depth; d = d.parent {
		if t.holds(d) {
			taken := s.take(t, t.fill(nil, d, t.wanted), int64(set.Count))
			anchors[fellows[0]] = taken.shares[0].leaf
			return taken, true
		}
	}
	return taking{}, false
}

func (g gap) explain() string {
	where := "No node has"
	if g.depth > 0 {
		level := g.tally.Levels[g.depth-1]
		where = fmt.Sprintf("No domain of %q has", level)
		if g.near != nil {
			where = fmt.Sprintf("No other node with %s=%s has", level, g.near.ancestor(g.depth).value)
		}
	}
	return fmt.Sprintf("%s room for %s of pod set %q.", where, pods(g.end-g.start), g.tally.Name)
}
