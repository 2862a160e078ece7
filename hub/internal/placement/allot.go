package placement

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/quota"
)

const (
	// queuedCopies is how many jobs of one hub queue may wait in one worker's queues.
	queuedCopies = 10

	// lookahead is how many sorts of job in one hub queue may find nothing before the
	// rest are left for later.
	lookahead = 500

	// allotInterval is how often room is allotted for the sake of estimates and timers.
	allotInterval = time.Second
)

// Share is one job's part of an allotment.
type Share struct {
	// Workers should hold a copy. The best comes first.
	Workers []string

	// Earmark is the worker on which quota has been set aside for it for a while, if any.
	Earmark string
}

func (s Share) rank(worker string) int { return slices.Index(s.Workers, worker) }

// Equal reports whether two shares would have a job do the same.
func (s Share) Equal(other Share) bool {
	return s.Earmark == other.Earmark && len(s.Workers) == len(other.Workers) &&
		!slices.ContainsFunc(s.Workers, func(worker string) bool { return !slices.Contains(other.Workers, worker) })
}

// Share returns what the last allotment gave the job of that name.
func (l *Ledger) Share(key types.NamespacedName) Share { return l.shares[key] }

// NextAllotment returns when to call [Ledger.Allot] even if nothing changes, or zero for never.
func (l *Ledger) NextAllotment() time.Time {
	if len(l.lines) == 0 {
		return time.Time{}
	}
	return l.allottedAt.Add(allotInterval)
}

// Allot shares the fleet's room among the jobs in line, and returns those that have
// cause to decide again. Room becomes a job's own only when it enters a nomination,
// so until then a more urgent job can take it.
func (l *Ledger) Allot(now time.Time) (woken []types.NamespacedName) {
	if !l.stale && now.Before(l.allottedAt.Add(allotInterval)) {
		return nil
	}
	for _, book := range l.books {
		book.refresh(now)
		book.forgetMisfits(now)
	}
	concerned := l.refitted()
	for _, e := range concerned {
		l.outdate(e, now)
	}
	a := allotment{Ledger: l, now: now, shares: map[types.NamespacedName]Share{}}
	a.run()

	for _, shares := range []map[types.NamespacedName]Share{l.shares, a.shares} {
		for key := range shares {
			if e := l.entries[key]; e != nil && e.InLine && !l.shares[key].Equal(a.shares[key]) {
				concerned = append(concerned, e)
			}
		}
	}
	l.shares, l.earmarks, l.stale, l.allottedAt = a.shares, slices.Concat(a.laid, a.fulfilled), false, now
	slices.SortFunc(concerned, inQueueOrder)
	for _, e := range slices.Compact(concerned) {
		woken = append(woken, e.key)
	}
	return woken
}

// refitted returns the jobs for which some worker has become fit, or unfit.
func (l *Ledger) refitted() (concerned []*entry) {
	for worker := range l.reshaped {
		book, lacks := l.books[worker], map[shape]string{}
		for _, e := range l.entries {
			if book == nil || e.demand == nil || e.lacks[worker] == "" && !e.considers(worker) {
				continue
			}
			lack, known := lacks[e.demand.shape]
			if !known {
				lack = book.fit(e.demand).lack
				lacks[e.demand.shape] = lack
			}
			if lack != e.lacks[worker] {
				concerned = append(concerned, e)
			}
		}
	}
	clear(l.reshaped)
	return concerned
}

// allotment is one pass over the lines. What it gives out is taken from the ledger's
// forests as it goes, and put back at the end.
type allotment struct {
	*Ledger
	now    time.Time
	shares map[types.NamespacedName]Share
	undo   []func()

	// halted says that the pass has come to an outdated bid, and gives out nothing more.
	halted bool

	// queued counts the copies that wait on each worker, and probes names the sick
	// workers that have been given one.
	queued map[queueOnWorker]int
	probes map[string]bool
	// scouted has the shapes of which a job ahead has a copy that tries the worker's room.
	scouted map[shapeOnWorker]bool

	// served has the jobs that have had their turn, and laid their earmarks.
	served map[types.NamespacedName]bool
	laid   []*earmark
	// fulfilled are those whose job was given room, and has yet to make it its own.
	fulfilled []*earmark
}

type queueOnWorker struct{ queue, worker string }

type shapeOnWorker struct {
	shape  shape
	worker string
}

// cursor is what is left of one line.
type cursor struct {
	rest []*entry

	// spent has the classes that got nothing. A pass only ever takes, so nor will their later jobs.
	spent     map[class]bool
	earmarked bool
}

func (c *cursor) advance() (more bool) {
	for c.rest = c.rest[1:]; len(c.rest) > 0; c.rest = c.rest[1:] {
		if e := c.rest[0]; !c.spent[e.class] && (len(c.spent) < lookahead || e.nominated()) {
			return true
		}
	}
	return false
}

func (a *allotment) run() {
	fleet := sync.OnceValue(a.fleetQuota)
	inOrder := func(x, y *cursor) int { return a.betweenQueues(x.rest[0], y.rest[0], fleet) }
	var cursors []*cursor
	for _, queue := range slices.Sorted(maps.Keys(a.lines)) {
		cursors = append(cursors, &cursor{rest: a.lines[queue]})
	}
	slices.SortStableFunc(cursors, inOrder)
	a.measureClaims()

	for len(cursors) > 0 {
		c, taken := cursors[0], len(a.undo)
		a.serve(c)
		if cursors = cursors[1:]; c.advance() {
			at, _ := slices.BinarySearchFunc(cursors, c, inOrder)
			cursors = slices.Insert(cursors, at, c)
		}
		if len(a.undo) > taken {
			slices.SortStableFunc(cursors, inOrder)
		}
	}
	for _, undo := range a.undo {
		undo()
	}
}

func (l *Ledger) fleetQuota() quota.Requests {
	fleet := quota.Requests{}
	for _, book := range l.books {
		for name, amount := range book.nominal {
			fleet[name] = fleet[name].Plus(amount)
		}
	}
	return fleet
}
