package armada

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
)

type reconciler struct {
	client        client.Client
	cache, server client.Reader
	recorder      events.EventRecorder
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	q, err := reads.Find[armadaapi.Queue](ctx, r.client, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if q == nil || q.DeletionTimestamp != nil {
		return reconcile.Result{}, writes.IgnoreStale(r.retire(ctx, request.NamespacedName))
	}
	w, err := r.observe(ctx, q)
	if err != nil {
		return reconcile.Result{}, err
	}
	wanted := plan(q, w)

	// The ClusterQueue comes first, since creating it settles who has the name.
	if err = store(ctx, r.client, w.clusterQueue, wanted.clusterQueue); err == nil {
		err = store(ctx, r.client, w.localQueue, wanted.localQueue)
	}
	switch {
	case apierrors.IsAlreadyExists(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// The watch brings that object, or the end of the Queue.
		return reconcile.Result{}, nil
	case apierrors.IsInvalid(err):
		wanted.standing = stands(armadaapi.ReasonInvalid, "The API server refuses what this Queue and its Cohort amount to: %v", err)
	case err != nil:
		return reconcile.Result{}, writes.IgnoreStale(err)
	}
	return reconcile.Result{}, writes.IgnoreStale(r.report(ctx, q, wanted.standing))
}

func (r *reconciler) observe(ctx context.Context, q *armadaapi.Queue) (w world, err error) {
	var (
		cohorts kueue.CohortList
		queues  kueue.ClusterQueueList
		checks  kueue.AdmissionCheckList
	)
	for _, list := range []client.ObjectList{&cohorts, &queues, &checks} {
		if err := r.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return w, fmt.Errorf("reading %T: %w", list, err)
		}
	}
	w.cohorts, w.clusterQueues, w.checks = cohorts.Items, queues.Items, checks.Items
	var local error
	w.clusterQueue, err = reads.Find[kueue.ClusterQueue](ctx, r.client, client.ObjectKey{Name: q.Name})
	w.localQueue, local = reads.Find[kueue.LocalQueue](ctx, r.client, keyOf(q))
	return w, errors.Join(err, local)
}

// retire deletes the ClusterQueue of a Queue that is gone. Its own finalizer keeps it while
// jobs run, and the garbage collector takes the LocalQueue.
func (r *reconciler) retire(ctx context.Context, key client.ObjectKey) error {
	cq, err := reads.Find[kueue.ClusterQueue](ctx, r.client, client.ObjectKey{Name: key.Name})
	if cq == nil || cq.DeletionTimestamp != nil {
		return err
	}
	if owner, owned := ownerOf(cq); !owned || owner != key {
		return nil
	}
	// A deletion cannot be taken back, so it does not rest on a cache.
	if q, err := reads.Find[armadaapi.Queue](ctx, r.server, key); err != nil || q != nil && q.DeletionTimestamp == nil {
		return err
	}
	return r.client.Delete(ctx, cq, client.Preconditions{UID: &cq.UID})
}

func (r *reconciler) report(ctx context.Context, stored *armadaapi.Queue, s standing) error {
	if s.reason == "" {
		return nil
	}
	active := metav1.Condition{Type: armadaapi.Active, Status: metav1.ConditionFalse, Reason: s.reason, Message: s.message, ObservedGeneration: stored.Generation}
	if s.reason == armadaapi.ReasonReady {
		active.Status = metav1.ConditionTrue
	}
	q := stored.DeepCopy()
	meta.SetStatusCondition(&q.Status.Conditions, active)
	if err := writes.Status(ctx, r.client, stored, q); err != nil {
		return err
	}
	before := meta.FindStatusCondition(stored.Status.Conditions, armadaapi.Active)
	if active.Status == metav1.ConditionFalse && (before == nil || before.Message != s.message) {
		r.recorder.Eventf(q, nil, corev1.EventTypeWarning, s.reason, "Serve", "%.256s", s.message)
	}
	return nil
}

// store creates or changes an object, unless wanted is nil.
func store[T any, P reads.Pointer[T]](ctx context.Context, c client.Writer, stored, wanted P) error {
	switch {
	case wanted == nil:
		return nil
	case stored == nil:
		return c.Create(ctx, wanted)
	}
	return writes.Object(ctx, c, stored, wanted)
}
