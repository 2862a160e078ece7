package autoquota

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// rereadInterval is how often a connected worker's unreadable queues are looked at
// again, and the runs on a lost one. No event says that a cache has become current.
const rereadInterval = 3 * time.Second

// Reconciler reconciles the hub's ClusterQueues.
type Reconciler struct {
	client client.Client
	fleet  *fleet.Fleet
	queue  workqueue.TypedRateLimitingInterface[reconcile.Request]

	// following has the requests of the queues that news of a worker concerns.
	following sync.Map
	// lastRead has the fleet.Queues of each MultiKueueCluster, by UID.
	lastRead sync.Map
}

// Reconcile brings one queue's nominal quotas and its condition up to date.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
	cq := &kueue.ClusterQueue{}
	if err := r.client.Get(ctx, request.NamespacedName, cq); err != nil {
		r.following.Delete(request)
		return result, client.IgnoreNotFound(err)
	}
	// This comes before the reads, so that no change falls between the two.
	r.following.Store(request, nil)
	w, members, err := r.observeHub(ctx, cq)
	if err != nil {
		return result, err
	}
	if w.config == "" {
		r.following.Delete(request)
		if meta.FindStatusCondition(cq.Status.Conditions, kueue.MultiKueueManagerQuotaAutomation) == nil {
			return result, nil
		}
	}

	seen, err := r.observeWorkers(ctx, cq, members)
	if err != nil || seen.connecting {
		// A first attempt ends soon. Waiting for that keeps the hub's restart from causing writes.
		return result, err
	}
	w.workers, w.unknown = seen.workers, seen.unknown
	groups, automation := decide(w)
	if err := writes.IgnoreStale(r.store(ctx, cq, groups, automation)); err != nil {
		return result, err
	}
	if seen.stale {
		result.RequeueAfter = rereadInterval
	}
	return result, nil
}

// observeHub returns all of cq's world but the workers, and the names of those.
func (r *Reconciler) observeHub(ctx context.Context, cq *kueue.ClusterQueue) (w world, members []string, err error) {
	w.groups = cq.Spec.ResourceGroups
	for _, name := range slices.Compact(slices.Sorted(slices.Values(index.Checks(cq)))) {
		check := &kueue.AdmissionCheck{}
		if err := r.client.Get(ctx, client.ObjectKey{Name: name}, check); client.IgnoreNotFound(err) != nil {
			return w, nil, err
		}
		if check.Spec.ControllerName != kueue.MultiKueueControllerName {
			continue
		}
		w.checks = append(w.checks, name)
		behind, err := checks.Resolve(ctx, r.client, check)
		if err != nil {
			return w, nil, err
		}
		if behind.Automated() {
			w.config, w.problem, members = behind.Config.Name, behind.Problem, behind.Members
			if created := behind.Policy.Namespaces; created != nil {
				w.fallback = created.ClusterQueue
			}
		}
	}
	if w.config == "" {
		return w, nil, nil
	}

	var local kueue.LocalQueueList
	err = r.client.List(ctx, &local, client.MatchingFields{index.LocalQueueClusterQueue: cq.Name}, client.UnsafeDisableDeepCopy)
	for i := range local.Items {
		w.localQueues = append(w.localQueues, client.ObjectKeyFromObject(&local.Items[i]))
	}
	return w, members, err
}

// A survey is what the members of one queue's fleet show.
type survey struct {
	// workers and unknown are as in a [world].
	workers []queues
	unknown []string
	// connecting says that the rest is incomplete, since some worker has yet to be tried.
	connecting bool
	// stale says that it may change without an event.
	stale bool
}

func (r *Reconciler) observeWorkers(ctx context.Context, cq *kueue.ClusterQueue, members []string) (s survey, err error) {
	for _, name := range members {
		contact, known, current, err := r.observeWorker(ctx, name)
		if err != nil {
			return s, err
		}
		switch contact {
		case race.Connecting:
			return survey{connecting: true}, nil
		case race.Unregistered:
			continue
		case race.Lost, race.Gone:
			// Its jobs that wait for it keep their quota, which would otherwise be missing for the other workers.
			busy, err := r.runsOn(ctx, name, cq)
			if err != nil {
				return s, err
			}
			if !busy {
				continue
			}
		}
		if known != nil {
			s.workers = append(s.workers, known)
		} else {
			s.unknown = append(s.unknown, name)
		}
		s.stale = s.stale || contact != race.Silent && !current
	}
	return s, nil
}

// observeWorker returns how a worker stands and its last known queues, which are
// nil if this process has never read them.
func (r *Reconciler) observeWorker(ctx context.Context, name string) (contact race.Contact, known queues, current bool, err error) {
	cluster := &kueue.MultiKueueCluster{}
	if err := r.client.Get(ctx, types.NamespacedName{Name: name}, cluster); err != nil {
		return race.Unregistered, nil, false, client.IgnoreNotFound(err)
	}
	state := r.fleet.State(name)
	if contact = clusters.ContactOf(cluster, state); contact == race.Connected {
		if read, current := state.Connection.Queues(); current {
			r.lastRead.Store(cluster.UID, read)
			return contact, read, true, nil
		}
	}
	last, _ := r.lastRead.Load(cluster.UID)
	known, _ = last.(queues)
	return contact, known, false, nil
}

// runsOn reports whether a job that holds quota in cq may be running on worker.
func (r *Reconciler) runsOn(ctx context.Context, worker string, cq *kueue.ClusterQueue) (bool, error) {
	var reserved kueue.WorkloadList
	err := r.client.List(ctx, &reserved, client.MatchingFields{index.WorkloadClusterQueue: cq.Name}, client.UnsafeDisableDeepCopy)
	return slices.ContainsFunc(reserved.Items, func(wl kueue.Workload) bool { return race.RunsOn(&wl, worker) }), err
}

// store writes the quota, and then the condition. A refusal of the first shows in the second.
func (r *Reconciler) store(ctx context.Context, cq *kueue.ClusterQueue, groups []kueue.ResourceGroup, automation metav1.Condition) error {
	stored := cq.DeepCopy()
	stored.Spec.ResourceGroups = groups
	refusal := writes.Object(ctx, r.client, cq, stored)
	if apierrors.IsInvalid(refusal) || apierrors.IsForbidden(refusal) {
		stored, automation = cq, unsupported("the API server refuses the change, which will be tried again: %v", refusal)
	} else if refusal != nil {
		return refusal
	}

	explained := stored.DeepCopy()
	automation.ObservedGeneration = stored.Generation
	meta.SetStatusCondition(&explained.Status.Conditions, automation)
	return cmp.Or(writes.Status(ctx, r.client, stored, explained), refusal)
}
