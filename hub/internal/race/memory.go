package race

import (
	"cmp"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

const (
	// cacheLag is how long a worker's caches get to show the effect of a call.
	cacheLag = 5 * time.Second

	// Failed calls and repeated looks are spaced out between these two.
	firstPause, longestPause = 250 * time.Millisecond, 10 * time.Second
)

// Reply is how a call ended.
type Reply int

const (
	// Done means that the call had its effect.
	Done Reply = iota
	// Outdated means that the worker or the hub was not as it had been observed.
	Outdated
	// Denied means that the worker will not have this object.
	Denied
	// Faulted means that the worker failed or did not answer. The call may have
	// had its effect, or may yet.
	Faulted
)

func (r Reply) String() string { return [...]string{"done", "outdated", "denied", "faulted"}[r] }

// Result is what became of a [Call].
type Result struct {
	Reply Reply

	// Denial is the worker's own words, if it denied the call.
	Denial string

	// Sighting comes from a [Look], and from a create that found its name taken.
	Sighting *Sighting
}

// Memory holds the recent calls for one Workload name, so that a worker gets one
// at a time and none twice for want of a fresh cache. No safety rule depends on it
// outliving the process. The zero value is ready for use.
type Memory struct {
	dealings map[string]*dealing

	// closed names the workers that the job would have waited for when it gave its quota
	// back, and demand is what it had asked of them.
	closed []string
	demand *placement.Demand
}

// dealing is the last call to one worker.
type dealing struct {
	call     Call
	inFlight bool
	result   Result

	// unread says that no decision has seen result yet.
	unread bool
	// repeats counts the calls in a row that changed nothing.
	repeats int
	// restUntil ends the wait for the caches, or the pause before a retry.
	restUntil time.Time
	// offeredAt is when the worker was last offered a copy, and offeredFull says that it had no room then.
	offeredAt   time.Time
	offeredFull bool
	// firstOfferedAt leaves out the retries of an offer that failed.
	firstOfferedAt time.Time
	// turns counts the copies that it has taken while it had room.
	turns int
	// launchFailsSince is when the job for that copy first failed to be created.
	launchFailsSince time.Time
}

// Began notes that call is under way.
func (m *Memory) Began(call Call, now time.Time) {
	if m.dealings == nil {
		m.dealings = map[string]*dealing{}
	}
	d := m.dealings[call.Worker]
	if d == nil {
		d = &dealing{}
		m.dealings[call.Worker] = d
	}
	if now.Sub(d.restUntil) > longestPause {
		// This is no retry, so an old fault says nothing of it.
		d.result = Result{}
	}
	if retry := d.call.Verb == Offer && d.result.Reply == Faulted; call.Verb == Offer && !retry {
		d.firstOfferedAt = now
	}
	d.call, d.inFlight, d.unread = call, true, false
	if call.Verb == Offer {
		d.offeredAt, d.offeredFull, d.launchFailsSince = now, call.full, time.Time{}
	}
}

// Ended notes what became of a call that had begun.
func (m *Memory) Ended(call Call, result Result, now time.Time) {
	d := m.dealings[call.Worker]
	d.inFlight, d.result, d.unread = false, result, true
	if call.Verb == Launch && result.Reply == Faulted {
		d.launchFailsSince = cmp.Or(d.launchFailsSince, now)
	}
	if call.Verb == Offer && result.Reply == Done && !call.full {
		d.turns++
	}
	if result.Reply == Done && call.Verb != Look {
		d.repeats, d.restUntil = 0, now.Add(cacheLag)
		return
	}
	d.restUntil = now.Add(doubled(firstPause, d.repeats, longestPause))
	d.repeats++
}

// Decided notes that [Decide] has seen the results so far. A sighting serves one
// decision only, since it ages as a cache would not.
func (m *Memory) Decided() {
	for _, d := range m.dealings {
		d.unread = false
	}
}

// Idle reports whether no call is under way or waits to be seen, and no worker is waited for.
func (m *Memory) Idle() bool {
	for _, d := range m.dealings {
		if d.inFlight || d.unread {
			return false
		}
	}
	return m.closed == nil
}

// noDealing is that with a worker that has had no call.
var noDealing dealing

// of returns the last call to worker, for reading only.
func (m *Memory) of(worker string) *dealing { return cmp.Or(m.dealings[worker], &noDealing) }

// resting reports whether it is too early for another call, given what the
// worker's caches show now.
func (d *dealing) resting(cached View, now time.Time) bool {
	if !now.Before(d.restUntil) {
		return false
	}
	before := d.call.cached
	was, is := d.call.subject(before), d.call.subject(cached)
	switch {
	case d.result.Reply == Faulted, d.result.Reply == Denied:
		return true
	case d.call.Verb == Look:
		return sameVersion(before.copyObject(), cached.copyObject()) && sameParts(before.Job, cached.Job)
	case d.call.Verb.Deletes() && d.result.Reply == Done:
		return is != nil && is.GetUID() == d.call.Object.GetUID() && is.GetDeletionTimestamp() == nil
	case d.call.Verb == Launch:
		return sameParts(before.Job, cached.Job)
	}
	return sameVersion(was, is)
}

// subject returns the object of view that c is about.
func (c Call) subject(view View) jobs.Object {
	if _, isCopy := c.Object.(*kueue.Workload); isCopy {
		return view.copyObject()
	}
	return view.jobObject()
}

func (v View) copyObject() jobs.Object {
	if v.Copy == nil {
		return nil
	}
	return v.Copy
}

func (v View) jobObject() jobs.Object {
	if v.Job == nil {
		return nil
	}
	return v.Job.Object()
}

func sameVersion(a, b jobs.Object) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.GetResourceVersion() == b.GetResourceVersion()
}

// doubled returns first, doubled that many times but no longer than limit.
func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return min(first<<min(times, 16), limit)
}
