package topology

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// A Tenant is a Workload whose status records where it was placed.
type Tenant struct {
	Key types.NamespacedName
	// PodSets is empty if it has given up its place.
	PodSets []Placed
	// Seats is what it has in Books. [Cluster.Settle] brings both up to date.
	Seats []Seat
	Books Books
	// Failed is set by Settle to the hostnames where it has places that must move.
	Failed []string
}

// Placed is a pod set with its assignment. Its Count leaves out reclaimable Pods.
type Placed struct {
	PodSet
	Assignment *kueue.TopologyAssignment
}

// A tenancy is what a Cluster keeps about one Workload.
type tenancy struct {
	pods   map[string]*pod
	placed bool
	// plots are as it was last settled.
	plots map[plotKey]*plot
	// barred is whether some of them have a barredSince.
	barred bool
}

// A plot is all that one pod set was assigned in one domain.
type plot struct {
	set *Placed
	// domain is nil if it has no nodes any more.
	domain *domain
	values []string
	// Of the Pods that were assigned, bound are on its nodes, and running of those are not stopping.
	assigned, bound, running int32
	// returned counts the Pods whose room was given back. It may be another's by now.
	returned int32
	// barredSince is when it came to lack Pods on a node that would not take them, or zero.
	barredSince time.Time
}

// wanting returns how many more Pods may have to start in p.
func (p *plot) wanting() int32 { return max(0, p.assigned-p.returned-p.running) }

// vacant returns how many of those it must keep room for, which no stopping Pod has.
func (p *plot) vacant() int32 { return max(0, p.assigned-p.returned-p.bound) }

type plotKey struct{ podSet, domain string }

func (c *Cluster) tenancy(key types.NamespacedName) *tenancy {
	if c.tenants[key] == nil {
		c.tenants[key] = &tenancy{pods: map[string]*pod{}}
	}
	return c.tenants[key]
}

func (c *Cluster) dropIfUnused(key types.NamespacedName) {
	if t := c.tenants[key]; !t.placed && len(t.pods) == 0 {
		delete(c.tenants, key)
	}
}

// Unsettled returns the Tenants that must be settled again for what has happened
// to nodes and Pods since the last call.
func (c *Cluster) Unsettled() []types.NamespacedName {
	if c.nodesMoved {
		for key, t := range c.tenants {
			if t.placed {
				c.unsettled[key] = true
			}
		}
	} else if c.podsMoved {
		// A Pod may have come to the node that was guessed for another.
		maps.Copy(c.unsettled, c.floating)
	}
	keys := slices.SortedFunc(maps.Keys(c.unsettled), func(a, b types.NamespacedName) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	clear(c.unsettled)
	c.nodesMoved, c.podsMoved = false, false
	return keys
}

// Settle works out what tenants take of each node. A Pod that is bound inside its
// assignment takes what it really requests, and is not counted again. Room is
// kept for the Pods that are not.
func (c *Cluster) Settle(tenants []*Tenant) {
	before, plots := make([][]Seat, len(tenants)), make([][]*plot, len(tenants))
	for i, t := range tenants {
		c.Remove(t.Books, t.Seats)
		before[i], t.Seats, t.Failed = t.Seats, nil, nil
		plots[i] = c.seatPods(t)
		c.Add(t.Books, t.Seats)
	}
	// Only now is it known which nodes are left for the rest.
	for i, t := range tenants {
		delete(c.floating, t.Key)
		tenancy := c.tenants[t.Key]
		tenancy.barred = false
		for _, p := range plots[i] {
			t.Seats = append(t.Seats, c.keepRoom(t, p, before[i])...)
			if p.checkHost(c.now) && !slices.Contains(t.Failed, p.values[0]) {
				t.Failed = append(t.Failed, p.values[0])
			}
			tenancy.barred = tenancy.barred || !p.barredSince.IsZero()
		}
		c.dropIfUnused(t.Key)
	}
}

// seatPods adds t's bound Pods to its Seats, and returns its plots.
func (c *Cluster) seatPods(t *Tenant) (all []*plot) {
	tenancy := c.tenancy(t.Key)
	pods := slices.SortedFunc(maps.Values(tenancy.pods), stayersFirst)
	tenancy.placed = len(t.PodSets) > 0
	inside, before := map[*pod]bool{}, tenancy.plots
	tenancy.plots = map[plotKey]*plot{}
	for i := range t.PodSets {
		set := &t.PodSets[i]
		tree := c.tree(set.Assignment.Levels)
		plots, byDomain := tenancy.layOut(set, tree, before)
		for _, p := range pods {
			leaf := tree.leafOf[c.nodes[p.Node]]
			if p.PodSet == set.Name && leaf != nil && byDomain[leaf.parent].admit(p) {
				inside[p], t.Seats = true, append(t.Seats, p.seat())
			}
		}
		returnSpare(set, plots)
		all = append(all, plots...)
	}
	for _, p := range pods {
		switch {
		case inside[p]:
			c.setStanding(p, seated)
		case tenancy.placed:
			c.setStanding(p, loose)
		case p.standing == seated:
			c.setStanding(p, homeless)
		}
	}
	return all
}

func stayersFirst(a, b *pod) int {
	switch {
	case a.terminating() == b.terminating():
		return cmp.Compare(a.Key.Name, b.Key.Name)
	case b.terminating():
		return -1
	}
	return 1
}

// layOut adds and returns set's plots. They take over what is remembered of those before.
func (t *tenancy) layOut(set *Placed, tree *tree, before map[plotKey]*plot) (plots []*plot, byDomain map[*domain]*plot) {
	byDomain = map[*domain]*plot{}
	for _, assigned := range workload.Domains(set.Assignment) {
		key := plotKey{set.Name, strings.Join(assigned.Values, " ")}
		if t.plots[key] == nil {
			p := &plot{set: set, domain: tree.find(assigned.Values), values: assigned.Values}
			plots, byDomain[p.domain], t.plots[key] = append(plots, p), p, p
		}
		t.plots[key].assigned += assigned.Count
	}
	for _, p := range plots {
		// One that has shrunk was left with the places of its running Pods alone.
		if old := before[plotKey{set.Name, strings.Join(p.values, " ")}]; old != nil && old.assigned <= p.assigned {
			p.returned, p.barredSince = old.returned, old.barredSince
		}
	}
	return plots, byDomain
}

// admit counts a Pod in p, which may be nil, and reports whether there was a place for it.
// One that is stuck has none, since to evict its Workload would not free its room.
func (p *plot) admit(pod *pod) bool {
	if p == nil || p.bound >= p.assigned || pod.stuck {
		return false
	}
	p.bound++
	if !pod.terminating() {
		p.running++
	}
	return true
}

// returnSpare gives back the room of reclaimable Pods. Nothing says which they are,
// so a plot keeps room for as many as the whole pod set has yet to start.
func returnSpare(set *Placed, plots []*plot) {
	missing, spare := int64(set.Count), -int64(set.Count)
	for _, p := range plots {
		missing, spare = missing-int64(p.running), spare+int64(p.assigned)
	}
	for _, p := range plots {
		if spare > 0 {
			p.returned = max(p.returned, p.assigned-p.running-int32(max(0, missing)))
		} else {
			p.returned = 0
		}
	}
}

// checkHost reports whether p is a single node from which places must move, and keeps
// barredSince. Within a wider domain, it is for the scheduler to find another.
func (p *plot) checkHost(now time.Time) (failed bool) {
	since := cmp.Or(p.barredSince, now)
	p.barredSince = time.Time{}
	switch {
	case len(p.values) != 1 || !endsInHosts(p.set.Assignment.Levels):
		return false
	case p.dead():
		return p.running+p.wanting() > 0
	case p.wanting() == 0 || !p.closed():
		return false
	}
	p.barredSince = since
	return now.Sub(since) >= vacancyPatience
}

// dead reports whether p's nodes have all failed or are gone.
func (p *plot) dead() bool {
	return p.domain == nil || !slices.ContainsFunc(p.domain.children, func(leaf *domain) bool { return !leaf.node.object.Failed })
}

// closed reports whether Pods may go on running in p, but no more of its own can start there.
func (p *plot) closed() bool {
	f := &p.set.Filter
	selects := f.selector()
	return !p.dead() && !slices.ContainsFunc(p.domain.children, func(leaf *domain) bool { return f.verdictOn(leaf, selects) == accepted })
}

// keepRoom adds and returns the seats for p's vacancies. In a domain of several
// nodes they are a guess, which sticks to those that t had before if it can.
func (c *Cluster) keepRoom(t *Tenant, p *plot, before []Seat) (seats []Seat) {
	if p.vacant() == 0 || p.domain == nil {
		return nil
	}
	left, leaves := int64(p.vacant()), p.domain.children
	keep := func(leaf *domain, most int64) {
		if count := min(left, most); count > 0 {
			seats, left = append(seats, Seat{leaf.node.name, p.set.Name, int32(count), p.set.PerPod}), left-count
			c.Add(t.Books, seats[len(seats)-1:])
		}
	}
	if len(leaves) > 1 {
		c.floating[t.Key] = true
		tree, needs := c.tree(p.set.Assignment.Levels), needsOf(p.set.PerPod)
		verdicts := tree.judge(p.set.Filter)
		leaves = slices.DeleteFunc(slices.Clone(leaves), func(leaf *domain) bool { return verdicts[leaf.position] != accepted })
		for _, seat := range before {
			if leaf := tree.leafOf[c.nodes[seat.Node]]; seat.PodSet == p.set.Name && slices.Contains(leaves, leaf) {
				keep(leaf, min(int64(seat.Count), leaf.node.room(Present, needs)))
			}
		}
		for _, books := range []Books{Both, Present} {
			for _, leaf := range leaves {
				keep(leaf, leaf.node.room(books, needs))
			}
		}
	}
	// What has no room is first in line for any that comes free.
	for i, leaf := range leaves {
		others := int64(len(leaves) - i)
		keep(leaf, roundUp(left, others)/others)
	}
	return seats
}
