package jobcontroller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// dependencyPause is how often a job that cannot queue looks for the object that it depends on.
const dependencyPause = 5 * time.Second

// reconciler serves the jobs of every kind that Regatta queues.
type reconciler struct {
	*cluster
	policy   policy
	notifier *notifier
}

func (r *reconciler) Reconcile(ctx context.Context, ref jobs.Ref) (reconcile.Result, error) {
	job, err := r.jobs.Get(ctx, ref)
	if job == nil || job.Kind().Traits().External {
		r.notifier.forget(ref)
		return reconcile.Result{}, err
	}

	wl, next, err := r.plan(ctx, job, r.client)
	if err == nil && !job.Suspended() && len(next.edits) > 0 {
		// A stop costs the job its progress, so it never rests on a cached Workload.
		wl, next, err = r.plan(ctx, job, r.server)
	}
	if err == nil {
		err = r.carryOut(ctx, job, wl, next)
	}
	if _, dependent := job.(jobs.Dependent); dependent && err == nil && next.notice.reason == reasonWaiting {
		return reconcile.Result{RequeueAfter: dependencyPause}, nil
	}
	return reconcile.Result{}, err
}

// plan returns the next step for job, and the Workload that the step is about.
func (r *reconciler) plan(ctx context.Context, job jobs.Job, workloads client.Reader) (*kueue.Workload, step, error) {
	s := situation{policy: r.policy, now: time.Now(), job: job}
	surplus, err := r.findWorkload(ctx, &s, workloads)
	if err != nil {
		return nil, step{}, err
	}
	if surplus != nil {
		if next := discard(surplus); next.writes() {
			return surplus, next, nil
		}
	}
	if err := r.observe(ctx, &s); err != nil {
		return nil, step{}, err
	}
	return s.wl, decide(s), nil
}

func (r *reconciler) carryOut(ctx context.Context, job jobs.Job, wl *kueue.Workload, next step) error {
	if next.urgent {
		ctx = writes.Urgent(ctx)
	}
	err := cmp.Or(r.take(ctx, wl, next), wrap("updating the job", r.jobs.Apply(ctx, job.Kind(), next.edits)))
	if apierrors.IsInvalid(err) && next.ifRefused != nil {
		return r.carryOut(ctx, job, wl, next.ifRefused(err))
	}
	switch {
	case err == nil:
		r.notifier.tell(job, next.notice)
	case apierrors.IsAlreadyExists(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// The watch brings the Workload, or the end of the job.
		return nil
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		r.notifier.tell(job, warn(reasonRefused, "The job cannot go on until the API server accepts this write: %v", err))
	}
	return writes.IgnoreStale(err)
}

// take makes a step's write to the Workload that it was decided on, if it has one.
func (c *cluster) take(ctx context.Context, wl *kueue.Workload, next step) error {
	switch {
	case next.create != nil:
		return wrap("creating the Workload", c.client.Create(ctx, next.create))
	case next.update != nil:
		return wrap("updating the Workload", writes.Object(ctx, c.client, wl, next.update))
	case next.status != nil:
		return wrap("updating the Workload's status", writes.WorkloadStatus(ctx, c.client, wl, next.status))
	case next.remove:
		return wrap("deleting the Workload", c.client.Delete(ctx, wl, client.Preconditions{UID: &wl.UID, ResourceVersion: &wl.ResourceVersion}))
	}
	return nil
}

func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
