// Package routes serves a hub's views. Each route reads caches or a worker, and
// leaves the answer to a pure package: overview, summary or why.
//
// Start at [Setup]. RBAC has allowed a route before it runs. Those that show jobs
// also ask for the watch verb of the job's Armada Queue, and those that read from a
// job's Pods for pods/log.
package routes

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/armada"
	"github.com/regatta-fleet/regatta/hub/internal/dispatch"
	"github.com/regatta-fleet/regatta/hub/internal/doctor"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/history"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/worker"
)

var podLogs = schema.GroupResource{Resource: "pods/log"}

// Hub is what the views are read from.
type Hub struct {
	Cache      client.Reader
	Queues     worker.Queues
	Dispatcher *dispatch.Dispatcher
	Fleet      *fleet.Fleet
	Armada     *armada.Authorizer
	Doctor     *doctor.Doctor
	History    *history.History
}

// Setup adds the routes to server.
func Setup(server *aggregated.Server, h *Hub) {
	fleetWide := func(resource, kind string) aggregated.Route {
		return aggregated.Route{GroupVersion: views.GroupVersion, Verb: aggregated.List, Resource: resource, Kind: kind}
	}
	namespaced := func(verb aggregated.Verb, resource, kind string) aggregated.Route {
		return aggregated.Route{GroupVersion: views.GroupVersion, Verb: verb, Resource: resource, Kind: kind, Namespaced: true}
	}
	server.Handle(fleetWide("workers", "Worker"), aggregated.JSON(h.workers))
	server.Handle(fleetWide("backlogs", "Backlog"), aggregated.JSON(h.backlogs))
	server.Handle(fleetWide("findings", "Finding"), aggregated.JSON(h.findings))
	server.Handle(namespaced(aggregated.List, "queuedjobs", "QueuedJob"), aggregated.JSON(h.jobs))
	server.Handle(namespaced(aggregated.Get, "queuedjobs", "QueuedJob"), aggregated.JSON(h.job))
	server.Handle(namespaced(aggregated.Get, "queuedjobs/why", "Why"), aggregated.JSON(h.why))
	server.Handle(namespaced(aggregated.Get, "queuedjobs/log", "QueuedJob"), aggregated.Text(h.log))

	server.Handle(namespaced(aggregated.List, "history", "QueuedJob"), aggregated.JSON(h.history))
	server.Handle(namespaced(aggregated.Get, "history", "Record"), aggregated.JSON(h.record))
	server.Handle(namespaced(aggregated.List, "usage", "Usage"), aggregated.JSON(h.usage))
	server.Handle(namespaced(aggregated.List, "recording", "Recording"), aggregated.JSON(h.recording))
	server.Handle(fleetWide("audit", "Entry"), aggregated.JSON(h.audit))
}

// RequireWatch returns a Forbidden error unless the caller may see the jobs of a ClusterQueue.
func (h *Hub) RequireWatch(ctx context.Context, r *aggregated.Request, clusterQueue string) error {
	if clusterQueue == "" {
		return nil
	}
	allowed, err := h.Armada.May(ctx, r.Caller(), armadaapi.Watch, clusterQueue)
	if allowed || err != nil {
		return err
	}
	return apierrors.NewForbidden(armadaapi.GroupVersion.WithResource("queues").GroupResource(), clusterQueue,
		fmt.Errorf("user %q needs the verb watch in that Queue's permissions", r.User.GetName()))
}
