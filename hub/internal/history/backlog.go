package history

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/history/store"
)

// backlog holds what has yet to be stored, oldest first, with one change for each job. It never blocks.
type backlog struct {
	// limit bounds the bytes that it holds, by the estimate of sizeOf.
	limit int

	mu      sync.Mutex
	order   []types.UID
	waiting map[types.UID]*waiter
	size    int
}

type waiter struct {
	store.Change
	since time.Time
	// revision tells whether it has grown since it was handed out.
	revision int
}

// add reports whether there was room. Logs get only half of it, so that they crowd out no outcome.
func (b *backlog) add(change store.Change, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	limit, w := b.limit, b.waiting[change.UID]
	if len(change.Tails) > 0 {
		limit /= 2
	}
	held, next := 0, &waiter{Change: change, since: now}
	if w != nil {
		held, next = sizeOf(w.Change), &waiter{Change: merge(w.Change, change), since: w.since, revision: w.revision + 1}
	}
	growth := sizeOf(next.Change) - held
	if growth > 0 && b.size+growth > limit {
		return false
	}
	if w == nil {
		b.order = append(b.order, change.UID)
	}
	if b.waiting == nil {
		b.waiting = map[types.UID]*waiter{}
	}
	b.waiting[change.UID], b.size = next, b.size+growth
	return true
}

// oldest returns up to n changes. They stay until stored is called, so a failed write loses nothing.
func (b *backlog) oldest(n int) (changes []store.Change, stored func(now time.Time)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var taken []*waiter
	for _, uid := range b.order[:min(n, len(b.order))] {
		taken, changes = append(taken, b.waiting[uid]), append(changes, b.waiting[uid].Change)
	}
	return changes, func(now time.Time) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.order = b.order[len(taken):]
		for _, w := range taken {
			current := b.waiting[w.UID]
			if current.revision != w.revision {
				// What was stored goes again with what is new, which does no harm.
				current.since, b.order = now, append(b.order, w.UID)
				continue
			}
			delete(b.waiting, w.UID)
			b.size -= sizeOf(w.Change)
		}
	}
}

// describes reports whether word of that job's state is waiting, and not only a log or an act.
func (b *backlog) describes(uid types.UID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waiting[uid] != nil && b.waiting[uid].Job != nil
}

// depth returns how many changes wait, and since when.
func (b *backlog) depth() (int, time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.order) == 0 {
		return 0, time.Time{}
	}
	return len(b.order), b.waiting[b.order[0]].since
}

// merge returns a change that has the effect of first and then second. It alters neither.
func merge(first, second store.Change) store.Change {
	merged := store.Change{UID: first.UID, Job: first.Job, Runs: slices.Clone(first.Runs), Entries: slices.Clone(first.Entries)}
	if second.Job != nil {
		job := *second.Job
		if earlier := first.Job; earlier != nil && earlier.Queue == job.Queue && job.Guard == "" {
			job.Guard = earlier.Guard
		}
		merged.Job = &job
	}
	for _, run := range second.Runs {
		if n := len(merged.Runs); n == 0 || merged.Runs[n-1].Number != run.Number || merged.Runs[n-1].Ended.IsZero() != run.Ended.IsZero() {
			merged.Runs = append(merged.Runs, run)
		}
	}
	merged.Tails = slices.Concat(first.Tails, second.Tails)
	for _, entry := range second.Entries {
		switch i := slices.IndexFunc(merged.Entries, func(e store.Entry) bool { return e.ID == entry.ID }); {
		case i < 0:
			merged.Entries = append(merged.Entries, entry)
		case entry.Asked.After(merged.Entries[i].Asked):
			merged.Entries[i].User, merged.Entries[i].Asked = entry.User, entry.Asked
		}
	}
	return merged
}

// sizeOf estimates the bytes that a change holds on to.
func sizeOf(change store.Change) int {
	const perJob, perRun, perEntry = 2048, 1024, 320
	size := perEntry
	if change.Job != nil {
		size += perJob + len(change.Job.Message)
	}
	for _, run := range change.Runs {
		size += perRun + len(run.Message)
	}
	for _, tail := range change.Tails {
		size += perEntry + len(tail.Log)
	}
	for _, entry := range change.Entries {
		size += perEntry + len(entry.Message)
	}
	return size
}
