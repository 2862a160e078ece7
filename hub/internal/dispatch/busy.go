package dispatch

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// busy reports whether removing a worker could leave a run or a result behind.
// A connected worker is reviewed every few seconds, so no event need say that this has ended.
func (d *Dispatcher) busy(ctx context.Context, worker string, connection *fleet.Connection) (bool, error) {
	// The record outlasts a run's last Pod, which its copy does not.
	if slices.ContainsFunc(d.concerned(ctx), func(wl *kueue.Workload) bool { return race.RunsOn(wl, worker) }) {
		return true, nil
	}
	for _, remote := range slices.Concat(connection.Copies(), connection.Jobs()) {
		wl, err := getWorkload(ctx, d.cache, workloadKey(remote))
		if err != nil {
			return false, err
		}
		if d.hub.HoldsUpDrain(remote, hasEnded(connection, remote), wl) {
			return true, nil
		}
	}
	return false, nil
}

// hasEnded reports whether remote, a Workload copy or a part of a job's copy, will run no more.
func hasEnded(connection *fleet.Connection, remote client.Object) bool {
	if wl, isWorkload := remote.(*kueue.Workload); isWorkload {
		return workload.IsFinished(wl)
	}
	job := connection.JobFor(workloadKey(remote))
	return job == nil || job.Outcome().Final
}
