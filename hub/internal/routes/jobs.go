package routes

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/overview"
	"github.com/regatta-fleet/regatta/hub/internal/summary"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
)

func (h *Hub) jobs(ctx context.Context, r *aggregated.Request) (*views.JobList, error) {
	query, err := views.ParseQuery(r.Query)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	all, err := h.allJobs(ctx, r.Namespace)
	if err != nil {
		return nil, err
	}
	visible, watchable := all[:0], map[string]bool{}
	for _, job := range all {
		if _, asked := watchable[job.ClusterQueue]; !asked {
			err := h.RequireWatch(ctx, r, job.ClusterQueue)
			watchable[job.ClusterQueue] = err == nil
			if err != nil && !apierrors.IsForbidden(err) {
				return nil, err
			}
		}
		if watchable[job.ClusterQueue] {
			visible = append(visible, job)
		}
	}
	return overview.Select(visible, query), nil
}

func (h *Hub) job(ctx context.Context, r *aggregated.Request) (views.Job, error) {
	_, job, err := h.find(ctx, r)
	return job, err
}

// find returns the job that r names, if the caller may watch it.
func (h *Hub) find(ctx context.Context, r *aggregated.Request) (*kueue.Workload, views.Job, error) {
	wl := &kueue.Workload{}
	if err := h.Cache.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, wl); err != nil {
		return nil, views.Job{}, err
	}
	job, err := h.describe(ctx, wl)
	if err != nil {
		return nil, job, err
	}
	return wl, job, h.RequireWatch(ctx, r, job.ClusterQueue)
}

func (h *Hub) allJobs(ctx context.Context, namespace string) ([]views.Job, error) {
	var workloads kueue.WorkloadList
	err := h.Cache.List(ctx, &workloads, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	jobs := make([]views.Job, len(workloads.Items))
	for i := 0; i < len(jobs) && err == nil; i++ {
		jobs[i], err = h.describe(ctx, &workloads.Items[i])
	}
	return jobs, err
}

// describe adds to the summary the ClusterQueue that a job without quota waits for.
func (h *Hub) describe(ctx context.Context, wl *kueue.Workload) (views.Job, error) {
	job := summary.Of(wl)
	if job.ClusterQueue != "" {
		return job, nil
	}
	var lq kueue.LocalQueue
	err := h.Cache.Get(ctx, client.ObjectKey{Namespace: wl.Namespace, Name: job.Queue}, &lq, client.UnsafeDisableDeepCopy)
	job.ClusterQueue = string(lq.Spec.ClusterQueue)
	return job, client.IgnoreNotFound(err)
}
