package dispatch

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/autoquota"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// observation is a race.World, and what it takes to act on a plan for it.
type observation struct {
	race.World
	key types.NamespacedName

	// owner names the Workload's job if its kind is served, even if the hub no longer has it.
	owner jobs.Ref

	// connections are the ones whose caches the plan is decided on.
	connections map[string]*fleet.Connection
}

func (d *Dispatcher) observe(ctx context.Context, key types.NamespacedName) (*observation, error) {
	wl, err := getWorkload(ctx, d.client, key)
	if err != nil {
		return nil, err
	}
	if wl != nil {
		return d.observeAround(ctx, wl)
	}
	seen := &observation{key: key}
	return seen, d.observeFleet(ctx, seen, checks.Fleet{})
}

// observeAround gathers what the hub has to go with wl.
func (d *Dispatcher) observeAround(ctx context.Context, wl *kueue.Workload) (*observation, error) {
	check, members, err := checks.Find(ctx, d.cache, wl)
	if err != nil {
		return nil, err
	}
	seen := &observation{key: client.ObjectKeyFromObject(wl), World: race.World{Workload: wl, Check: check, Policy: members.Policy}}
	if err := seen.findJob(ctx, d.kinds, d.jobs, d.jobs.Uncached()); err != nil {
		return nil, err
	}
	if wl.Status.Admission != nil || workload.RunsRemotely(wl) {
		if seen.InSlice, err = d.tenants.Member(ctx, wl); err != nil {
			return nil, err
		}
	}
	if seen.Policy.Namespaces != nil {
		var namespace corev1.Namespace
		if err := d.cache.Get(ctx, client.ObjectKey{Name: wl.Namespace}, &namespace, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		seen.NamespaceLabels = namespace.Labels
	}
	if name := seen.clusterQueue(); name != "" && members.Automated() {
		var cq kueue.ClusterQueue
		if err := d.cache.Get(ctx, client.ObjectKey{Name: name}, &cq, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		seen.Pooled = autoquota.Pools(cq.Spec.ResourceGroups)
	}
	return seen, d.observeFleet(ctx, seen, members)
}

func (o *observation) findJob(ctx context.Context, kinds *jobs.Registry, cached, uncached jobstore.Reader) error {
	owner, owned := jobs.OwnerOf(o.Workload)
	entry, defined := kinds.Entry(owner.Kind)
	o.Unreadable = defined && entry.State == jobs.Blocked || kinds.UnservedOwner(o.Workload) != nil
	if !owned || !defined || o.Unreadable {
		return nil
	}
	o.Served, o.owner = true, owner

	readers := []jobstore.Reader{cached}
	if race.NeedsProofOfNoJob(o.Workload) {
		readers = append(readers, uncached)
	}
	for _, reader := range readers {
		job, err := reader.Get(ctx, owner)
		if err != nil {
			return err
		}
		if job != nil && jobs.Owns(job, o.Workload) {
			o.Job = job
			break
		}
	}
	return nil
}

// observeFleet lists the members in their order, and then the other workers.
func (d *Dispatcher) observeFleet(ctx context.Context, seen *observation, members checks.Fleet) (err error) {
	seen.Hub = d.hub
	if seen.Hub.Paused, err = d.paused(ctx); err != nil {
		return err
	}
	var list kueue.MultiKueueClusterList
	if err := d.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	registered := pointers(list.Items)
	slices.SortFunc(registered, func(a, b *kueue.MultiKueueCluster) int { return cmp.Compare(a.Name, b.Name) })

	seen.Sites, seen.connections = make([]race.Site, 0, len(registered)), make(map[string]*fleet.Connection, len(registered))
	places := make(map[string]int, len(members.Members))
	for at, name := range members.Members {
		places[name] = at
		seen.Sites = append(seen.Sites, race.Site{Name: name, Member: true, Profile: placement.Profile{Tier: members.Tiers[name]}})
	}
	for _, cluster := range registered {
		at, member := places[cluster.Name]
		if !member {
			at, seen.Sites = len(seen.Sites), append(seen.Sites, race.Site{Name: cluster.Name})
		}
		site, state, maintenance := &seen.Sites[at], d.fleet.State(cluster.Name), clusters.MaintenanceOf(cluster)
		site.Contact, site.Since = clusters.ContactOf(cluster, state), state.Since
		site.Labels, site.Cordoned, site.DrainAt = cluster.Labels, maintenance.Cordoned, maintenance.DrainAt
		if state.Connection != nil {
			site.LacksKind = state.Connection.Lacks(seen.owner.Kind)
			if state.Connection.Hides(seen.owner.Kind) {
				// Unknown is not absent: to this Workload the worker is out of reach.
				site.Contact = race.Silent
			}
		}
		seen.connections[cluster.Name] = state.Connection
	}
	return nil
}

// view fills in what the caches of site show.
func (o *observation) view(site *race.Site) {
	connection := o.connections[site.Name]
	if connection == nil {
		return
	}
	site.Copy, site.Job = connection.Copy(o.key), connection.JobFor(o.key)
	if site.Job == nil {
		site.Job = connection.Job(o.owner)
	}
}

func (o *observation) clusterQueue() string {
	if o.Workload == nil || o.Workload.Status.Admission == nil {
		return ""
	}
	return string(o.Workload.Status.Admission.ClusterQueue)
}

func (d *Dispatcher) paused(ctx context.Context) (bool, error) {
	var namespace corev1.Namespace
	err := d.cache.Get(ctx, client.ObjectKey{Name: d.namespace}, &namespace, client.UnsafeDisableDeepCopy)
	return isPaused(&namespace), client.IgnoreNotFound(err)
}

func isPaused(namespace client.Object) bool {
	return namespace.GetAnnotations()[regatta.PausedAnnotation] == "true"
}

// getWorkload returns nil if there is no such Workload.
func getWorkload(ctx context.Context, reader client.Reader, key types.NamespacedName) (*kueue.Workload, error) {
	return reads.Find[kueue.Workload](ctx, reader, key)
}
