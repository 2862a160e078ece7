package admit_test

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

const namespace = "team"

// A cluster stands in for the API server and the core's owner. It stores
// objects, and performs decisions as conditional writes.
type cluster struct {
	options admit.Options
	budgets []func() admit.Ledger
	core    *admit.Core
	now     time.Time

	queues      map[string]*kueue.ClusterQueue
	cohorts     map[string]*kueue.Cohort
	flavors     map[string]*kueue.ResourceFlavor
	checks      map[string]*kueue.AdmissionCheck
	localQueues map[string]*kueue.LocalQueue
	labels      map[string]string
	workloads   map[string]*admit.Workload
	// fleet is nil unless the cluster is a hub.
	fleet *fleet
	floor floor

	inFlight []admit.Decision
	// admissions and preemptions have the last that was stored for each Workload.
	admissions  map[string]*kueue.Admission
	preemptions map[string]*admit.Preempt
	// history has every decision that was stored.
	history []admit.Decision
}

func newCluster(options admit.Options) *cluster {
	return &cluster{
		options:     options,
		core:        admit.New(options),
		floor:       newFloor(),
		now:         time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		queues:      map[string]*kueue.ClusterQueue{},
		cohorts:     map[string]*kueue.Cohort{},
		flavors:     map[string]*kueue.ResourceFlavor{},
		checks:      map[string]*kueue.AdmissionCheck{},
		localQueues: map[string]*kueue.LocalQueue{},
		workloads:   map[string]*admit.Workload{},
		admissions:  map[string]*kueue.Admission{},
		preemptions: map[string]*admit.Preempt{},
	}
}

func keyOf(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: name}
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// rebuilt returns the core that a new leader would have. Workloads come first,
// since nothing says in what order a leader hears of things.
func (c *cluster) rebuilt() *admit.Core {
	core := admit.New(c.options)
	// A map's order would keep a failing seed from failing again.
	for _, name := range sorted(c.workloads) {
		core.SetWorkload(c.workloads[name])
	}
	for _, name := range sorted(c.localQueues) {
		core.SetLocalQueue(c.localQueues[name])
	}
	for _, cq := range c.queues {
		core.SetClusterQueue(cq)
	}
	for _, cohort := range c.cohorts {
		core.SetCohort(cohort)
	}
	for _, flavor := range c.flavors {
		core.SetFlavor(flavor)
	}
	for _, check := range c.checks {
		core.SetAdmissionCheck(check)
	}
	core.SetNamespace(namespace, c.labels)
	core.SetBudgets(c.budgets)
	c.floor.tell(core)
	return core
}

func (c *cluster) restart() {
	c.core, c.inFlight = c.rebuilt(), nil
	if c.fleet != nil {
		c.fleet.claims = nil
	}
}

func (c *cluster) setQueue(cq *kueue.ClusterQueue) {
	c.queues[cq.Name] = cq
	c.core.SetClusterQueue(cq)
}

func (c *cluster) setCohort(cohort *kueue.Cohort) {
	c.cohorts[cohort.Name] = cohort
	c.core.SetCohort(cohort)
}

func (c *cluster) setFlavor(flavor *kueue.ResourceFlavor) {
	c.flavors[flavor.Name] = flavor
	c.core.SetFlavor(flavor)
}

func (c *cluster) setLocalQueue(name string, spec kueue.LocalQueueSpec) {
	lq := &kueue.LocalQueue{Spec: spec}
	lq.Namespace, lq.Name = namespace, name
	c.localQueues[name] = lq
	c.core.SetLocalQueue(lq)
}

func (c *cluster) submit(name string, w admit.Workload) {
	c.now = c.now.Add(time.Second)
	w.Key, w.UID, w.QueuedAt = keyOf(name), types.UID(name), c.now
	c.workloads[name] = &w
	c.core.SetWorkload(&w)
}

// edit stores a new version of a Workload.
func (c *cluster) edit(name string, change func(*admit.Workload)) {
	w := *c.workloads[name]
	w.PodSets = slices.Clone(w.PodSets)
	if w.Reservation != nil {
		w.Reservation = new(*w.Reservation)
	}
	change(&w)
	c.workloads[name] = &w
	c.core.SetWorkload(&w)
}

func (c *cluster) release(name string) {
	c.edit(name, func(w *admit.Workload) { w.Reservation = nil })
	if c.fleet != nil {
		delete(c.fleet.runsAt, name)
	}
}

func (c *cluster) finish(name string) {
	delete(c.workloads, name)
	c.core.DeleteWorkload(keyOf(name))
}

// decide puts all the core's decisions in flight, and returns them.
func (c *cluster) decide() []admit.Decision {
	c.now = c.now.Add(time.Second)
	decisions := append(c.core.Decide(c.now), c.core.Explain(len(c.workloads))...)
	c.inFlight = append(c.inFlight, decisions...)
	if claims, changed := c.core.Claims(); changed {
		c.fleet.claims = claims
	}
	return decisions
}

// complete ends the i-th write in flight. It lands only if it may, and if the
// Workload is still as the decision saw it.
func (c *cluster) complete(i int, mayLand bool) {
	d := c.inFlight[i]
	c.inFlight = slices.Delete(c.inFlight, i, i+1)
	if name := d.Workload.Key.Name; mayLand && c.workloads[name] == d.Workload {
		c.history = append(c.history, d)
		if d.Reserve != nil && c.fleet != nil {
			c.dispatch(name, usageOf(d.Reserve))
		}
		c.edit(name, func(w *admit.Workload) { apply(d, w, c.now) })
		if d.Reserve != nil {
			c.admissions[name] = d.Reserve
		} else if d.Preempt != nil {
			c.preemptions[name] = d.Preempt
		} else if d.Revise != nil {
			c.floor.revisions[name] = d.Revise
		}
	}
	c.core.Settle(d)
}

// flush decides and writes until the core has no more to say.
func (c *cluster) flush() {
	for c.decide(); len(c.inFlight) > 0; c.decide() {
		for len(c.inFlight) > 0 {
			c.complete(0, true)
		}
	}
}

// names returns those of the stored Workloads that pass the test.
func (c *cluster) names(test func(*admit.Workload) bool) []string {
	return slices.DeleteFunc(sorted(c.workloads), func(name string) bool { return !test(c.workloads[name]) })
}

func isWaiting(w *admit.Workload) bool  { return w.Reservation == nil }
func isReserved(w *admit.Workload) bool { return w.Reservation != nil }
func isRunning(w *admit.Workload) bool  { return isReserved(w) && !w.Reservation.Evicted }
func isEvicted(w *admit.Workload) bool  { return isReserved(w) && w.Reservation.Evicted }

func apply(d admit.Decision, w *admit.Workload, now time.Time) {
	switch {
	case d.Reserve != nil:
		w.Reported = admit.Pending{}
		w.Reservation = &admit.Reservation{
			ClusterQueue: string(d.Reserve.ClusterQueue), Usage: usageOf(d.Reserve), At: now,
			Admitted: d.ClusterQueue.Spec.AdmissionChecksStrategy == nil,
			Placed:   placedBy(d.Reserve, w, false),
		}
	case d.Revise != nil:
		applyRevision(d.Revise, w.Reservation)
	case d.Preempt != nil:
		w.Reservation.Evicted = true
	default:
		w.Reported = *d.Wait
	}
}

func usageOf(admission *kueue.Admission) quota.Usage {
	var u quota.Usage
	for _, set := range admission.PodSetAssignments {
		for name, q := range set.ResourceUsage {
			amount, err := quota.AmountOf(name, q)
			if err != nil {
				panic(err)
			}
			u = u.Plus(quota.Pair{Flavor: set.Flavors[name], Resource: name}, amount)
		}
	}
	return u
}
