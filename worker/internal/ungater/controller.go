package ungater

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/writes"
)

const (
	// writesAtOnce leaves room in the cluster's lane of writes while a large gang is released.
	writesAtOnce = 8

	reasonNodeReplaced = "NodeReplaced"
	reasonRefused      = "WriteRefused"
)

// Setup adds the ungater to mgr.
func Setup(mgr manager.Manager) error {
	pods, err := newPodCache(mgr)
	if err != nil {
		return err
	}
	// The manager's client would wait for its own cache to show each write to a Pod.
	server, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), FieldOwner: regatta.FieldManager,
	})
	if err != nil {
		return err
	}
	c := &controller{cache: mgr.GetCache(), server: server, pods: pods, recorder: mgr.GetEventRecorder("regatta"), flights: map[types.NamespacedName]flights{}}

	placed := predicate.NewTypedPredicateFuncs(isPlaced)
	placed.UpdateFunc = func(e event.TypedUpdateEvent[*kueue.Workload]) bool {
		return isPlaced(e.ObjectOld) || isPlaced(e.ObjectNew)
	}
	ofPod := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: workloadOf(pod)}}
	})
	return errors.Join(mgr.Add(pods), builder.ControllerManagedBy(mgr).Named("ungater").
		WatchesRawSource(source.Kind(mgr.GetCache(), &kueue.Workload{}, &handler.TypedEnqueueRequestForObject[*kueue.Workload]{}, placed)).
		WatchesRawSource(&source.Informer{Informer: pods.informer, Handler: ofPod}).
		Complete(c))
}

type controller struct {
	cache    client.Reader
	server   client.Client
	pods     *podCache
	recorder events.EventRecorder

	// mu guards the map. Each entry belongs to its Workload's reconcile.
	mu      sync.Mutex
	flights map[types.NamespacedName]flights
}

func (c *controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key, wl := request.NamespacedName, &kueue.Workload{}
	if err := c.cache.Get(ctx, key, wl, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if !isPlaced(wl) {
		c.remember(key, nil)
		return reconcile.Result{}, nil
	}
	cached, err := c.pods.of(ctx, key)
	if err != nil {
		return reconcile.Result{}, err
	}

	now := time.Now()
	pods, open := c.recall(key).over(cached)
	next := decide(wl, pods, now)
	open.add(next.releases)
	c.remember(key, open)

	if err := errors.Join(c.send(ctx, wl, open), c.fail(ctx, wl, next.stranded)); err != nil || next.wakeAt.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: next.wakeAt.Sub(now)}, nil
}

func (c *controller) recall(key types.NamespacedName) flights {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.flights[key]
}

func (c *controller) remember(key types.NamespacedName, open flights) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flights[key] = open
	if len(open) == 0 {
		delete(c.flights, key)
	}
}

// send makes the writes that have had no answer, and returns the first that fails.
func (c *controller) send(ctx context.Context, wl *kueue.Workload, open flights) error {
	var group errgroup.Group
	group.SetLimit(writesAtOnce)
	for _, f := range open {
		if f.answered {
			continue
		}
		group.Go(func() error {
			if err := writes.IgnoreStale(writes.Object(ctx, c.server, f.pod, f.result())); err != nil {
				return fmt.Errorf("sending Pod %q to %v: %w", f.pod.Name, f.labels, err)
			}
			f.answered = true
			return nil
		})
	}
	err := group.Wait()
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		c.recorder.Eventf(wl, nil, corev1.EventTypeWarning, reasonRefused, "Ungate",
			"A Pod stays gated until the API server accepts this write: %.800s", err.Error())
	}
	return err
}

// fail ends stranded Pods, so that their job replaces them. A Pod's selector cannot change,
// and to delete one that is bound to a dead node would leave it terminating.
func (c *controller) fail(ctx context.Context, wl *kueue.Workload, stranded []*corev1.Pod) error {
	if len(stranded) == 0 {
		return nil
	}
	// A failure counts against the job, so it never rests on a cached Workload.
	var stored kueue.Workload
	if err := c.server.Get(ctx, client.ObjectKeyFromObject(wl), &stored); err != nil || stored.ResourceVersion != wl.ResourceVersion {
		return client.IgnoreNotFound(err)
	}
	message := fmt.Sprintf("Its node failed or was closed to it before it started, and Workload %q has been given another.", wl.Name)
	for _, pod := range stranded {
		failed := pod.DeepCopy()
		failed.Status = corev1.PodStatus{
			Phase: corev1.PodFailed, Reason: reasonNodeReplaced, Message: message,
			Conditions: []corev1.PodCondition{{
				Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reasonNodeReplaced, Message: message, LastTransitionTime: metav1.Now(),
			}},
		}
		// A strategic patch keeps the conditions that the cache has left out.
		err := c.server.Status().Patch(ctx, failed, client.StrategicMergeFrom(pod, client.MergeFromWithOptimisticLock{}))
		if writes.IgnoreStale(err) != nil {
			return fmt.Errorf("failing Pod %q, whose node was replaced: %w", pod.Name, err)
		}
	}
	return nil
}
