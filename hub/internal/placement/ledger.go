package placement

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Ledger is the hub's one account of the fleet's room and health, and of the order in
// which jobs wait for it. It is not safe for concurrent use. The zero value is empty.
type Ledger struct {
	books   map[string]*Book
	entries map[types.NamespacedName]*entry
	// copies has, for each job, the books that hold or await a copy of it.
	copies map[types.NamespacedName][]*Book

	// demands has the latest few, so that a backlog of like jobs keeps one.
	demands []*Demand

	// lines has the waiting jobs of each hub ClusterQueue, in order.
	lines map[string][]*entry

	// hub has the hub's own queues, each using only what it has on workers.
	hub         *quota.Forest
	fairSharing bool

	claims []*earmark

	// Slices has what each slice takes of its bounds on the workers.
	Slices budget.Places

	// shares and earmarks are the outcome of the last allotment.
	shares   map[types.NamespacedName]Share
	earmarks []*earmark

	// stale says that something has changed since allottedAt, and reshaped names the
	// workers whose queues have.
	stale      bool
	reshaped   map[string]bool
	allottedAt time.Time

	// turns counts events whose order matters.
	turns int
}

// Open starts an empty book for a new connection to worker. A worker that has had
// one before has to show that it is well.
func (l *Ledger) Open(worker string) *Book {
	book := &Book{ledger: l, name: worker}
	if old := l.books[worker]; old != nil {
		book.sick, book.honoursGates, book.queued = true, old.honoursGates, old.queued
		if book.before = old.queues; len(old.clusterQueues) == 0 {
			book.before = old.before
		}
	}
	l.Close(worker)
	put(&l.books, worker, book)
	book.reshape()
	return book
}

// Close forgets a worker that is no longer registered.
func (l *Ledger) Close(worker string) {
	book := l.books[worker]
	delete(l.books, worker)
	if l.stale = true; book == nil {
		return
	}
	for key := range book.held {
		book.index(key)
	}
	for key := range book.awaited {
		book.index(key)
	}
}

// Book returns worker's book, or nil if it was never connected.
func (l *Ledger) Book(worker string) *Book { return l.books[worker] }

// Books yields every worker's book.
func (l *Ledger) Books() iter.Seq2[string, *Book] { return maps.All(l.books) }

// SetHub takes in the hub's own queues, by whose rules they share the fleet's room.
func (l *Ledger) SetHub(clusterQueues []*kueue.ClusterQueue, cohorts []*kueue.Cohort, fairSharing bool) {
	l.hubForest().Configure(clusterQueues, cohorts)
	l.fairSharing, l.stale = fairSharing, true
}

func (l *Ledger) hubForest() *quota.Forest {
	if l.hub == nil {
		l.hub = quota.NewForest(nil, nil)
	}
	return l.hub
}

// Survey returns how worker looks to the job of that name. Without a demand it leaves out the room.
func (l *Ledger) Survey(worker string, key types.NamespacedName, d *Demand, now time.Time) Prospect {
	book := l.books[worker]
	if book == nil {
		return Prospect{Patience: leastPatience}
	}
	prospect := Prospect{Reserved: book.holds(key), Sick: book.sick, AnsweredAt: book.answeredAt, Patience: book.patience()}
	if d == nil {
		return prospect
	}
	book.refresh(now)
	f := book.fit(d)
	if f.room == Full && book.backs(key) {
		// The room that it lacks is that of its own copy.
		f.room = Fits
	}
	prospect.Room, prospect.Lack, prospect.Unprepared, prospect.Provisions = f.room, f.lack, f.unprepared, f.provisions
	prospect.Preempts = f.room == Full && mayPreempt(f.cq)
	prospect.Unruly = prospect.Preempts && !book.honoursGates
	return prospect
}

// Bid is what a job asks of the ledger, and what it has done with its share so far.
type Bid struct {
	// Options are the workers that may have a copy now.
	Options []Option

	// InLine says that the job waits for a share. Wide says that it then wants all its
	// options, and not the best alone.
	InLine, Wide bool

	EarmarkTimeout time.Duration

	// Winner is the worker that the job is placed on, if any.
	Winner string
}

// Option is a worker that is open to a job.
type Option struct {
	Worker string
	Tier   int

	// Pack says that the fullest worker of the tier is the best, and Last that the job ran here before.
	Pack, Last bool

	// These are the [Candidate]'s.
	Standing        Standing
	Unable, Cramped bool
}

// appendTo adds to key what tells o from any other option.
func (o Option) appendTo(key []byte) []byte {
	var flags byte
	for i, set := range [...]bool{o.Pack, o.Last, o.Unable, o.Cramped} {
		if set {
			flags |= 1 << i
		}
	}
	key = binary.AppendVarint(append(key, 0, flags, byte(o.Standing)), int64(o.Tier))
	return append(key, o.Worker...)
}

// Job is all that the ledger is told about one of the hub's Workloads.
type Job struct {
	Bid

	// Workload is nil if there is none.
	Workload *kueue.Workload

	// Demand is nil unless the job looks for a worker. Lacks then has the [Prospect.Lack]
	// of each worker that has one, so that the job can be woken when that changes.
	Demand *Demand
	Lacks  map[string]string
}

// Enter replaces what the ledger knows about the job of that name.
func (l *Ledger) Enter(key types.NamespacedName, job Job, now time.Time) {
	old, e := l.entries[key], l.newEntry(key, job)
	if old != nil {
		l.strike(old)
	}
	if e != nil {
		l.write(e, old)
	}
	l.stale = l.stale || !sameBid(old, e)
	if winner := l.books[job.Winner]; winner != nil && old != nil && old.demand != nil {
		delete(winner.misfits, old.demand.shape)
	}

	// In the bid's order, since it decides whose turn is next.
	asked := []string{job.Winner}
	for _, option := range job.Options {
		if option.Standing == Unasked {
			continue
		}
		asked = append(asked, option.Worker)
		if book := l.books[option.Worker]; book != nil && option.Standing.unanswered() && book.sight != Offline && !book.holds(key) {
			book.await(key, job.Demand, option.Standing == Dawdling, now)
		}
	}
	for _, book := range slices.Clone(l.copies[key]) {
		// The answer of one that was asked is on its way to [Book.SetCopy].
		if !slices.Contains(asked, book.name) {
			book.settle(key, now)
		}
	}
	l.recount(key)
}

func (l *Ledger) newEntry(key types.NamespacedName, job Job) *entry {
	wl := job.Workload
	holdsQuota := wl != nil && workload.HoldsQuota(wl)
	if wl == nil || job.Demand == nil && (!holdsQuota || job.Winner == "") {
		return nil
	}
	e := &entry{key: key, Bid: job.Bid, demand: job.Demand, lacks: job.Lacks, priority: workload.Priority(wl), since: workload.QueueTime(wl, false)}
	if holdsQuota {
		e.onHub = chargeOf(wl)
	}
	if e.InLine {
		e.classify()
	}
	return e
}

// recount has the hub's forest show whether the job of that name has room on a worker.
func (l *Ledger) recount(key types.NamespacedName) {
	e := l.entries[key]
	if e == nil {
		return
	}
	l.count(e, slices.ContainsFunc(l.copies[key], func(book *Book) bool { return book.expects(key) }))
}

func (l *Ledger) count(e *entry, placed bool) {
	switch node := l.hubForest().Queue(e.onHub.queue); {
	case placed && !e.counted:
		node.Add(e.onHub.usage)
	case !placed && e.counted:
		node.Remove(e.onHub.usage)
	}
	e.counted = placed
}
