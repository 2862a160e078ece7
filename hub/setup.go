// Package hub runs what only a hub does: it sends the jobs that its own queues
// admit to worker clusters, and brings their results back.
//
// Start at [Setup], and then at internal/race, which makes every decision.
package hub

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/armada"
	"github.com/regatta-fleet/regatta/hub/internal/autoquota"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/dispatch"
	"github.com/regatta-fleet/regatta/hub/internal/doctor"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/history"
	"github.com/regatta-fleet/regatta/hub/internal/renewal"
	"github.com/regatta-fleet/regatta/hub/internal/routes"
	"github.com/regatta-fleet/regatta/hub/internal/tenants"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/worker"
)

// Options is what [Setup] needs besides a manager.
type Options struct {
	// Config has its defaults filled in.
	Config *config.Configuration
	// Jobs has the hub's jobs. [Setup] fills its registry of kinds.
	Jobs *jobstore.Store
	// Views gets the hub's routes.
	Views *aggregated.Server
}

// Setup adds a hub's controllers and webhooks to mgr, a worker's among them.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	var (
		dispatcher *dispatch.Dispatcher
		registrar  *clusters.Reconciler
		quotas     *autoquota.Reconciler
		err        error
	)
	budgets := tenancy.New(mgr.GetCache(), opts.Config.Regatta.Tenancy)
	// The fleet calls back only once mgr runs, and by then all of them exist.
	workers := fleet.New(fleet.Options{
		Origin: opts.Config.MultiKueue.Origin, Kinds: opts.Jobs.Kinds(), Scheme: mgr.GetScheme(), Mapper: tenants.Mapper(mgr.GetRESTMapper()),
		Opening: func(name string) fleet.Handler { return quotas.Watching(dispatcher.Opening(name)) },
		Changed: func(name string) {
			registrar.Changed(name)
			dispatcher.Reconsider(ctx)
			quotas.Reconsider()
		},
	})
	past, err := history.Setup(mgr, opts.Config)
	if err != nil {
		return err
	}
	if dispatcher, err = dispatch.Setup(ctx, mgr, opts.Config, opts.Jobs, budgets, workers); err != nil {
		return err
	}
	dispatcher.BeforeRemoval = past.KeepTail
	if registrar, err = clusters.Setup(mgr, opts.Config, workers, dispatcher); err != nil {
		return err
	}
	if quotas, err = autoquota.Setup(mgr, workers); err != nil {
		return err
	}
	shown := &routes.Hub{Cache: mgr.GetCache(), Dispatcher: dispatcher, Fleet: workers, History: past}
	if shown.Armada, err = armada.NewAuthorizer(mgr, opts.Config.Regatta.Tenancy.Armada); err != nil {
		return err
	}
	if shown.Doctor, err = doctor.New(mgr, opts.Jobs.Kinds(), workers); err != nil {
		return err
	}
	routes.Setup(opts.Views, shown)
	shown.Queues, err = worker.Setup(ctx, mgr, worker.Options{
		Config: opts.Config, Jobs: opts.Jobs, Views: opts.Views,
		Federation: dispatcher, MayWatch: shown.RequireWatch, Tenancy: opts.Config.Regatta.Tenancy,
	})
	return errors.Join(
		err,
		mgr.Add(workers),
		checks.Setup(mgr),
		armada.Setup(mgr, opts.Config.Regatta.Tenancy.Armada, opts.Jobs),
		renewal.Setup(mgr, opts.Config.Namespace),
		tenants.Setup(mgr, opts.Config, budgets, workers),
	)
}
