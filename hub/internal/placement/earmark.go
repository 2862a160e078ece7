package placement

import (
	"cmp"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/quota"
)

// newsworthy is how long an earmark stands before its job says so, which costs a write.
const newsworthy = 10 * time.Second

// earmark is quota on one worker that is kept, as it comes free, for a job that fits nowhere.
type earmark struct {
	key      types.NamespacedName
	demand   *Demand
	priority int32
	options  []Option

	worker string
	charge charge

	// seniority is 0 until no job ahead in the order between queues waits for that worker.
	// From then on the earmark holds whatever that order says, which a gang needs: its
	// queue's other jobs would otherwise cost it its turn again and again.
	seniority int

	// nearest is the most of its room that has been free at once, as of gainedAt.
	nearest          float64
	laidAt, gainedAt time.Time

	// abandoned names the workers on which it gained nothing for too long.
	abandoned []string
}

// earmark sets quota aside for e, the first job of its queue that has no room, and
// reports whether there is a worker on which that could help.
func (a *allotment) earmark(e *entry, chances []*chance, share *Share) bool {
	full := slices.DeleteFunc(slices.Clone(chances), func(c *chance) bool { return !c.crowded(a.now) })
	if len(full) == 0 {
		return false
	}
	mark := &earmark{laidAt: a.now}
	if standing := a.earmarkOf(e.key); standing != nil {
		*mark = *standing
	}
	mark.key, mark.demand, mark.priority, mark.options = e.key, e.demand, e.priority, e.Options

	at := slices.IndexFunc(full, func(c *chance) bool { return c.Worker == mark.worker })
	untried := func(c *chance) bool { return !c.misfit.known() && !slices.Contains(mark.abandoned, c.Worker) }
	switch {
	case at >= 0 && full[at].misfit.known() && slices.ContainsFunc(full, untried):
		at = a.move(mark, full)
	case at >= 0 && full[at].nearness > mark.nearest:
		mark.nearest, mark.gainedAt = full[at].nearness, a.now
	case at >= 0 && a.now.Sub(mark.gainedAt) < e.EarmarkTimeout:
	default:
		at = a.move(mark, full)
	}
	mark.charge = full[at].charge
	full[at].book.beginTrial(e, a.now)

	rivals := func(ahead *earmark) bool {
		return slices.ContainsFunc(ahead.options, func(o Option) bool { return o.Worker == mark.worker }) && ahead.sharesWith(mark)
	}
	if mark.seniority == 0 && !slices.ContainsFunc(a.laid, rivals) {
		a.turns++
		mark.seniority = a.turns
	}
	a.laid = append(a.laid, mark)
	if a.now.Sub(mark.laidAt) >= newsworthy {
		share.Earmark = mark.worker
	}
	return true
}

// crowded reports whether other jobs may be what keeps the job off the worker. Quota that
// is kept free lets a rack empty too, since a worker packs small jobs tightly.
func (c *chance) crowded(now time.Time) bool {
	return (c.room == Full || c.room == Fits && c.misfit.known()) && !c.misfit.futile(now)
}

// sharesWith reports whether m's job may want the quota that other's does.
func (m *earmark) sharesWith(other *earmark) bool {
	return slices.ContainsFunc(m.charge.usage, func(c quota.Charge) bool { return other.charge.usage.Of(c.Pair) > 0 })
}

// move puts mark on the nearest worker that it has not given up on, and returns its index.
func (a *allotment) move(mark *earmark, full []*chance) int {
	if mark.worker != "" {
		mark.abandoned = append(slices.Clone(mark.abandoned), mark.worker)
	}
	abandoned := func(c *chance) bool { return slices.Contains(mark.abandoned, c.Worker) }
	if !slices.ContainsFunc(full, func(c *chance) bool { return !abandoned(c) }) {
		mark.abandoned = []string{mark.worker}
	}
	taken := func(c *chance) bool {
		return slices.ContainsFunc(a.laid, func(other *earmark) bool { return other.worker == c.Worker })
	}
	best := slices.MinFunc(full, func(x, y *chance) int {
		return cmp.Or(
			trueFirst(!abandoned(x), !abandoned(y)),
			trueFirst(!x.misfit.known(), !y.misfit.known()),
			cmp.Compare(y.nearness, x.nearness), trueFirst(!taken(x), !taken(y)),
		)
	})
	mark.worker, mark.nearest, mark.gainedAt = best.Worker, best.nearness, a.now
	return slices.IndexFunc(full, func(c *chance) bool { return c.Worker == best.Worker })
}

func (l *Ledger) earmarkOf(key types.NamespacedName) *earmark {
	if i := slices.IndexFunc(l.earmarks, func(m *earmark) bool { return m.key == key }); i >= 0 {
		return l.earmarks[i]
	}
	return nil
}

// fitBehindEarmarks tries e on a worker, less the room that is kept there for others.
func (a *allotment) fitBehindEarmarks(e *entry, book *Book) (f fit, withheld bool) {
	var marks []*earmark
	if book.sight == Clear {
		marks = a.binding(e, book.name)
	}
	for _, mark := range marks {
		kept := charge{mark.charge.queue, freePart(book.forest.Queue(mark.charge.queue), mark.charge.usage)}
		book.add(kept)
		defer book.remove(kept)
	}
	f = book.fit(e.demand)
	return f, f.room == Full && slices.ContainsFunc(marks, func(mark *earmark) bool { return book.competes(mark.charge, f.charge) })
}

// binding returns the claims and earmarks on worker that e must keep off. No two jobs
// ever keep each other off.
func (a *allotment) binding(e *entry, worker string) (marks []*earmark) {
	if a.claimOf(e.key) != "" {
		return nil
	}
	for _, claim := range a.claims {
		if claim.worker == worker {
			marks = append(marks, claim)
		}
	}
	seniority := math.MaxInt
	if own := a.earmarkOf(e.key); own != nil && own.seniority > 0 {
		seniority = own.seniority
	}
	consider := func(mark *earmark, ahead bool) {
		// Once e has a senior earmark of its own, being ahead in this pass counts no more.
		precedes := ahead && seniority == math.MaxInt
		senior := mark.seniority > 0 && (mark.priority > e.priority || mark.priority == e.priority && mark.seniority < seniority)
		if mark.worker == worker && mark.key != e.key && (precedes || senior) && e.demand.smallerThan(mark.demand) {
			marks = append(marks, mark)
		}
	}
	for _, mark := range a.laid {
		consider(mark, true)
	}
	for _, mark := range a.earmarks {
		// Its job has yet to have its turn in this pass.
		if owner := a.entries[mark.key]; owner != nil && owner.InLine && !a.served[mark.key] && owner.onHub.queue != e.onHub.queue {
			consider(mark, false)
		}
	}
	return marks
}
