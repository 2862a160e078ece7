package dispatch

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

// Opening returns the handler for what a new connection to worker sees.
func (d *Dispatcher) Opening(worker string) fleet.Handler {
	d.mu.Lock()
	defer d.mu.Unlock()
	book := d.ledger.Open(worker)

	return func(object client.Object, deleted bool) {
		d.mu.Lock()
		isCopy := enter(book, object, deleted)
		d.mu.Unlock()
		if isCopy {
			d.enqueue(workloadKey(object))
		} else {
			d.enqueue(wholeLine)
		}
	}
}

// enter puts a worker's object in its book, and reports whether it is a copy.
func enter(book *placement.Book, object client.Object, deleted bool) (isCopy bool) {
	switch object := object.(type) {
	case *kueue.ClusterQueue:
		book.SetClusterQueue(object, deleted, time.Now())
	case *kueue.Cohort:
		book.SetCohort(object, deleted)
	case *kueue.LocalQueue:
		book.SetLocalQueue(object, deleted)
	case *kueue.AdmissionCheck:
		book.SetAdmissionCheck(object, deleted)
	case *kueue.Workload:
		book.SetCopy(object, deleted, time.Now())
		return true
	default:
		return true
	}
	return false
}

// sweep is a backstop. Each copy's removal is already due to some event, and is
// decided the same way whichever brings it up.
func (d *Dispatcher) sweep(ctx context.Context) {
	d.enqueueCopies(ctx)
	metrics.Sweeping()
}

func (d *Dispatcher) enqueueCopies(ctx context.Context) {
	var registered kueue.MultiKueueClusterList
	if err := d.cache.List(ctx, &registered, client.UnsafeDisableDeepCopy); err != nil {
		return
	}
	for i := range registered.Items {
		if connection := d.fleet.State(registered.Items[i].Name).Connection; connection != nil {
			for _, remote := range slices.Concat(connection.Copies(), connection.Jobs()) {
				d.enqueue(workloadKey(remote))
			}
		}
	}
}

// Review returns what dispatch knows about a connected worker.
func (d *Dispatcher) Review(ctx context.Context, cluster *kueue.MultiKueueCluster, connection *fleet.Connection) (clusters.Findings, error) {
	worker := cluster.Name
	var findings clusters.Findings
	if !clusters.MaintenanceOf(cluster).DrainAt.IsZero() {
		var err error
		if findings.Busy, err = d.busy(ctx, worker, connection); err != nil {
			return findings, err
		}
	}
	d.mu.Lock()
	if book := d.ledger.Book(worker); book != nil {
		findings.Unresponsive = book.Unresponsive(time.Now())
	}
	d.mu.Unlock()

	paused, err := d.paused(ctx)
	if err != nil {
		return findings, err
	}
	for _, job := range connection.Jobs() {
		// Unless dispatch is paused, what this hub made is known or on its way out.
		if !paused && d.hub.ClaimOn(job, nil) == race.Orphaned {
			continue
		}
		wl, err := getWorkload(ctx, d.cache, workloadKey(job))
		if err != nil {
			return findings, err
		}
		if d.hub.ClaimOn(job, wl) != race.Ours {
			findings.UnknownRuns = append(findings.UnknownRuns, client.ObjectKeyFromObject(job).String())
		}
	}
	return findings, nil
}

// Forget drops the ledger's book for a worker that is no longer registered.
func (d *Dispatcher) Forget(worker string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ledger.Close(worker)
}

func workloadKey(remote client.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: remote.GetNamespace(), Name: race.WorkloadNameOf(remote)}
}
