package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/charts"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/internal/build"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// deadline is how long a worker has for all its answers.
const deadline = 10 * time.Second

// Doctor examines a fleet. It is safe for concurrent use.
type Doctor struct {
	hub     client.Reader
	server  *discovery.DiscoveryClient
	kinds   *jobs.Registry
	workers *fleet.Fleet
	roles   roles
}

// New returns a Doctor that can be used once mgr leads.
func New(mgr manager.Manager, kinds *jobs.Registry, workers *fleet.Fleet) (d *Doctor, err error) {
	d = &Doctor{hub: mgr.GetCache(), kinds: kinds, workers: workers}
	if d.roles.access, err = chartRules(charts.HubAccess); err != nil {
		return nil, err
	}
	if d.roles.namespaces, err = chartRules(charts.HubNamespaces); err != nil {
		return nil, err
	}
	d.server, err = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return d, err
}

// Examine returns the hub's own faults, and then each worker's.
func (d *Doctor) Examine(ctx context.Context) ([]views.Finding, error) {
	hub, err := d.lookAtHub(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the hub: %w", err)
	}
	var registered kueue.MultiKueueClusterList
	if err := d.hub.List(ctx, &registered); err != nil {
		return nil, fmt.Errorf("listing the workers: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	workers := make([]workerFacts, len(registered.Items))
	var asking sync.WaitGroup
	for i, cluster := range registered.Items {
		w := &workers[i]
		w.name, w.conditions = cluster.Name, cluster.Status.Conditions
		if connection := d.workers.State(cluster.Name).Connection; connection != nil {
			asking.Go(func() { w.ask(ctx, connection, hub, d.roles) })
		}
	}
	asking.Wait()
	return compare(hub, workers), nil
}

func (d *Doctor) lookAtHub(ctx context.Context) (hub hubFacts, err error) {
	hub.regatta = build.Version()
	server, err := d.server.ServerVersionWithContext(ctx)
	if err != nil {
		return hub, err
	}
	hub.kubernetes = server.GitVersion
	for _, entry := range d.kinds.Entries() {
		if entry.State == jobs.Served {
			hub.kinds = append(hub.kinds, entry.GroupResource())
		}
	}
	hub.routes, err = d.routes(ctx)
	return hub, err
}

func (d *Doctor) routes(ctx context.Context) (routes []route, err error) {
	var (
		all    kueue.AdmissionCheckList
		queues kueue.ClusterQueueList
		local  kueue.LocalQueueList
	)
	for _, list := range []client.ObjectList{&all, &queues, &local} {
		if err := d.hub.List(ctx, list); err != nil {
			return nil, err
		}
	}
	for _, check := range all.Items {
		if check.Spec.ControllerName != kueue.MultiKueueControllerName {
			continue
		}
		members, err := checks.Resolve(ctx, d.hub, &check)
		if err != nil {
			return nil, err
		}
		for _, cq := range queues.Items {
			if cq.DeletionTimestamp != nil || !slices.Contains(index.Checks(&cq), check.Name) {
				continue
			}
			r := route{queue: &cq, check: check.Name, fleet: members}
			for _, lq := range local.Items {
				if string(lq.Spec.ClusterQueue) == cq.Name {
					r.local = append(r.local, client.ObjectKeyFromObject(&lq))
				}
			}
			routes = append(routes, r)
		}
	}
	return routes, nil
}
