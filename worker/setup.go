// Package worker runs the queues of one cluster. Every cluster has them: a hub is
// a worker with a [Federation].
//
// Start at [Setup], which lists the parts.
package worker

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/worker/internal/engine"
	"github.com/regatta-fleet/regatta/worker/internal/jobcontroller"
	"github.com/regatta-fleet/regatta/worker/internal/jobkinds"
	"github.com/regatta-fleet/regatta/worker/internal/jobwebhook"
	"github.com/regatta-fleet/regatta/worker/internal/lifecycle"
	"github.com/regatta-fleet/regatta/worker/internal/provisioning"
	"github.com/regatta-fleet/regatta/worker/internal/queues"
	"github.com/regatta-fleet/regatta/worker/internal/ungater"
	"github.com/regatta-fleet/regatta/worker/internal/visibility"
	"github.com/regatta-fleet/regatta/worker/internal/webhooks"
)

// Options is what [Setup] needs besides a manager.
type Options struct {
	// Config has its defaults filled in.
	Config *config.Configuration
	// Jobs has the cluster's jobs. [Setup] fills its registry of kinds.
	Jobs *jobstore.Store
	// Views gets the visibility API.
	Views *aggregated.Server
	// Federation is nil, except on a hub. So is MayWatch, which returns an error unless
	// a view's caller may see the jobs of a ClusterQueue.
	Federation Federation
	MayWatch   func(ctx context.Context, r *aggregated.Request, clusterQueue string) error
	// Tenancy is the zero value, except on a hub.
	Tenancy config.Tenancy
}

// Federation is a hub's say in admission.
type Federation = engine.Federation

// Queues answers questions about the cluster's queues, on the leader.
type Queues interface {
	// Standing says why and where a Workload waits for quota.
	Standing(ctx context.Context, workload types.NamespacedName) (admit.Standing, error)
}

// Setup adds a cluster's controllers, webhooks and views to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) (Queues, error) {
	var admission *engine.Engine
	kinds, isHub := opts.Jobs.Kinds(), opts.Federation != nil
	for _, setup := range []func() error{
		func() error { return jobkinds.Setup(ctx, mgr, opts.Config, opts.Jobs, isHub) },
		func() error { return index.Register(ctx, mgr.GetFieldIndexer()) },
		func() error { return metrics.Register(opts.Config) },
		func() error { return webhooks.Setup(mgr, opts.Config, kinds) },
		func() (err error) {
			admission, err = engine.New(ctx, mgr, opts.Config, kinds, tenancy.New(mgr.GetCache(), opts.Tenancy), opts.Federation)
			return err
		},
		func() error { return queues.Setup(mgr, admission) },
		func() error { return lifecycle.Setup(mgr, opts.Config, opts.Jobs) },
		func() error { return provisioning.Setup(ctx, mgr, opts.Config, kinds) },
		func() error { return jobcontroller.Setup(mgr, opts.Config, opts.Jobs, opts.Tenancy.MCAD.Enabled) },
		func() error { return ungater.Setup(mgr) },
		func() error { return jobwebhook.Setup(mgr, opts.Config, opts.Jobs, isHub) },
	} {
		if err := setup(); err != nil {
			return nil, err
		}
	}
	visibility.Setup(opts.Views, mgr.GetCache(), admission, opts.MayWatch)
	return admission, nil
}
