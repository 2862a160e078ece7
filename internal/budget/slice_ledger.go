package budget

import (
	"fmt"
	"strings"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// WaitingForSliceQuota is the pending reason of a Workload that its slice has no room for.
const WaitingForSliceQuota = "WaitingForSliceQuota"

// Ledger returns an empty account of each slice's bounds across the fleet.
func (s *Slices) Ledger() admit.Ledger {
	l := sliceLedger{}
	for name, slice := range s.byName {
		l[name] = sliceAccount{amounts(Hard(slice.Spec.SliceQuota.Resources.Bounds)), account{}}
	}
	return l
}

type sliceLedger map[string]sliceAccount

type sliceAccount struct {
	bound quota.Requests
	used  account
}

func costOf(g *admit.Grant) quota.Requests { return Cost(g.Workload.Tenant.PerPod, g.Counts()) }

func (l sliceLedger) Add(g *admit.Grant)    { l.post(g, (*quota.Sum).Add) }
func (l sliceLedger) Remove(g *admit.Grant) { l.post(g, (*quota.Sum).Remove) }

func (l sliceLedger) post(g *admit.Grant, change func(*quota.Sum, quota.Amount)) {
	if a, known := l[g.Workload.Tenant.Slice]; known {
		a.used.post(costOf(g), change)
	}
}

func (l sliceLedger) Fits(g *admit.Grant) bool {
	a := l[g.Workload.Tenant.Slice]
	return len(a.bound) == 0 || a.used.over(a.bound, costOf(g)) == nil
}

// Rivals are the slice's other jobs. Whether one may be preempted is for the queues to say.
func (l sliceLedger) Rivals(g *admit.Grant) func(*admit.Grant) bool {
	return func(v *admit.Grant) bool { return v.Workload.Tenant.Slice == g.Workload.Tenant.Slice }
}

func (l sliceLedger) Explain(g *admit.Grant) admit.Pending {
	slice := g.Workload.Tenant.Slice
	a, cost := l[slice], costOf(g)
	lacks := func(used account, hasWhat string) string {
		var all []string
		for _, name := range used.over(a.bound, cost) {
			all = append(all, shortfall(name, cost[name], used.free(a.bound, name), hasWhat))
		}
		return strings.Join(all, "; ")
	}
	if never := lacks(nil, "at most"); never != "" {
		return admit.Pending{Reason: kueue.WorkloadExceedsMaxQuota, Message: fmt.Sprintf(
			"It asks for more than slice %q may ever have across the fleet, which is %s. Ask for less, or raise its sliceQuota.", slice, never)}
	}
	return admit.Pending{Reason: WaitingForSliceQuota, Message: fmt.Sprintf("It waits for slice %q, whose quota across the fleet is %s.", slice, lacks(a.used, "free"))}
}
