package jobstore

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Listener is told of each object that a cache gains, changes or loses. It must not change it.
type Listener func(kind jobs.Kind, object client.Object, gone bool)

// Listen tells listener of all that the caches hold, and of what follows.
func (s *Store) Listen(listener Listener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
	for _, shelf := range s.shelves {
		shelf.tell(listener)
	}
}

// Workloads returns a source of the cached Workloads that a job owns or names, at each
// change to one of its objects. wanted is told whether that object has gone.
func (s *Store) Workloads(cache client.Reader, wanted func(wl *kueue.Workload, gone bool) bool) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		s.Listen(func(kind jobs.Kind, object client.Object, gone bool) {
			names, err := WorkloadNames(ctx, cache, kind, object)
			if err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Cannot find the Workloads of a job")
			}
			for _, name := range names {
				var wl kueue.Workload
				key := client.ObjectKey{Namespace: object.GetNamespace(), Name: name}
				// One that the cache lacks brings an event of its own.
				if cache.Get(ctx, key, &wl, client.UnsafeDisableDeepCopy) == nil && wanted(&wl, gone) {
					queue.Add(reconcile.Request{NamespacedName: key})
				}
			}
		})
		return nil
	})
}

// WorkloadNames returns the Workloads that a job's object owns or names. The name also
// finds one that was created too recently for the cache to have it.
func WorkloadNames(ctx context.Context, cache client.Reader, kind jobs.Kind, object client.Object) ([]string, error) {
	var owned kueue.WorkloadList
	err := cache.List(ctx, &owned, client.InNamespace(object.GetNamespace()),
		client.MatchingFields{index.WorkloadOwner: string(object.GetUID())}, client.UnsafeDisableDeepCopy)
	names := []string{jobs.WantedWorkload(kind, object)}
	for i := range owned.Items {
		if name := owned.Items[i].Name; name != names[0] {
			names = append(names, name)
		}
	}
	return names, err
}

// Rekinded returns a source of the Workloads whose job's kind has just come, changed or gone.
func Rekinded(kinds *jobs.Registry, cache client.Reader) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		kinds.Watch(func(kind schema.GroupKind) {
			go func() {
				workloads, err := WorkloadsOfKind(ctx, cache, kind)
				if err != nil && ctx.Err() == nil {
					log.FromContext(ctx).Error(err, "Cannot find the Workloads of a kind", "kind", kind)
				}
				for _, wl := range workloads {
					queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(wl)})
				}
			}()
		})
		return nil
	})
}

// WorkloadsOfKind returns the cached Workloads that belong to jobs of that kind, or wait for one from a hub.
func WorkloadsOfKind(ctx context.Context, cache client.Reader, kind schema.GroupKind) (found []*kueue.Workload, err error) {
	var all kueue.WorkloadList
	err = cache.List(ctx, &all, client.UnsafeDisableDeepCopy)
	for i := range all.Items {
		if jobs.KindServedBy(&all.Items[i]) == kind {
			found = append(found, &all.Items[i])
		}
	}
	return found, err
}
