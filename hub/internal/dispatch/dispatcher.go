// Package dispatch carries out the race for each Workload of a hub.
//
// Start at [Dispatcher.Reconcile]: it observes, asks package race, stores the
// answer on the hub, and only then calls the workers. It decides nothing itself.
//
// Calls to workers run in the background and report back by asking for another
// decision, so a worker that hangs holds up no reconciler.
package dispatch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// afterConflict is when to decide again if the change that caused a conflict
// brings no event that concerns dispatch.
const afterConflict = time.Second

// Dispatcher reconciles Workload names: the hub's Workload and all its copies.
type Dispatcher struct {
	// BeforeRemoval is given a worker's copy of a job just before that is deleted, and the UID of
	// the hub Workload that it served. It may take a moment, which holds up no other job's call.
	BeforeRemoval func(ctx context.Context, worker *fleet.Connection, hub race.Hub, remote jobs.Job, workload types.UID)

	// client's reads wait for this process's own writes. cache's never wait, and
	// uncached's go to the API server.
	client          client.Client
	cache, uncached client.Reader

	events    events.EventRecorder
	kinds     *jobs.Registry
	jobs      *jobstore.Store
	fleet     *fleet.Fleet
	tenants   *tenancy.Reader
	hub       race.Hub
	namespace string
	queue     workqueue.TypedRateLimitingInterface[reconcile.Request]

	// leadingSince is when it was first asked, which only a leader does.
	leadingSince func() time.Time
	linedUp      sync.Once

	// hubQueuesRead says that the ledger has the latest of the hub's own queues.
	hubQueuesRead atomic.Bool
	fairSharing   bool

	// mu makes each decision and its entry in the ledger one step, so that two
	// jobs never count on the same room. It is never held across I/O.
	mu       sync.Mutex
	ledger   placement.Ledger
	memories map[types.NamespacedName]*race.Memory

	// reserving has the version of each Workload whose reservation is being written.
	reserving map[types.NamespacedName]string
}

// Reconcile takes the next steps for one Workload name.
func (d *Dispatcher) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if d.lineUp(ctx); request.NamespacedName == wholeLine {
		return d.allot(ctx)
	}
	seen, err := d.observe(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}

	d.mu.Lock()
	if d.awaitsReservation(seen) {
		d.mu.Unlock()
		return reconcile.Result{}, nil
	}
	plan := d.decide(seen)
	seen.Memory.Decided()
	d.remember(seen, plan)
	d.mu.Unlock()

	// Record first: after a crash, the next leader must find the same winner.
	if err := d.store(ctx, seen, plan); err != nil {
		if err := writes.IgnoreStale(err); err != nil {
			return reconcile.Result{}, err
		}
		return reconcile.Result{RequeueAfter: afterConflict}, nil
	}
	d.announce(seen, plan.News)
	for _, call := range plan.Calls {
		d.send(ctx, seen, call)
	}

	if plan.Wake.IsZero() {
		return reconcile.Result{}, nil
	}
	priority := 0
	if race.Racing(seen.Workload, seen.Check) && len(seen.Share.Workers) == 0 {
		// A long backlog saying why it waits must not hold up the job that is given room.
		priority = -1
	}
	return reconcile.Result{RequeueAfter: max(time.Until(plan.Wake), time.Millisecond), Priority: &priority}, nil
}

// decide consults the ledger, and enters the plan there. The caller holds d.mu.
func (d *Dispatcher) decide(seen *observation) race.Plan {
	d.complete(seen)
	plan, woken := race.Consult(&d.ledger, seen.key, &seen.World)
	d.wake(woken)
	return plan
}

// complete adds to what was seen all that must be read under d.mu.
func (d *Dispatcher) complete(seen *observation) {
	seen.Hub.Since, seen.Now = d.leadingSince(), time.Now()
	if seen.Memory = d.memories[seen.key]; seen.Memory == nil {
		seen.Memory = &race.Memory{}
	}
	for i := range seen.Sites {
		// Read after the memory, a cache is never older than the calls that it notes.
		seen.view(&seen.Sites[i])
	}
	d.lookAround()
}

// remember keeps the Workload's memory for as long as anything may come of it.
// The caller holds d.mu.
func (d *Dispatcher) remember(seen *observation, plan race.Plan) {
	if len(plan.Calls) == 0 && plan.Wake.IsZero() && seen.Memory.Idle() && !race.Racing(seen.Workload, seen.Check) {
		delete(d.memories, seen.key)
		return
	}
	d.memories[seen.key] = seen.Memory
}

// store makes the plan's writes to the hub, and leaves the stored Workload in seen.
func (d *Dispatcher) store(ctx context.Context, seen *observation, plan race.Plan) error {
	if len(plan.JobEdits) > 0 {
		if err := d.jobs.Apply(writes.Urgent(ctx), seen.Job.Kind(), plan.JobEdits); err != nil {
			return err
		}
	}
	if plan.Workload == nil {
		return nil
	}
	if workload.RunsRemotely(seen.Workload) && !workload.RunsRemotely(plan.Workload) {
		ctx = writes.Urgent(ctx)
	}
	if err := writes.WorkloadStatus(ctx, d.client, seen.Workload, plan.Workload); err != nil {
		return err
	}
	seen.Workload = plan.Workload
	return nil
}

// announce puts news on the job, which is where its user looks.
func (d *Dispatcher) announce(seen *observation, all []race.News) {
	for _, news := range all {
		var subject client.Object = seen.Workload
		if seen.Job != nil {
			subject = seen.Job.Object()
		}
		severity := corev1.EventTypeWarning
		if news.Good() {
			severity = corev1.EventTypeNormal
		}
		d.events.Eventf(subject, nil, severity, string(news.Topic), "Dispatch", "%.1000s", news.Message)

		metrics.DispatchEvent(news.Worker, string(news.Topic))
		if news.Topic == race.Placed {
			metrics.AdmittedRemotely(seen.clusterQueue(), news.Worker)
			metrics.Raced(seen.Now.Sub(workload.ReservedAt(seen.Workload)))
		}
	}
}

func (d *Dispatcher) enqueue(key types.NamespacedName) {
	d.queue.Add(reconcile.Request{NamespacedName: key})
}
