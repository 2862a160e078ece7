package placement

import (
	"cmp"
	"slices"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// rebidTime is how long a line waits for a job whose bid is outdated.
const rebidTime = 2 * time.Second

// entry is a job that waits for a worker, or has one.
type entry struct {
	key types.NamespacedName
	Bid
	demand *Demand
	lacks  map[string]string

	// onHub is what the hub charges it, and counted says that [Ledger.hub] has that.
	onHub   charge
	counted bool

	priority int32
	since    time.Time
	// arrival orders jobs that queued within the same second.
	arrival int

	class class

	// outdatedUntil is how long the jobs behind it wait for it to bid again.
	outdatedUntil time.Time
}

// class is equal for waiting jobs that would get the same share in the same place.
type class struct {
	shape    shape
	priority int32
	options  unique.Handle[string]
	outdated bool
}

func (e *entry) classify() {
	options := append(make([]byte, 0, 32*len(e.Options)), e.onHub.queue...)
	for _, o := range e.Options {
		options = o.appendTo(options)
	}
	e.class = class{shape: e.demand.shape, priority: e.priority, options: unique.Make(string(options))}
}

func (e *entry) nominated() bool {
	return slices.ContainsFunc(e.Options, func(o Option) bool { return o.Standing != Unasked })
}

func (e *entry) considers(worker string) bool {
	return slices.ContainsFunc(e.Options, func(o Option) bool { return o.Worker == worker })
}

func sameBid(a, b *entry) bool {
	return a == b || a != nil && b != nil && a.class == b.class && a.InLine == b.InLine && a.EarmarkTimeout == b.EarmarkTimeout
}

func inQueueOrder(a, b *entry) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), a.since.Compare(b.since), cmp.Compare(a.arrival, b.arrival))
}

// Outdate notes that these jobs may have gained a worker. Until each has bid again, no
// job behind it is given room, or the first to hear of that worker would take it.
// It sorts keys into the order in which they had best decide.
func (l *Ledger) Outdate(keys []types.NamespacedName, now time.Time) {
	inLine := func(key types.NamespacedName) bool { return l.entries[key] != nil && l.entries[key].InLine }
	for _, key := range keys {
		if inLine(key) {
			l.outdate(l.entries[key], now)
		}
	}
	slices.SortStableFunc(keys, func(a, b types.NamespacedName) int {
		if inLine(a) && inLine(b) {
			return inQueueOrder(l.entries[a], l.entries[b])
		}
		return trueFirst(inLine(a), inLine(b))
	})
}

func (l *Ledger) outdate(e *entry, now time.Time) {
	// A job that cannot decide holds the line up once, however often it is told.
	if !e.class.outdated {
		e.class.outdated, e.outdatedUntil, l.stale = true, now.Add(rebidTime), true
	}
}

// write adds e, which keeps the place of old if there is one.
func (l *Ledger) write(e, old *entry) {
	l.turns++
	if e.arrival = l.turns; old != nil {
		e.arrival = old.arrival
	}
	put(&l.entries, e.key, e)
	l.countQueued(e, +1)
	if line := l.lines[e.onHub.queue]; e.InLine {
		at, _ := slices.BinarySearchFunc(line, e, inQueueOrder)
		put(&l.lines, e.onHub.queue, slices.Insert(line, at, e))
	}
}

func (l *Ledger) strike(e *entry) {
	delete(l.entries, e.key)
	l.count(e, false)
	l.countQueued(e, -1)
	if line := l.lines[e.onHub.queue]; e.InLine {
		at, _ := slices.BinarySearchFunc(line, e, inQueueOrder)
		if l.lines[e.onHub.queue] = slices.Delete(line, at, at+1); len(line) == 1 {
			delete(l.lines, e.onHub.queue)
		}
	}
}

func (l *Ledger) countQueued(e *entry, change int) {
	for _, option := range e.Options {
		if book := l.books[option.Worker]; book != nil && option.Standing == Declined {
			count := book.queued[e.demand.shape] + change
			store(&book.queued, e.demand.shape, count, count <= 0)
		}
	}
}

// betweenQueues orders the next jobs of two hub queues by the hub's own rules, counting
// only what each queue has on workers: those within their quota go first, and then
// those with the lower fair share, or else the more urgent. fleet is all the workers' quota.
func (l *Ledger) betweenQueues(a, b *entry, fleet func() quota.Requests) int {
	x, y := l.hub.Queue(a.onHub.queue), l.hub.Queue(b.onHub.queue)
	if order := trueFirst(x.Depth(a.onHub.usage) == 0, y.Depth(b.onHub.usage) == 0); order != 0 || !l.fairSharing && (!x.Root().Fair || !y.Root().Fair) {
		return cmp.Or(order, inQueueOrder(a, b))
	}
	x, y = sides(x, y)
	// Where the hub's quota exceeds the fleet nobody borrows, and weights must count all the same.
	return cmp.Or(cmp.Compare(x.Share(), y.Share()), cmp.Compare(x.Load(fleet()), y.Load(fleet())), inQueueOrder(a, b))
}

// sides returns the ancestors of two queues that are siblings, or else their roots.
func sides(a, b *quota.Node) (*quota.Node, *quota.Node) {
	for x := a; x.Parent != nil; x = x.Parent {
		for y := b; y.Parent != nil; y = y.Parent {
			if x.Parent == y.Parent {
				return x, y
			}
		}
	}
	return a.Root(), b.Root()
}
