package history

import (
	"context"
	"time"

	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

// prune tends the database on its schedule, while this replica leads.
func (h *History) prune(ctx context.Context) error {
	schedule, err := configuration.PruningSchedule(h.config.Pruning)
	if err != nil {
		return err
	}
	// A date that never comes, such as 30 February, has no next time.
	for next := schedule.Next(time.Now()); !next.IsZero() && sleep(ctx, time.Until(next)); next = schedule.Next(time.Now()) {
		// A database that refuses writes may be full, and need this most.
		if !h.recorder.prepared.Load() {
			continue
		}
		if err := h.tend(ctx); err != nil && ctx.Err() == nil {
			h.recorder.log.Info("Pruning the history stopped early, and the next pass goes on with it. If this recurs, raise its timeout", "cause", err.Error())
		}
	}
	return nil
}

func (h *History) tend(ctx context.Context) error {
	pruning := h.config.Pruning
	ctx, cancel := context.WithTimeout(ctx, pruning.Timeout.Duration)
	defer cancel()
	if *pruning.Enabled {
		jobs, err := h.store.Prune(ctx, time.Now().Add(-pruning.MaxAge.Duration), int(pruning.BatchSize))
		if metrics.HistoryPruned(jobs); err != nil {
			return err
		}
	}
	return h.store.Tune(ctx)
}
