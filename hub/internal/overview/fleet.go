// Package overview sums up a hub's fleet, queues and jobs, from objects that it is given.
//
// [Worker], [Quota.Queues] and [Select] each answer one view. They do no I/O, and the
// same objects in any order give the same answer.
package overview

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Quota is one cluster's ClusterQueues and Cohorts.
type Quota struct {
	ClusterQueues []*kueue.ClusterQueue
	Cohorts       []*kueue.Cohort
}

// Worker describes a worker that stands so with the hub. It leaves Jobs and Resources out.
func Worker(cluster *kueue.MultiKueueCluster, contact race.Contact) views.Worker {
	w := views.Worker{
		TypeMeta:   views.Kind("Worker"),
		ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, UID: cluster.UID, Labels: cluster.Labels, CreationTimestamp: cluster.CreationTimestamp},
	}
	conditions := cluster.Status.Conditions
	if cordoned := meta.FindStatusCondition(conditions, regatta.ClusterCordoned); cordoned != nil {
		w.Maintenance = cordoned.Reason
	}
	if unresponsive := meta.FindStatusCondition(conditions, regatta.ClusterUnresponsive); contact == race.Connected {
		w.Health = views.Healthy
		if unresponsive != nil {
			w.Health, w.Message = views.Unresponsive, unresponsive.Message
		}
		return w
	}
	w.Health, w.Message = views.Unreachable, "The hub is connecting to it."
	if contact == race.Lost || contact == race.Gone {
		w.Health = views.Lost
	}
	if meta.IsStatusConditionFalse(conditions, kueue.MultiKueueClusterActive) {
		w.Message = meta.FindStatusCondition(conditions, kueue.MultiKueueClusterActive).Message
	}
	return w
}

// Runs counts the Workloads that have a run, by worker.
func Runs(workloads []kueue.Workload) map[string]int {
	counts := map[string]int{}
	for i := range workloads {
		if wl := &workloads[i]; workload.RunsRemotely(wl) {
			counts[race.RecordOf(wl).Cluster]++
		}
	}
	return counts
}

// Resources sums all of a cluster's quota, and what is reserved of it.
func (q Quota) Resources() []views.Resource {
	all := tally{}
	for _, cq := range q.ClusterQueues {
		all.add(tallyOf(cq.Spec.ResourceGroups, cq.Status.FlavorsReservation))
	}
	for _, cohort := range q.Cohorts {
		all.add(tallyOf(cohort.Spec.ResourceGroups, nil))
	}
	return all.resources(false)
}

// tally has the quota and use of each resource in each flavor.
type tally map[quota.Pair]*views.Resource

func (t tally) of(pair quota.Pair) *views.Resource {
	if t[pair] == nil {
		t[pair] = &views.Resource{Flavor: string(pair.Flavor), Name: pair.Resource}
	}
	return t[pair]
}

func tallyOf(groups []kueue.ResourceGroup, reserved []kueue.FlavorUsage) tally {
	t := tally{}
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for _, r := range flavor.Resources {
				t.of(quota.Pair{Flavor: flavor.Name, Resource: r.Name}).Quota.Add(r.NominalQuota)
			}
		}
	}
	for _, flavor := range reserved {
		for _, r := range flavor.Resources {
			t.of(quota.Pair{Flavor: flavor.Name, Resource: r.Name}).Used.Add(r.Total)
		}
	}
	return t
}

func (t tally) add(other tally) {
	for pair, r := range other {
		t.of(pair).Quota.Add(r.Quota)
		t.of(pair).Used.Add(r.Used)
	}
}

// resources lists t by name. Only what has a parent can borrow.
func (t tally) resources(borrows bool) (all []views.Resource) {
	for _, r := range t {
		shown := views.Resource{Flavor: r.Flavor, Name: r.Name, Quota: r.Quota.DeepCopy(), Used: r.Used.DeepCopy()}
		if borrows && r.Used.Cmp(r.Quota) > 0 {
			shown.Borrowed = r.Used.DeepCopy()
			shown.Borrowed.Sub(r.Quota)
		}
		all = append(all, shown)
	}
	slices.SortFunc(all, func(a, b views.Resource) int {
		return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Name, b.Name))
	})
	return all
}
