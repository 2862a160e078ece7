package dispatch

import (
	"context"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// hookTimeout bounds the core's wait for a cache that is still filling.
const hookTimeout = time.Second

// Reserving adds the first nomination to the write that reserves wl's quota. It
// only saves a write: a Workload that gets none here gets one when it is reconciled.
func (d *Dispatcher) Reserving(wl *kueue.Workload) (abandon func()) {
	d.lineUp(context.Background())
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	seen, err := d.observeAround(ctx, wl)
	if err != nil || !race.Racing(wl, seen.Check) {
		return nil
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if plan := d.decide(seen); plan.Workload != nil {
		wl.Status.NominatedClusterNames = plan.Workload.Status.NominatedClusterNames
	}
	d.reserving[seen.key] = wl.ResourceVersion
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		// Deciding on what is really stored takes the job out of the ledger.
		delete(d.reserving, seen.key)
		d.enqueue(seen.key)
	}
}

// awaitsReservation reports whether the ledger is ahead of the Workload that was seen,
// whose reservation is about to be stored. The caller holds d.mu.
func (d *Dispatcher) awaitsReservation(seen *observation) bool {
	if version, pending := d.reserving[seen.key]; pending && seen.Workload != nil && seen.Workload.ResourceVersion == version {
		return true
	}
	delete(d.reserving, seen.key)
	return false
}

// Stoppable reports whether evicting wl would free its quota, which it does not
// while its worker is out of reach or its kind cannot be read.
func (d *Dispatcher) Stoppable(wl *kueue.Workload) bool {
	record := race.RecordOf(wl)
	if wl.Status.ClusterName == nil && !record.Live {
		return true
	}
	owner, _ := jobs.OwnerOf(wl)
	if entry, defined := d.kinds.Entry(owner.Kind); defined && entry.State == jobs.Blocked {
		return false
	}
	return d.fleet.State(ptr.Deref(wl.Status.ClusterName, record.Cluster)).Connection != nil
}

// Sites returns the workers on which wl could run with that admission, unless it would not be dispatched.
func (d *Dispatcher) Sites(wl *kueue.Workload, admission *kueue.Admission, cq *kueue.ClusterQueue) (sites []admit.Site, bound bool) {
	seen, err := d.suppose(wl, admission, cq)
	if err != nil || seen.Check == "" {
		// In doubt nobody is evicted. The core asks again within a second.
		return nil, err != nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.complete(seen)
	return race.Sites(&d.ledger, seen.key, &seen.World), true
}

// Class differs between Workloads that, with equal requests, may not go to the same workers.
func (d *Dispatcher) Class(wl *kueue.Workload) string {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	seen := &observation{key: client.ObjectKeyFromObject(wl), World: race.World{Workload: wl}}
	if err := seen.findJob(ctx, d.kinds, d.jobs, d.jobs.Uncached()); err != nil {
		return string(wl.UID)
	}
	return race.Class(seen.World)
}

// Claimed keeps other jobs off the room that these preemptors count on.
func (d *Dispatcher) Claimed(claims []admit.Claim) {
	var held []placement.Claim
	for _, claim := range claims {
		if seen, err := d.suppose(claim.Workload.Object, claim.Admission, nil); err == nil {
			d.mu.Lock()
			held = append(held, placement.Claim{Key: seen.key, Demand: race.Demand(&d.ledger, &seen.World), Worker: claim.Site})
			d.mu.Unlock()
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ledger.SetClaims(held)
	d.enqueue(wholeLine)
}

// suppose observes wl as it would be with that admission. cq is looked up if it is nil.
func (d *Dispatcher) suppose(wl *kueue.Workload, admission *kueue.Admission, cq *kueue.ClusterQueue) (*observation, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	supposed := wl.DeepCopy()
	supposed.Status.Admission = admission
	if cq == nil {
		cq = &kueue.ClusterQueue{}
		if err := d.cache.Get(ctx, client.ObjectKey{Name: string(admission.ClusterQueue)}, cq, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	workload.ListChecks(supposed, cq, time.Now())
	return d.observeAround(ctx, supposed)
}
