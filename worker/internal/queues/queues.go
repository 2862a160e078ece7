// Package queues keeps up what administrators see of their queues: the status of
// ClusterQueues, LocalQueues and Cohorts, and the finalizer on whatever is in use.
//
// Start at [Setup]. The figures come from the engine; this package only decides
// when they are worth a write. A change of configuration shows at once. Counters,
// which move with every job, are written once in a while and never at rest.
package queues

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/writes"
	"github.com/regatta-fleet/regatta/worker/internal/engine"
)

// How long changed counters wait for company. A hub steers by those of
// ClusterQueues, and only people read the others.
const (
	clusterQueueDelay = time.Second
	otherDelay        = 2 * time.Second
)

// Setup adds the controllers to mgr.
func Setup(mgr manager.Manager, e *engine.Engine) error {
	clusterQueues, localQueues, cohorts := newTrigger(clusterQueueDelay), newTrigger(otherDelay), newTrigger(otherDelay)
	e.Listen(func(changes engine.Changes) {
		for _, name := range changes.ClusterQueues {
			clusterQueues.pull(types.NamespacedName{Name: name}, changes.Reconfigured)
		}
		for _, key := range changes.LocalQueues {
			localQueues.pull(key, changes.Reconfigured)
		}
		for _, name := range changes.Cohorts {
			cohorts.pull(types.NamespacedName{Name: name}, changes.Reconfigured)
		}
	})

	r := reporter{client: mgr.GetClient(), engine: e}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	triggeredBy := func(t *trigger, kind client.Object) *builder.Builder {
		return builder.ControllerManagedBy(mgr).For(kind, specChanged).WatchesRawSource(t)
	}
	return errors.Join(
		triggeredBy(clusterQueues, &kueue.ClusterQueue{}).Complete(reconciler(r.client, r.clusterQueue)),
		triggeredBy(localQueues, &kueue.LocalQueue{}).
			Watches(&kueue.ClusterQueue{}, handler.EnqueueRequestsFromMapFunc(r.localQueuesOf), specChanged).
			Watches(&kueue.ResourceFlavor{}, handler.EnqueueRequestsFromMapFunc(r.everyLocalQueue), specChanged).
			Watches(&kueue.Topology{}, handler.EnqueueRequestsFromMapFunc(r.everyLocalQueue), specChanged).
			Complete(reconciler(r.client, r.localQueue)),
		triggeredBy(cohorts, &kueue.Cohort{}).Complete(reconciler(r.client, r.cohort)),
		setupInUse(mgr),
	)
}

// reconciler returns one that calls sync with each object that exists.
func reconciler[T client.Object](c client.Client, sync func(context.Context, T) error) reconcile.Reconciler {
	return reconcile.AsReconciler(c, syncFunc[T](sync))
}

type syncFunc[T client.Object] func(context.Context, T) error

func (sync syncFunc[T]) Reconcile(ctx context.Context, obj T) (reconcile.Result, error) {
	return reconcile.Result{}, writes.IgnoreStale(sync(ctx, obj))
}
