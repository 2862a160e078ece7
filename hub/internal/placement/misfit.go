package placement

import (
	"maps"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

const (
	// misfitRetry is how often a job tries a worker again on which its copy may not wait.
	misfitRetry = time.Minute

	// misfitMemory is for how many earmark timeouts a misfit is remembered.
	misfitMemory = 6
)

// misfit is a worker's word that jobs of one shape lack something other than quota there,
// such as a free rack. The hub cannot see racks, and so cannot tell one that is busy from
// one that is too small. It keeps smaller jobs back for one earmark timeout to find out.
// The zero value is none.
type misfit struct {
	// trialEnds is zero until an earmark has come to the worker.
	trialEnds time.Time

	retryAt, forgetAt time.Time
}

func (m misfit) known() bool { return !m.forgetAt.IsZero() }

// futile reports whether keeping other jobs back has been found not to help.
func (m misfit) futile(now time.Time) bool { return !m.trialEnds.IsZero() && !now.Before(m.trialEnds) }

// misfitOf takes in what e's copy shows of the worker, and returns all that is known.
func (b *Book) misfitOf(e *entry, o Option, now time.Time) misfit {
	m := b.misfits[e.demand.shape]
	if !o.Cramped && !o.Unable {
		return m
	}
	if !m.known() {
		m.forgetAt = now.Add(misfitMemory * e.EarmarkTimeout)
	}
	if m.retryAt = now.Add(misfitRetry); o.Unable || b.idle() {
		m.trialEnds = now
	}
	put(&b.misfits, e.demand.shape, m)
	return m
}

// beginTrial notes that e has its earmark here.
func (b *Book) beginTrial(e *entry, now time.Time) {
	if m := b.misfits[e.demand.shape]; m.known() && m.trialEnds.IsZero() {
		m.trialEnds, m.forgetAt = now.Add(e.EarmarkTimeout), now.Add(misfitMemory*e.EarmarkTimeout)
		b.misfits[e.demand.shape] = m
	}
}

func (b *Book) forgetMisfits(now time.Time) {
	maps.DeleteFunc(b.misfits, func(_ shape, m misfit) bool { return !now.Before(m.forgetAt) })
}

// idle reports whether the worker's queues have had nothing in them for long enough to have noticed.
func (b *Book) idle() bool {
	for _, a := range b.accounts {
		if len(a.applied) > 0 || !a.steady() {
			return false
		}
	}
	return true
}

// obstructs reports whether a copy that waited at c would hold up the worker's queue, outside a trial.
func (c *chance) obstructs(now time.Time) bool {
	return c.misfit.known() && !now.Before(c.misfit.trialEnds) && c.cq != nil && c.cq.Spec.QueueingStrategy == kueue.StrictFIFO
}
