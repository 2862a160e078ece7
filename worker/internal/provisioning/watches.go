package provisioning

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// watches says whom a change concerns.
type watches struct{ cache, templates client.Reader }

// ifChecked passes over a Workload without quota, or with only other controllers' checks.
// It is given both versions of an update, so it does not miss the end of either.
func (w watches) ifChecked(ctx context.Context, object client.Object) []reconcile.Request {
	wl := object.(*kueue.Workload)
	if !workload.IsReserved(wl) {
		return nil
	}
	for _, entry := range wl.Status.AdmissionChecks {
		var check kueue.AdmissionCheck
		if err := w.cache.Get(ctx, client.ObjectKey{Name: entry.Name}, &check, client.UnsafeDisableDeepCopy); err != nil || isOurs(&check) {
			return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(wl)}}
		}
	}
	return nil
}

func toWorkload(_ context.Context, object client.Object) (requests []reconcile.Request) {
	for _, name := range madeFor(object) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
	}
	return requests
}

func (w watches) allChecks(ctx context.Context, _ client.Object) []reconcile.Request {
	return reads.Requests(ctx, w.cache, &kueue.AdmissionCheckList{}, isOurs)
}

// allWorkloads returns those that have quota in a queue with a provisioning check, or have a template.
func (w watches) allWorkloads(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
	for _, check := range w.allChecks(ctx, nil) {
		for _, cq := range list(ctx, w.cache, &kueue.ClusterQueueList{}, client.MatchingFields{index.ClusterQueueCheck: check.Name}).Items {
			for _, wl := range list(ctx, w.cache, &kueue.WorkloadList{}, client.MatchingFields{index.WorkloadClusterQueue: cq.Name}).Items {
				if needsNodes(&wl) {
					requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&wl)})
				}
			}
		}
	}
	for _, template := range list(ctx, w.templates, &corev1.PodTemplateList{}).Items {
		requests = append(requests, toWorkload(ctx, &template)...)
	}
	return requests
}

// list fills into with cached objects, which must not be changed.
func list[List client.ObjectList](ctx context.Context, cache client.Reader, into List, matching ...client.ListOption) List {
	if err := cache.List(ctx, into, append(matching, client.UnsafeDisableDeepCopy)...); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot find what a change concerns")
	}
	return into
}
