package jobcontroller

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// jobless frees the quota of Workloads that have no job to do it for them: those
// whose job is gone, and a hub's copies that were evicted before their job came.
// It does not count on the garbage collector, which may be behind or absent.
type jobless struct {
	*cluster
	kinds *jobs.Registry
	// stored asks the API server for a job.
	stored jobstore.Reader
}

func (r *jobless) Reconcile(ctx context.Context, wl *kueue.Workload) (reconcile.Result, error) {
	next, err := r.plan(ctx, wl)
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, writes.IgnoreStale(r.take(writes.Urgent(ctx), wl, next))
}

func (r *jobless) plan(ctx context.Context, wl *kueue.Workload) (step, error) {
	if workload.IsFinished(wl) || r.kinds.Unattended(wl) {
		return step{}, nil
	}
	if owner, queued := r.kinds.QueuedOwner(wl); queued {
		if exists, err := r.exists(ctx, owner, wl); exists || err != nil {
			return step{}, err
		}
		return discard(wl), nil
	}

	if !workload.IsStopping(wl) || jobs.HasOwner(wl) || !workload.IsCopy(wl) && !jobs.FromHub(wl) {
		return step{}, nil
	}
	// A job that a full cache lacks is one that we have not started.
	switch claimants, complete := r.claimants(wl); {
	case len(claimants) > 0:
		return step{}, nil
	case !complete:
		return step{}, errors.New("cannot tell yet whether a job runs under the Workload")
	}
	released := wl.DeepCopy()
	workload.Release(released, time.Now())
	return step{status: released}, nil
}

// exists reports whether wl's job is there. The cache is believed only if it says so.
func (r *jobless) exists(ctx context.Context, owner jobs.Ref, wl *kueue.Workload) (bool, error) {
	for _, reader := range []jobstore.Reader{r.jobs, r.stored} {
		if job, err := reader.Get(ctx, owner); err != nil || job != nil && jobs.Owns(job, wl) {
			return err == nil, wrap("reading the Workload's job", err)
		}
	}
	return false, nil
}
