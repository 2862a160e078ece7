package dispatch

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// concurrency is more than the writes that may be in flight to the hub, so that
// decisions which write nothing do not wait behind those that do.
const concurrency = 32

func (d *Dispatcher) watch(mgr manager.Manager, hasSlices bool) error {
	everything := on(func(ctx context.Context, _ client.Object) { d.Reconsider(ctx) })
	line := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		d.hubQueuesRead.Store(false)
		return []reconcile.Request{{NamespacedName: wholeLine}}
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := builder.ControllerManagedBy(mgr).Named("dispatch")
	if hasSlices {
		b.Watches(&kubeslice.SliceResourceQuotaConfig{}, everything, specChanged).
			Watches(&corev1.Namespace{}, everything, builder.WithPredicates(changes(sliceLabelOf), predicate.Funcs{CreateFunc: never[event.CreateEvent], DeleteFunc: never[event.DeleteEvent]}))
	}
	return b.
		For(&kueue.Workload{}, builder.WithPredicates(predicate.Or(matches(concernsFleet), changes(concernsFleet)))).
		Watches(&kueue.AdmissionCheck{}, on(d.revisitCheck), specChanged).
		Watches(&kueue.MultiKueueConfig{}, on(d.revisitConfig), specChanged).
		Watches(&regatta.DispatchPolicy{}, on(d.revisitConfig), specChanged).
		Watches(&kueue.MultiKueueCluster{}, everything, builder.WithPredicates(predicate.Or(changes(isLost), changes(isGone)))).
		Watches(&kueue.MultiKueueCluster{}, on(d.revisitWorker), builder.WithPredicates(predicate.Or(changes(maintenanceOf), predicate.LabelChangedPredicate{}))).
		Watches(&kueue.ClusterQueue{}, line, specChanged).
		Watches(&kueue.Cohort{}, line, specChanged).
		Watches(&corev1.Namespace{}, everything, builder.WithPredicates(changes(isPaused), matches(d.isOwnNamespace))).
		WatchesRawSource(d.jobs.Workloads(d.cache, func(wl *kueue.Workload, _ bool) bool { return concernsFleet(wl) && !workload.IsFinished(wl) })).
		WatchesRawSource(jobstore.Rekinded(d.kinds, d.cache)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: concurrency,
			NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return d.queue
			},
		}).
		Complete(d)
}

// on handles each event with a function that asks for its own decisions.
func on(react func(context.Context, client.Object)) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		react(ctx, object)
		return nil
	})
}

// concerned returns the hub's unfinished Workloads that may have to do with a worker.
func (d *Dispatcher) concerned(ctx context.Context, filters ...client.ListOption) []*kueue.Workload {
	return d.workloads(ctx, func(wl *kueue.Workload) bool { return concernsFleet(wl) && !workload.IsFinished(wl) }, filters...)
}

func (d *Dispatcher) workloads(ctx context.Context, wanted func(*kueue.Workload) bool, filters ...client.ListOption) []*kueue.Workload {
	var list kueue.WorkloadList
	if err := d.cache.List(ctx, &list, append(filters, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil
	}
	return slices.DeleteFunc(pointers(list.Items), func(wl *kueue.Workload) bool { return !wanted(wl) })
}

// concernsFleet leaves out the backlog that waits for quota, and local work.
func concernsFleet(object client.Object) bool {
	wl, ok := object.(*kueue.Workload)
	return ok && (workload.IsReserved(wl) && len(wl.Status.AdmissionChecks) > 0 ||
		len(wl.Status.NominatedClusterNames) > 0 || workload.Condition(wl, regatta.WorkloadPlaced) != nil)
}

func isLost(object client.Object) bool {
	cluster, ok := object.(*kueue.MultiKueueCluster)
	return ok && meta.IsStatusConditionTrue(cluster.Status.Conditions, regatta.ClusterLost)
}

func sliceLabelOf(namespace client.Object) string { return namespace.GetLabels()[kubeslice.SliceLabel] }

func never[Event any](Event) bool { return false }

func isGone(object client.Object) bool { return clusters.DeclaredGone(object) }

func maintenanceOf(object client.Object) clusters.Maintenance { return clusters.MaintenanceOf(object) }

func (d *Dispatcher) isOwnNamespace(object client.Object) bool {
	return object.GetName() == d.namespace
}

func matches(test func(client.Object) bool) predicate.Predicate {
	return predicate.NewPredicateFuncs(test)
}

// changes passes creations, deletions, and the updates that change what read returns.
func changes[T comparable](read func(client.Object) T) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return read(e.ObjectOld) != read(e.ObjectNew) }}
}
