// Package clusters connects each MultiKueueCluster and says how it stands.
//
// Start at [Reconciler.Reconcile]. The timer that turns silence into a loss is
// here too, once for each worker and not for each job: see [ContactOf].
//
// Callers can rely on three things:
//   - Active says what the connection that dispatch uses is really doing.
//   - The timer survives the hub's restarts, and does not count its downtime.
//   - The timer stands still while most workers are lost together.
package clusters

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
	"github.com/regatta-fleet/regatta/kubeconfigs"
)

// reviewInterval is how often the findings about a connected worker are gathered.
const reviewInterval = 3 * time.Second

var errSourceUnread = errors.New("the hub could not read its source. See the hub's log")

// Reviewer is the part of dispatch that this package reports for.
type Reviewer interface {
	// Review returns what is known about a connected worker.
	Review(ctx context.Context, cluster *kueue.MultiKueueCluster, connection *fleet.Connection) (Findings, error)

	// Forget drops what is known about a worker that is no longer registered.
	Forget(worker string)
}

// Reconciler reconciles MultiKueueClusters.
type Reconciler struct {
	client      client.Client
	loader      *kubeconfigs.Loader
	fleet       *fleet.Fleet
	reviewer    Reviewer
	lostTimeout time.Duration
	queue       workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Setup adds the controller to mgr.
func Setup(mgr manager.Manager, cfg *config.Configuration, workers *fleet.Fleet, reviewer Reviewer) (*Reconciler, error) {
	loader, err := kubeconfigs.NewLoader(mgr, cfg)
	if err != nil {
		return nil, err
	}
	r := &Reconciler{
		client: mgr.GetClient(), loader: loader, fleet: workers, reviewer: reviewer,
		lostTimeout: cfg.MultiKueue.WorkerLostTimeout.Duration,
		queue:       workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()),
	}
	// Whether a loss looks like the hub's own network depends on the other workers.
	activeChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return isActive(e.ObjectOld) != isActive(e.ObjectNew) }}
	return r, builder.ControllerManagedBy(mgr).
		For(&kueue.MultiKueueCluster{}).
		Watches(&kueue.MultiKueueCluster{}, handler.EnqueueRequestsFromMapFunc(r.inactive), builder.WithPredicates(activeChanged)).
		WatchesRawSource(loader.Changes()).
		WithOptions(controller.Options{
			NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return r.queue
			},
		}).
		Complete(r)
}

// Changed brings a worker's status up to date with its connection.
func (r *Reconciler) Changed(worker string) {
	r.queue.Add(reconcile.Request{NamespacedName: types.NamespacedName{Name: worker}})
}

// Reconcile points the worker's connection at its present source, and stores how it stands.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster := &kueue.MultiKueueCluster{}
	err := r.client.Get(ctx, request.NamespacedName, cluster)
	if apierrors.IsNotFound(err) {
		r.fleet.Remove(request.Name)
		r.reviewer.Forget(request.Name)
		metrics.ForgetWorker(request.Name)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	access, err := r.loader.Load(ctx, cluster)
	switch _, unusable := errors.AsType[*kubeconfigs.Error](err); {
	case unusable:
		r.fleet.Disconnect(cluster.Name, err)
	case err != nil:
		if r.fleet.State(cluster.Name) == (fleet.State{}) {
			// Races wait for a worker's first attempt, and this is how it ended.
			r.fleet.Disconnect(cluster.Name, errSourceUnread)
		}
		return reconcile.Result{}, err
	default:
		r.fleet.Connect(ctx, cluster.Name, access)
	}

	again, err := r.report(ctx, cluster)
	if err != nil || again.IsZero() {
		return reconcile.Result{}, writes.IgnoreStale(err)
	}
	return reconcile.Result{RequeueAfter: max(time.Until(again), time.Millisecond)}, nil
}

// report stores how cluster stands, and returns when to do so again.
func (r *Reconciler) report(ctx context.Context, cluster *kueue.MultiKueueCluster) (again time.Time, err error) {
	state, now, updated := r.fleet.State(cluster.Name), time.Now(), cluster.DeepCopy()
	switch {
	case state.Connection != nil && cluster.Annotations[regatta.GoneAnnotation] != "":
		// Left in place, it would write off every job at the next blip.
		delete(updated.Annotations, regatta.GoneAnnotation)
		return now, writes.Object(ctx, r.client, cluster, updated)
	case state.Connection != nil:
		findings, err := r.reviewer.Review(ctx, cluster, state.Connection)
		if err != nil {
			return again, err
		}
		findings.PodsHidden = state.Connection.PodsHidden()
		findings.Unserved, findings.Refusals = state.Connection.Unserved()
		ShowConnected(updated, state.Connection.Unreadable(), findings, now)
		again = now.Add(reviewInterval)
	case state.Problem != nil:
		var all kueue.MultiKueueClusterList
		if err := r.client.List(ctx, &all); err != nil {
			return again, err
		}
		peers := slices.DeleteFunc(all.Items, func(peer kueue.MultiKueueCluster) bool { return peer.Name == cluster.Name })
		again = ShowFailing(updated, state, peers, r.lostTimeout, now)
	default:
		// Nothing is known until the first attempt ends.
		return again, nil
	}

	if err := writes.Status(writes.Urgent(ctx), r.client, cluster, updated); err != nil {
		return again, err
	}
	if active := meta.FindStatusCondition(updated.Status.Conditions, kueue.MultiKueueClusterActive); isActive(cluster) != isActive(updated) {
		log.FromContext(ctx).Info("Worker changed", "active", active.Status, "message", active.Message)
	}
	metrics.WorkerStands(cluster.Name, updated.Status.Conditions)
	return again, nil
}

func (r *Reconciler) inactive(ctx context.Context, _ client.Object) []reconcile.Request {
	return reads.Requests(ctx, r.client, &kueue.MultiKueueClusterList{}, func(cluster client.Object) bool { return !isActive(cluster) })
}

func isActive(object client.Object) bool {
	cluster, ok := object.(*kueue.MultiKueueCluster)
	return ok && meta.IsStatusConditionTrue(cluster.Status.Conditions, kueue.MultiKueueClusterActive)
}
