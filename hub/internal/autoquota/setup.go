package autoquota

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/internal/reads"
)

type requests = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Setup adds the controller to mgr.
func Setup(mgr manager.Manager, workers *fleet.Fleet) (*Reconciler, error) {
	r := &Reconciler{
		client: mgr.GetClient(), fleet: workers,
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()),
	}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	everyQueue := reads.Every(r.client, &kueue.ClusterQueueList{})
	return r, builder.ControllerManagedBy(mgr).Named("automated-quota").
		// Changes of status count too: they are what a write of ours loses a conflict to.
		For(&kueue.ClusterQueue{}).
		Watches(&kueue.LocalQueue{}, handler.EnqueueRequestsFromMapFunc(clusterQueueOf), specChanged).
		Watches(&kueue.AdmissionCheck{}, everyQueue, specChanged).
		Watches(&kueue.MultiKueueConfig{}, everyQueue, specChanged).
		Watches(&regatta.DispatchPolicy{}, everyQueue, specChanged).
		Watches(&kueue.MultiKueueCluster{}, handler.Funcs{
			CreateFunc: func(context.Context, event.CreateEvent, requests) { r.Reconsider() },
			UpdateFunc: func(context.Context, event.UpdateEvent, requests) { r.Reconsider() },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ requests) {
				r.lastRead.Delete(e.Object.GetUID())
				r.Reconsider()
			},
		}).
		WithOptions(controller.Options{NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) requests { return r.queue }}).
		Complete(r)
}

// Reconsider has each queue that follows its workers looked at again.
func (r *Reconciler) Reconsider() {
	for request := range r.following.Range {
		r.queue.Add(request.(reconcile.Request))
	}
}

// Watching returns a handler for one new connection. It passes everything on to
// next, and reacts to the worker's queues, though not to their ever-changing status.
func (r *Reconciler) Watching(next fleet.Handler) fleet.Handler {
	var generations sync.Map
	return func(object client.Object, deleted bool) {
		next(object, deleted)
		switch object.(type) {
		case *kueue.ClusterQueue, *kueue.LocalQueue:
			if deleted {
				generations.Delete(object.GetUID())
			} else if last, _ := generations.Swap(object.GetUID(), object.GetGeneration()); last == object.GetGeneration() {
				return
			}
			r.Reconsider()
		}
	}
}

func clusterQueueOf(_ context.Context, lq client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Name: string(lq.(*kueue.LocalQueue).Spec.ClusterQueue)}}}
}
