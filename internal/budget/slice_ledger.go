package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// WaitingForSliceQuota is the pending reason of a Workload that its slice has no room for.
const WaitingForSliceQuota = "WaitingForSliceQuota"

// Ledger returns how to make an empty account of each slice across a fleet of those workers.
//
// Besides its own bounds, a slice and each of its namespaces have the sums of their bounds on
// the workers. Jobs beyond those could not be placed, and would hold the queue's quota meanwhile.
func (s *Slices) Ledger(workers []string) func() admit.Ledger {
	return func() admit.Ledger {
		l := sliceLedger{}
		for name, slice := range s.byName {
			l[tenant{slice: name}] = []sliceAccount{
				{"quota across the fleet", "its sliceQuota", amounts(Hard(slice.Spec.SliceQuota.Resources.Bounds)), account{}},
				{"quota on all workers together", "its clusterQuota", slice.onAll(workers, ""), account{}},
			}
			for _, namespace := range slice.Listed() {
				l[tenant{name, namespace}] = []sliceAccount{
					{"quota for this namespace on all workers together", "its namespaceQuota", slice.onAll(workers, namespace), account{}},
				}
			}
		}
		return l
	}
}

// onAll sums the amounts that the slice, or one of its namespaces, has a bound for on every worker.
func (s *Slice) onAll(workers []string, namespace string) quota.Requests {
	var sum quota.Requests
	for i, worker := range workers {
		bound := amounts(Hard(s.On(worker).Resources))
		// A namespace's bounds are within its cluster's.
		maps.Copy(bound, amounts(Hard(s.In(worker, namespace).Resources.Bounds)))
		if i > 0 {
			maps.DeleteFunc(bound, func(name corev1.ResourceName, _ quota.Amount) bool { _, has := sum[name]; return !has })
		}
		for name := range bound {
			bound[name] = bound[name].Plus(sum[name])
		}
		sum = bound
	}
	return sum
}

// tenant is a slice, or one of its namespaces.
type tenant struct{ slice, namespace string }

type sliceLedger map[tenant][]sliceAccount

type sliceAccount struct {
	// what names the bound, and field where to raise it.
	what, field string
	bound       quota.Requests
	used        account
}

func (l sliceLedger) accountsOf(g *admit.Grant) []sliceAccount {
	slice := g.Workload.Tenant.Slice
	return slices.Concat(l[tenant{slice: slice}], l[tenant{slice, g.Workload.Key.Namespace}])
}

func costOf(g *admit.Grant) quota.Requests { return Cost(g.Workload.Tenant.PerPod, g.Counts()) }

func (l sliceLedger) Add(g *admit.Grant)    { l.post(g, (*quota.Sum).Add) }
func (l sliceLedger) Remove(g *admit.Grant) { l.post(g, (*quota.Sum).Remove) }

func (l sliceLedger) post(g *admit.Grant, change func(*quota.Sum, quota.Amount)) {
	for _, a := range l.accountsOf(g) {
		if len(a.bound) > 0 {
			a.used.post(costOf(g), change)
		}
	}
}

func (l sliceLedger) Fits(g *admit.Grant) bool {
	return !slices.ContainsFunc(l.accountsOf(g), func(a sliceAccount) bool { return len(a.bound) > 0 && a.used.over(a.bound, costOf(g)) != nil })
}

// Rivals are the slice's other jobs. Whether one may be preempted is for the queues to say.
func (l sliceLedger) Rivals(g *admit.Grant) func(*admit.Grant) bool {
	return func(v *admit.Grant) bool { return v.Workload.Tenant.Slice == g.Workload.Tenant.Slice }
}

func (l sliceLedger) Explain(g *admit.Grant) (why admit.Pending) {
	slice, cost := g.Workload.Tenant.Slice, costOf(g)
	for _, a := range l.accountsOf(g) {
		if never := a.lacks(nil, cost, "at most"); never != "" {
			return admit.Pending{Reason: kueue.WorkloadExceedsMaxQuota, Message: fmt.Sprintf(
				"It can never fit slice %q, whose %s is %s. Ask for less, or raise %s.", slice, a.what, never, a.field)}
		}
		if now := a.lacks(a.used, cost, "free"); now != "" && why.Reason == "" {
			why = admit.Pending{Reason: WaitingForSliceQuota, Message: fmt.Sprintf("It waits for slice %q, whose %s is %s.", slice, a.what, now)}
		}
	}
	return why
}

func (a sliceAccount) lacks(used account, cost quota.Requests, hasWhat string) string {
	var all []string
	for _, name := range used.over(a.bound, cost) {
		all = append(all, shortfall(name, cost[name], used.free(a.bound, name), hasWhat))
	}
	return strings.Join(all, "; ")
}
