package placement

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Sight says how much the hub can see of a worker.
type Sight int

const (
	// Offline means that it is not connected.
	Offline Sight = iota
	// Blind means that it is, and may not read the worker's queues.
	Blind
	// Clear means that it sees them all.
	Clear
)

// Book is the ledger's part for one connection to one worker.
type Book struct {
	ledger *Ledger
	name   string
	sight  Sight
	health

	// before is what the last connection saw.
	queues
	before queues

	// forest is nil when queues have changed its shape. nominal is all its quota.
	forest  *quota.Forest
	nominal quota.Requests

	// fits has the latest few, until the queues or the forest's usage change. Most of a
	// large fleet does not change from one job to the next, and jobs come in few shapes.
	fits []shapeFit

	accounts map[string]*account
	// unsettled names the accounts whose usage may differ from the forest's.
	unsettled map[string]bool
	// freshUntil is when time alone may change an estimate. It is zero once an account has changed.
	freshUntil time.Time

	// held has the hub's copies that have reserved quota, and awaited those that are
	// sent, or about to be, and have no answer.
	held    map[types.NamespacedName]heldCopy
	awaited map[types.NamespacedName]*awaitedCopy

	// queued counts the copies that the worker has declined and still has. doubted
	// has each shape that it has declined since its usage last changed.
	queued  map[shape]int
	doubted map[shape]bool
	// misfits lasts until it admits that shape, or its queues change.
	misfits map[shape]misfit

	// turn rises each time that the worker is nominated for any job.
	turn int
}

type heldCopy struct {
	charge
	priority int32
}

type awaitedCopy struct {
	// charge is empty unless the copy was sent to room that the hub saw.
	charge
	shape shape

	// hopeful says that it was not sent just to stand in the worker's queue.
	hopeful bool

	since time.Time
	late  bool
}

// See says how much of the worker the hub can see now.
func (b *Book) See(sight Sight) {
	if b.sight != sight {
		b.sight = sight
		b.reshape()
	}
}

// SetCopy takes in the latest version of one of the hub's copies, or its last.
func (b *Book) SetCopy(remote *kueue.Workload, deleted bool, now time.Time) {
	key := keyOf(remote)
	if !deleted && workload.Condition(remote, kueue.WorkloadQuotaReserved) != nil {
		if sent := b.awaited[key]; sent != nil {
			b.answered(sent.since, now)
			b.settle(key, now)
			if !workload.IsReserved(remote) {
				put(&b.doubted, sent.shape, true)
			}
		}
		if len(remote.Spec.PreemptionGates) > 0 {
			b.honoursGates = workload.Gate(remote, kueue.MultiKueuePreemptionGate) != nil
		}
	}
	if !deleted && workload.HoldsQuota(remote) {
		b.hold(key, heldCopy{chargeOf(remote), workload.Priority(remote)}, now)
	} else {
		b.release(key, now)
	}
	b.ledger.recount(key)
}

// Faulted notes that a write to the worker timed out or met a server error.
func (b *Book) Faulted() { b.sick, b.ledger.stale = true, true }

// Unresponsive reports whether the worker has left a copy unanswered for a good
// while, and answered no other since.
func (b *Book) Unresponsive(now time.Time) bool {
	return !b.mutedAt.IsZero() && now.Sub(b.mutedAt) > mutePatience
}

func (b *Book) holds(key types.NamespacedName) bool {
	_, ok := b.held[key]
	return ok
}

// backs reports whether the copy of that name has quota here, or was sent to take some.
func (b *Book) backs(key types.NamespacedName) bool {
	return b.holds(key) || b.awaited[key] != nil && len(b.awaited[key].usage) > 0
}

// expects reports whether the copy of that name has quota here, or is likely to get some at once.
func (b *Book) expects(key types.NamespacedName) bool {
	return b.holds(key) || b.awaited[key] != nil && b.awaited[key].hopeful
}

// index follows each change to held or awaited. A book that has been replaced counts no more.
func (b *Book) index(key types.NamespacedName) {
	books := slices.DeleteFunc(b.ledger.copies[key], func(other *Book) bool { return other == b })
	if b.ledger.books[b.name] == b && (b.holds(key) || b.awaited[key] != nil) {
		books = append(books, b)
	}
	store(&b.ledger.copies, key, books, len(books) == 0)
}

func (b *Book) hold(key types.NamespacedName, held heldCopy, now time.Time) {
	if old, ok := b.held[key]; !ok || old.queue != held.queue || !slices.Equal(old.usage, held.usage) {
		b.release(key, now)
		b.post(held.charge, +1, now)
		b.shift()
	}
	put(&b.held, key, held)
	b.index(key)
}

func (b *Book) release(key types.NamespacedName, now time.Time) {
	if held, ok := b.held[key]; ok {
		delete(b.held, key)
		b.index(key)
		b.post(held.charge, -1, now)
		b.shift()
	}
}

// await notes that a copy is on its way, and whether its answer is late.
func (b *Book) await(key types.NamespacedName, d *Demand, late bool, now time.Time) {
	sent := b.awaited[key]
	if sent == nil {
		b.refresh(now)
		f := b.fit(d)
		sent = &awaitedCopy{shape: d.shape, since: now, hopeful: mayHaveRoom(f.room) && !b.doubts(key, d, now)}
		if f.room == Fits {
			sent.charge = f.charge
		}
		put(&b.awaited, key, sent)
		b.index(key)
		b.post(sent.charge, +1, now)
		b.ledger.turns++
		b.turn = b.ledger.turns
	}
	if late && !sent.late {
		sent.late = true
		b.dawdled(sent.since)
	}
}

func (b *Book) settle(key types.NamespacedName, now time.Time) {
	if sent := b.awaited[key]; sent != nil {
		delete(b.awaited, key)
		b.index(key)
		b.post(sent.charge, -1, now)
	}
}

func (b *Book) post(c charge, sign int, now time.Time) {
	if b.ledger.stale = true; len(c.usage) > 0 {
		b.account(c.queue).post(c.usage, sign, now)
	}
}

func mayHaveRoom(room Room) bool { return room == Fits || room == Unknown || room == Uncovered }

// doubts reports whether the worker has shown that jobs like d do not get what room it seems to have.
func (b *Book) doubts(key types.NamespacedName, d *Demand, now time.Time) bool {
	m := b.misfits[d.shape]
	// To count on a worker is to give up one's earmark, which an old misfit is not worth either.
	return b.doubted[d.shape] || b.queued[d.shape] > 0 || now.Before(m.retryAt) || m.known() && b.ledger.earmarkOf(key) != nil
}

// awaits reports whether a copy of that shape has yet to be answered.
func (b *Book) awaits(shape shape) bool {
	for _, sent := range b.awaited {
		if sent.shape == shape {
			return true
		}
	}
	return false
}

// probed reports whether the worker has a copy to prove itself with.
func (b *Book) probed() bool {
	for _, sent := range b.awaited {
		if !sent.late {
			return true
		}
	}
	return false
}

// shift notes that the worker's usage has changed.
func (b *Book) shift() {
	b.ledger.stale = true
	clear(b.doubted)
}

// reshape notes that the worker may now be fit for other jobs than before.
func (b *Book) reshape() {
	b.shift()
	clear(b.misfits)
	b.forgetFits()
	put(&b.ledger.reshaped, b.name, true)
}

func keyOf(wl *kueue.Workload) types.NamespacedName {
	return types.NamespacedName{Namespace: wl.Namespace, Name: wl.Name}
}
