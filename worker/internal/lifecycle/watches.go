package lifecycle

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// stopOrChecksChanged spares a queue's whole backlog a look when only its status or
// its quota changes.
var stopOrChecksChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*kueue.ClusterQueue).Spec, e.ObjectNew.(*kueue.ClusterQueue).Spec
	same := equality.Semantic.DeepEqual
	return !same(before.StopPolicy, after.StopPolicy) || !same(before.AdmissionChecksStrategy, after.AdmissionChecksStrategy) ||
		after.AdmissionChecksStrategy != nil && !same(before.ResourceGroups, after.ResourceGroups)
}}

func (c *controller) inLocalQueue(ctx context.Context, lq client.Object) []ctrl.Request {
	return unfinished(ctx, c.cache, client.InNamespace(lq.GetNamespace()), client.MatchingFields{index.WorkloadQueue: lq.GetName()})
}

func (c *controller) inClusterQueue(ctx context.Context, cq client.Object) []ctrl.Request {
	requests := unfinished(ctx, c.cache, client.MatchingFields{index.WorkloadClusterQueue: cq.GetName()})
	var queues kueue.LocalQueueList
	if err := c.cache.List(ctx, &queues, client.MatchingFields{index.LocalQueueClusterQueue: cq.GetName()}); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing LocalQueues", "clusterQueue", cq.GetName())
	}
	for i := range queues.Items {
		requests = append(requests, c.inLocalQueue(ctx, &queues.Items[i])...)
	}
	return requests
}

// unfinished returns a request for each unfinished Workload that matches.
func unfinished(ctx context.Context, cache client.Reader, matching ...client.ListOption) []ctrl.Request {
	return reads.Requests(ctx, cache, &kueue.WorkloadList{}, func(wl *kueue.Workload) bool { return !workload.IsFinished(wl) }, matching...)
}
