package routes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/overview"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
)

func (h *Hub) workers(ctx context.Context, _ *aggregated.Request) (*views.List[views.Worker], error) {
	var (
		registered kueue.MultiKueueClusterList
		workloads  kueue.WorkloadList
	)
	if err := errors.Join(h.Cache.List(ctx, &registered), h.Cache.List(ctx, &workloads, client.UnsafeDisableDeepCopy)); err != nil {
		return nil, err
	}
	list, runs := &views.List[views.Worker]{TypeMeta: views.Kind("WorkerList"), Items: []views.Worker{}}, overview.Runs(workloads.Items)
	for i := range registered.Items {
		cluster := &registered.Items[i]
		state := h.Fleet.State(cluster.Name)
		worker := overview.Worker(cluster, clusters.ContactOf(cluster, state))
		worker.Jobs = runs[cluster.Name]
		if state.Connection != nil && state.Connection.ShowsRoom() {
			queues, _ := state.Connection.Queues()
			worker.Resources = overview.Quota{ClusterQueues: queues.ClusterQueues(), Cohorts: queues.Cohorts()}.Resources()
		}
		list.Items = append(list.Items, worker)
	}
	slices.SortFunc(list.Items, func(a, b views.Worker) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

func (h *Hub) backlogs(ctx context.Context, _ *aggregated.Request) (*views.List[views.Queue], error) {
	var (
		queues  kueue.ClusterQueueList
		cohorts kueue.CohortList
		quota   overview.Quota
	)
	jobs, err := h.allJobs(ctx, "")
	if err := errors.Join(err, h.Cache.List(ctx, &queues), h.Cache.List(ctx, &cohorts)); err != nil {
		return nil, err
	}
	for i := range queues.Items {
		quota.ClusterQueues = append(quota.ClusterQueues, &queues.Items[i])
	}
	for i := range cohorts.Items {
		quota.Cohorts = append(quota.Cohorts, &cohorts.Items[i])
	}
	return &views.List[views.Queue]{TypeMeta: views.Kind("BacklogList"), Items: quota.Queues(jobs)}, nil
}

func (h *Hub) findings(ctx context.Context, _ *aggregated.Request) (*views.List[views.Finding], error) {
	findings, err := h.Doctor.Examine(ctx)
	return &views.List[views.Finding]{TypeMeta: views.Kind("FindingList"), Items: append([]views.Finding{}, findings...)}, err
}
