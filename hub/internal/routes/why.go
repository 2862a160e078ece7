package routes

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/hub/internal/runs"
	"github.com/regatta-fleet/regatta/hub/internal/why"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// lookTime is how long an explanation waits for a worker. It has something to say without one.
const lookTime = 5 * time.Second

func (h *Hub) why(ctx context.Context, r *aggregated.Request) (views.Why, error) {
	wl, job, err := h.find(ctx, r)
	if err != nil {
		return views.Why{}, err
	}
	facts := why.Facts{Job: job, Workload: wl}
	switch {
	case workload.RunsRemotely(wl):
		err = h.inspect(ctx, r, &facts)
	case job.State == views.Queued:
		if facts.Standing, err = h.Queues.Standing(ctx, client.ObjectKeyFromObject(wl)); err != nil {
			break
		}
		fallthrough
	case job.State == views.Placing:
		facts.Race, err = h.Dispatcher.Explain(ctx, wl)
	}
	return why.Explain(facts), err
}

// inspect adds what the job's worker shows.
func (h *Hub) inspect(ctx context.Context, r *aggregated.Request, facts *why.Facts) error {
	name := race.RecordOf(facts.Workload).Cluster
	cluster, state := &kueue.MultiKueueCluster{}, h.Fleet.State(name)
	facts.Worker, facts.Contact = name, race.Unregistered
	if err := h.Cache.Get(ctx, client.ObjectKey{Name: name}, cluster); err != nil {
		return client.IgnoreNotFound(err)
	}
	facts.Contact = clusters.ContactOf(cluster, state)
	if state.Connection == nil {
		return nil
	}
	if err := r.Require(ctx, aggregated.Get, podLogs, ""); apierrors.IsForbidden(err) {
		facts.Unseen = "To see its Pods and their events, you need a role that can get pods/log in this namespace."
		return nil
	} else if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	run, err := runs.Find(ctx, state.Connection, h.Dispatcher.Hub(), facts.Workload)
	if run != nil {
		facts.Run = &why.Run{Pods: run.Pods}
		facts.Run.Events, err = run.Events(ctx, why.Telling(run.Pods))
		if len(run.Pods) > 0 {
			// Without their events, the Pods still show much.
			err = nil
		}
	}
	if err != nil {
		facts.Unseen = fromWorker(name, err).Status().Message
	}
	return nil
}
