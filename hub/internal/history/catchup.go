package history

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

// source is the hub's Workloads, for the replica that leads.
type source struct {
	// list returns them all, unchangeable.
	list func(context.Context) ([]kueue.Workload, error)
	// describe reports false for a job that is too old to keep.
	describe func(context.Context, facts.Sighting) (store.Change, bool)
}

// follow has the recorder bring the database up to date with s, now and after every failure.
func (r *recorder) follow(s source) {
	r.source.Store(&s)
	r.recheck()
}

func (r *recorder) recheck() {
	r.stale.Store(true)
	r.nudge()
}

// catchUp stores what the database has missed. It goes past the backlog, which could not hold every job.
func (r *recorder) catchUp(ctx context.Context) (err error) {
	from := r.source.Load()
	if from == nil || !r.stale.Load() {
		return nil
	}
	r.catchingUp.Store(true)
	defer r.catchingUp.Store(false)
	r.stale.Store(false)
	everything := r.overflowed.Swap(false)
	defer func() {
		if err != nil && everything {
			r.overflowed.Store(true)
		}
	}()

	// In this order, a Workload that is stored and not listed is gone.
	limited, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	stored, err := r.db.Present(limited)
	if err != nil {
		return err
	}
	if r.failure.Load() == &errNotYet {
		// After any other failure, only a write shows that it works again.
		r.note(nil)
	}
	now := time.Now()
	workloads, err := from.list(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(workloads, r.pace) {
		var batch store.Batch
		for i := range page {
			wl := &page[i]
			version := stored[wl.UID]
			if delete(stored, wl.UID); version == wl.ResourceVersion && !everything {
				continue
			}
			if change, wanted := from.describe(ctx, facts.Sighting{Workload: wl, Now: now}); wanted || version != "" {
				batch.Changes = append(batch.Changes, change)
			}
		}
		if err := r.storeBehindBacklog(ctx, batch); err != nil {
			return err
		}
	}
	return r.vanish(ctx, stored)
}

// storeBehindBacklog keeps a long catch-up from holding back what happens meanwhile, which is also the better informed.
func (r *recorder) storeBehindBacklog(ctx context.Context, batch store.Batch) error {
	if len(batch.Changes) == 0 {
		return nil
	}
	if err := r.flush(ctx); err != nil {
		return err
	}
	if err := r.write(ctx, batch); err != nil {
		return err
	}
	r.note(nil)
	return nil
}

// vanish closes the records of Workloads that went while nobody was recording.
func (r *recorder) vanish(ctx context.Context, missing map[types.UID]string) error {
	// A cache drops an object a moment before it tells its handlers.
	if len(missing) == 0 || !sleep(ctx, linger) {
		return ctx.Err()
	}
	var uids []types.UID
	for uid := range missing {
		if !r.backlog.describes(uid) {
			uids = append(uids, uid)
		}
	}
	for page := range slices.Chunk(uids, r.pace) {
		limited, cancel := context.WithTimeout(ctx, writeTimeout)
		lost, err := r.db.Vanish(limited, page, time.Now())
		if cancel(); err != nil {
			return err
		}
		metrics.HistoryDropped(metrics.HistoryUnseen, lost)
	}
	return nil
}
