package race

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// bar notes on which members the job's slice has no room for it.
func bar(places *budget.Places, key types.NamespacedName, world *World) {
	for i := range world.Sites {
		if site := &world.Sites[i]; site.Member && world.InSlice != nil {
			site.Bar = places.Bar(key, world.InSlice, site.Name, slices.Contains(world.Workload.Status.NominatedClusterNames, site.Name))
		}
	}
}

// stakeOf returns what the job takes of its slice on each worker once plan is stored, or nil.
func stakeOf(world *World, plan Plan) *budget.Stake {
	wl := world.Workload
	if plan.Workload != nil {
		wl = plan.Workload
	}
	if world.InSlice == nil || !workload.RunsRemotely(wl) && (world.Unreadable || !Racing(wl, world.Check)) {
		return nil
	}
	stake := &budget.Stake{Member: *world.InSlice, Priority: workload.Priority(wl), Since: workload.QueueTime(wl, false)}
	if workload.RunsRemotely(wl) {
		stake.Placed = RecordOf(wl).Cluster
		return stake
	}
	stake.Asked = wl.Status.NominatedClusterNames
	for i := range world.Sites {
		if site := &world.Sites[i]; site.Bar.Why != "" && !site.Bar.ForGood {
			stake.Barred = append(stake.Barred, site.Name)
		}
	}
	return stake
}
