package dispatch

import (
	"context"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/race"
)

// Explain says how wl fares with each worker. It changes nothing.
func (d *Dispatcher) Explain(ctx context.Context, wl *kueue.Workload) (race.Account, error) {
	d.lineUp(context.WithoutCancel(ctx))
	seen, err := d.observeAround(ctx, wl)
	if err != nil {
		return race.Account{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.complete(seen)
	return race.Explain(&d.ledger, seen.key, &seen.World), nil
}

// Hub returns the identity by which this hub knows its copies.
func (d *Dispatcher) Hub() race.Hub { return d.hub }
