package jobcontroller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// findWorkload fills in the job's Workload as reader has it, and returns one that
// the job should not have.
func (r *reconciler) findWorkload(ctx context.Context, s *situation, reader client.Reader) (surplus *kueue.Workload, err error) {
	job := s.job.Object()
	names, err := jobstore.WorkloadNames(ctx, r.cache, s.job.Kind(), job)
	if err != nil {
		return nil, fmt.Errorf("listing the job's Workloads: %w", err)
	}
	var candidates []*kueue.Workload
	for _, name := range names {
		wl := &kueue.Workload{}
		switch err := reader.Get(ctx, client.ObjectKey{Namespace: job.GetNamespace(), Name: name}, wl); {
		case err == nil:
			candidates = append(candidates, wl)
		case !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("reading Workload %q: %w", name, err)
		}
	}
	s.wl, surplus = choose(s.job, candidates)
	s.taken = slices.ContainsFunc(candidates, func(wl *kueue.Workload) bool { return wl.Name == wantedName(s.job) })

	if s.wl != nil && workload.IsCopy(s.wl) {
		rivals, _ := r.claimants(s.wl)
		if slices.ContainsFunc(rivals, func(rival jobs.Job) bool { return jobs.RefTo(rival) != jobs.RefTo(s.job) && outranks(rival, s.job) }) {
			s.wl = nil
		}
	}
	return surplus, nil
}

// observe fills in the rest of the situation, as far as the decision can need it.
func (r *reconciler) observe(ctx context.Context, s *situation) (err error) {
	job := s.job.Object()
	if s.job = s.job.Under(s.wl); job.GetDeletionTimestamp() != nil {
		return nil
	}
	if s.wl != nil && jobs.Owns(s.job, s.wl) {
		// A job that is in a queue stays there, whatever becomes of its namespace's labels.
		s.managed = r.scope.Wants(job) || jobs.PrebuiltName(job) != ""
	} else if s.managed, err = r.scope.Manages(ctx, job); err != nil || !s.managed {
		s.wl = nil
		return err
	}
	if !s.managed || s.job.Outcome().Decided() {
		return nil
	}
	if s.job, err = r.withDependency(ctx, s.job); err != nil {
		return err
	}

	if jobs.PrebuiltName(job) == "" && (s.wl == nil || workload.PriorityClass(s.wl) != job.GetLabels()[kueue.WorkloadPriorityClassLabel]) {
		if s.priority, err = r.priorityOf(ctx, s.job); err != nil {
			return err
		}
	}
	if s.wl == nil || !s.job.Waiting() || !mayStart(s.wl) {
		return nil
	}
	if s.flavors, err = reads.Flavors(ctx, r.scope, s.wl.Status.Admission); err != nil {
		return err
	}
	if s.dispatched = workload.RunsRemotely(s.wl); !s.dispatched && s.job.Undispatchable() == "" {
		s.dispatched, err = r.scope.Dispatches(ctx, checkNames(s.wl))
	}
	return err
}

// withDependency gives job the object that its pod sets are written in, if it has one.
// Only a job that waits needs it, so it is not worth a cache.
func (r *reconciler) withDependency(ctx context.Context, job jobs.Job) (jobs.Job, error) {
	dependent, is := job.(jobs.Dependent)
	if !is || dependent.Dependency() == nil {
		return job, nil
	}
	object := dependent.Dependency()
	switch err := r.server.Get(ctx, client.ObjectKeyFromObject(object), object); {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return dependent.Given(nil), nil
	case err != nil:
		return job, fmt.Errorf("reading %q, which the job depends on: %w", object.GetName(), err)
	}
	return dependent.Given(object), nil
}

func checkNames(wl *kueue.Workload) (names []string) {
	for _, check := range wl.Status.AdmissionChecks {
		names = append(names, check.Name)
	}
	return names
}

// claimants returns the cached jobs that name wl and may run under it, and whether those are all.
func (c *cluster) claimants(wl *kueue.Workload) ([]jobs.Job, bool) {
	naming, complete := c.jobs.Naming(wl)
	return slices.DeleteFunc(naming, func(job jobs.Job) bool { return !serves(wl, job) }), complete
}
