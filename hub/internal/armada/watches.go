package armada

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/reads"
)

func setupReconciler(mgr manager.Manager) error {
	r := &reconciler{client: mgr.GetClient(), cache: mgr.GetCache(), server: mgr.GetAPIReader(), recorder: mgr.GetEventRecorder("regatta")}
	affected := handler.EnqueueRequestsFromMapFunc(r.affectedBy)
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).Named("armada-queue").
		For(&armadaapi.Queue{}).
		// Even a change of status counts for these two, since it may have made a write of ours conflict.
		Watches(&kueue.LocalQueue{}, &handler.EnqueueRequestForObject{}).
		Watches(&kueue.ClusterQueue{}, handler.EnqueueRequestsFromMapFunc(ownerRequest)).
		Watches(&kueue.ClusterQueue{}, affected, builder.WithPredicates(specOrOwnerChanged)).
		Watches(&kueue.Cohort{}, affected, specChanged).
		Watches(&kueue.AdmissionCheck{}, affected, specChanged).
		Complete(r)
}

var specOrOwnerChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() ||
		!equality.Semantic.DeepEqual(e.ObjectOld.GetAnnotations(), e.ObjectNew.GetAnnotations())
}}

// ownerRequest also finds, at a start, the Queues that were deleted while nobody was watching.
func ownerRequest(_ context.Context, cq client.Object) []reconcile.Request {
	if owner, owned := ownerOf(cq); owned {
		return []reconcile.Request{{NamespacedName: owner}}
	}
	return nil
}

// affectedBy returns all Queues, except that one Queue's ClusterQueue matters only to its namesakes.
func (r *reconciler) affectedBy(ctx context.Context, object client.Object) []reconcile.Request {
	_, derived := ownerOf(object)
	return reads.Requests(ctx, r.cache, &armadaapi.QueueList{}, func(q *armadaapi.Queue) bool { return !derived || q.Name == object.GetName() })
}
