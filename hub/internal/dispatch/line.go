package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// wholeLine is the key that asks for room to be allotted anew. No Workload has it.
var wholeLine types.NamespacedName

// allot shares out the fleet's room after a change that is not any one job's.
func (d *Dispatcher) allot(ctx context.Context) (reconcile.Result, error) {
	if err := d.readHubQueues(ctx); err != nil {
		return reconcile.Result{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lookAround()
	d.wake(d.ledger.Allot(time.Now()))
	return reconcile.Result{}, nil
}

// wake follows an allotment. The caller holds d.mu.
func (d *Dispatcher) wake(keys []types.NamespacedName) {
	for _, key := range keys {
		d.enqueue(key)
	}
	if next := d.ledger.NextAllotment(); !next.IsZero() {
		d.queue.AddAfter(reconcile.Request{NamespacedName: wholeLine}, time.Until(next))
	}
}

// lookAround tells the ledger how much of each worker is in sight. The caller holds d.mu.
func (d *Dispatcher) lookAround() {
	for worker, book := range d.ledger.Books() {
		switch connection := d.fleet.State(worker).Connection; {
		case connection == nil:
			book.See(placement.Offline)
		case connection.ShowsRoom():
			book.See(placement.Clear)
		default:
			book.See(placement.Blind)
		}
	}
}

// readHubQueues gives the ledger the hub's own queues, if they have changed.
func (d *Dispatcher) readHubQueues(ctx context.Context) error {
	if d.hubQueuesRead.Swap(true) {
		return nil
	}
	var (
		queues  kueue.ClusterQueueList
		cohorts kueue.CohortList
	)
	if err := errors.Join(d.cache.List(ctx, &queues, client.UnsafeDisableDeepCopy), d.cache.List(ctx, &cohorts, client.UnsafeDisableDeepCopy)); err != nil {
		d.hubQueuesRead.Store(false)
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ledger.SetHub(pointers(queues.Items), pointers(cohorts.Items), d.fairSharing)
	return nil
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

// lineUp puts every waiting job in line before a new leader acts on any, so that none
// gets room or a copy out of turn. One that it misses joins when it is reconciled.
func (d *Dispatcher) lineUp(ctx context.Context) {
	d.linedUp.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		all := d.concerned(ctx)
		// Among equals, those that have copies were ahead before.
		slices.SortFunc(all, func(a, b *kueue.Workload) int {
			return cmp.Or(cmp.Compare(workload.Priority(b), workload.Priority(a)), workload.QueueTime(a, false).Compare(workload.QueueTime(b, false)),
				cmp.Compare(len(b.Status.NominatedClusterNames), len(a.Status.NominatedClusterNames)), cmp.Compare(a.Name, b.Name))
		})
		if d.readHubQueues(ctx) != nil {
			return
		}
		// Runs come first, since they use up their slices' room.
		runs := slices.DeleteFunc(slices.Clone(all), func(wl *kueue.Workload) bool { return !workload.RunsRemotely(wl) })
		for _, wl := range append(runs, slices.DeleteFunc(all, workload.RunsRemotely)...) {
			if seen, err := d.observeAround(ctx, wl); err == nil && (race.Racing(wl, seen.Check) || seen.InSlice != nil) {
				d.mu.Lock()
				d.decide(seen)
				d.mu.Unlock()
			}
		}
	})
}
