package lifecycle

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// Setup adds the Workload controller to mgr.
func Setup(mgr ctrl.Manager, cfg *config.Configuration, store *jobstore.Store) error {
	kinds := store.Kinds()
	c := &controller{jobs: store, client: mgr.GetClient(), cache: mgr.GetCache(), config: cfg, kinds: kinds, leadingSince: sync.OnceValue(time.Now)}
	err := ctrl.NewControllerManagedBy(mgr).
		Named("workload").
		For(&kueue.Workload{}).
		Watches(&kueue.Workload{}, announceEvictions(mgr.GetEventRecorder("regatta"))).
		Watches(&kueue.LocalQueue{}, handler.EnqueueRequestsFromMapFunc(c.inLocalQueue), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&kueue.ClusterQueue{}, handler.EnqueueRequestsFromMapFunc(c.inClusterQueue), builder.WithPredicates(stopOrChecksChanged)).
		WatchesRawSource(jobstore.Rekinded(kinds, mgr.GetCache())).
		Complete(reconcile.AsReconciler(c.client, c))
	if err != nil {
		return err
	}
	return setupPriorities(mgr, kinds)
}

type controller struct {
	client       client.Client
	cache        client.Reader
	config       *config.Configuration
	jobs         *jobstore.Store
	kinds        *jobs.Registry
	leadingSince func() time.Time
}

// Reconcile takes one step. The watch event of its write brings the next.
func (c *controller) Reconcile(ctx context.Context, stored *kueue.Workload) (ctrl.Result, error) {
	w, err := c.observe(ctx, stored)
	if err != nil {
		return ctrl.Result{}, err
	}
	wl := stored.DeepCopy()
	step := next(wl, w)
	if !step.wakeAt.IsZero() {
		return ctrl.Result{RequeueAfter: step.wakeAt.Sub(w.now)}, nil
	}
	return ctrl.Result{}, writes.IgnoreStale(c.take(ctx, step.action, stored, wl))
}

func (c *controller) observe(ctx context.Context, wl *kueue.Workload) (world, error) {
	_, served := c.kinds.QueuedOwner(wl)
	w := world{
		now:          time.Now(),
		leadingSince: c.leadingSince(),
		jobIsServed:  served,
		leftByKueue:  c.kinds.UnservedOwner(wl) != nil,
		podsReady:    c.config.WaitForPodsReady,
		retention:    c.config.ObjectRetentionPolicies.Workloads,
	}
	var err error
	if w.localQueue, err = lookUp[kueue.LocalQueue](ctx, c.cache, wl.Namespace, wl.Spec.QueueName); err != nil {
		return w, err
	}
	switch {
	case workload.IsReserved(wl):
		w.clusterQueue, err = lookUp[kueue.ClusterQueue](ctx, c.cache, "", string(wl.Status.Admission.ClusterQueue))
	case w.localQueue != nil:
		w.clusterQueue, err = lookUp[kueue.ClusterQueue](ctx, c.cache, "", string(w.localQueue.Spec.ClusterQueue))
	}
	return w, err
}

func (c *controller) take(ctx context.Context, action action, stored, wl *kueue.Workload) error {
	switch action {
	case writeStatus:
		if workload.HoldsQuota(stored) && (workload.IsEvicted(wl) || !workload.HoldsQuota(wl)) {
			ctx = writes.Urgent(ctx)
		}
		return writes.WorkloadStatus(ctx, c.client, stored, wl)
	case writeObject:
		return writes.Object(ctx, c.client, stored, wl)
	case deleteWorkload:
		return c.client.Delete(ctx, wl, client.Preconditions{UID: &stored.UID, ResourceVersion: &stored.ResourceVersion})
	case deleteJob:
		return c.deleteJob(ctx, stored)
	case wait:
	}
	return nil
}

func (c *controller) deleteJob(ctx context.Context, wl *kueue.Workload) error {
	owner, _ := jobs.OwnerOf(wl)
	job, err := c.jobs.Uncached().Get(ctx, owner)
	if job == nil || !jobs.Owns(job, wl) {
		return err
	}
	for _, part := range job.Parts() {
		err := c.client.Delete(ctx, part, client.Preconditions{UID: new(part.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// lookUp returns the cached object, which must not be changed, or nil if there is none.
func lookUp[T any, P reads.Pointer[T]](ctx context.Context, cache client.Reader, namespace, name string) (P, error) {
	return reads.Find[T, P](ctx, cache, client.ObjectKey{Namespace: namespace, Name: name}, client.UnsafeDisableDeepCopy)
}
