package dispatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/tenancy"
)

// Setup adds the dispatcher and its sweep to mgr.
func Setup(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store, tenants *tenancy.Reader, workers *fleet.Fleet) (*Dispatcher, error) {
	hub, err := identify(ctx, mgr.GetAPIReader(), cfg)
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{
		client: mgr.GetClient(), cache: mgr.GetCache(), uncached: mgr.GetAPIReader(),
		events: mgr.GetEventRecorder("regatta"),
		kinds:  store.Kinds(), jobs: store, tenants: tenants, fleet: workers, hub: hub, namespace: cfg.Namespace, fairSharing: cfg.FairSharing != nil,
		queue: priorityqueue.New("dispatch", func(options *priorityqueue.Opts[reconcile.Request]) {
			options.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](5*time.Millisecond, 10*time.Second)
		}),
		leadingSince: sync.OnceValue(time.Now),
		memories:     map[types.NamespacedName]*race.Memory{},
		reserving:    map[types.NamespacedName]string{},
	}
	if err := d.watch(mgr, cfg.Regatta.Tenancy.KubeSlice.Enabled); err != nil {
		return nil, err
	}
	if cfg.MultiKueue.GCInterval.Duration <= 0 {
		return d, nil
	}
	return d, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		wait.UntilWithContext(ctx, d.sweep, cfg.MultiKueue.GCInterval.Duration)
		return nil
	}))
}

func identify(ctx context.Context, reader client.Reader, cfg *config.Configuration) (race.Hub, error) {
	var system corev1.Namespace
	if err := reader.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return race.Hub{}, fmt.Errorf("reading the hub's identity: %w", err)
	}
	return race.Hub{
		Origin:          cfg.MultiKueue.Origin,
		ID:              system.UID,
		Dispatcher:      dispatcherNamed(cfg.MultiKueue.DispatcherName),
		StepSize:        int(cfg.MultiKueue.IncrementalDispatcherConfig.StepSize),
		OnWorkerLost:    cfg.Regatta.OnWorkerLost,
		LostTimeout:     cfg.MultiKueue.WorkerLostTimeout.Duration,
		TracksReadiness: cfg.WaitForPodsReady != nil,
	}, nil
}

func dispatcherNamed(name string) placement.Dispatcher {
	switch name {
	case regatta.HedgedDispatcher:
		return placement.Hedged
	case config.AllAtOnceDispatcher:
		return placement.AllAtOnce
	case config.IncrementalDispatcher:
		return placement.Incremental
	}
	return placement.External
}
