package race

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Consult completes world from the ledger, decides, and enters the plan there. It also
// returns the Workloads that have cause to decide again, which may include this one.
func Consult(ledger *placement.Ledger, key types.NamespacedName, world *World) (plan Plan, woken []types.NamespacedName) {
	job := placement.Job{Workload: world.Workload}
	switch wl := world.Workload; {
	case Racing(wl, world.Check):
		job.Demand = Demand(ledger, world)
	case wl != nil && world.Memory.closed != nil && workload.RequeueAt(wl).After(world.Now):
		job.Demand = world.Memory.demand
	}
	job.Lacks = survey(ledger, key, world, job.Demand)

	woken = ledger.Allot(world.Now)
	// What a job asks for can change its share, as it does when it first joins the line.
	for range 2 {
		world.Share = ledger.Share(key)
		plan = Decide(*world)
		job.Bid = plan.bid
		ledger.Enter(key, job, world.Now)
		woken = append(woken, ledger.Allot(world.Now)...)
		if !plan.bid.InLine || ledger.Share(key).Equal(world.Share) {
			woken = slices.DeleteFunc(woken, func(other types.NamespacedName) bool { return other == key })
			break
		}
	}

	woken = append(woken, ledger.Slices.Enter(key, stakeOf(world, plan))...)

	if job.Demand == nil || Racing(world.Workload, world.Check) {
		if world.Memory.closed, world.Memory.demand = plan.closed, nil; plan.closed != nil {
			world.Memory.demand = job.Demand
		}
	}
	return plan, woken
}

// Demand returns what world's Workload, which has quota on the hub, would ask of a worker.
func Demand(ledger *placement.Ledger, world *World) *placement.Demand {
	var flavorSources []string
	for i := range world.Sites {
		if world.Sites[i].Member && !world.Pooled {
			flavorSources = append(flavorSources, world.Sites[i].Name)
		}
	}
	var newQueue string
	if world.Policy.Namespaces != nil {
		newQueue = world.Policy.Namespaces.ClusterQueue
	}
	return ledger.Demand(world.Workload, flavorSources, newQueue)
}

// survey sets each site's prospect, and returns what the members lack. demand may be nil.
func survey(ledger *placement.Ledger, key types.NamespacedName, world *World, demand *placement.Demand) (lacks map[string]string) {
	for i := range world.Sites {
		site := &world.Sites[i]
		if demand == nil || !site.Member {
			site.Prospect = ledger.Survey(site.Name, key, nil, world.Now)
			continue
		}
		if site.Prospect = ledger.Survey(site.Name, key, demand, world.Now); site.Prospect.Lack != "" {
			if lacks == nil {
				lacks = map[string]string{}
			}
			lacks[site.Name] = site.Prospect.Lack
		}
	}
	if demand != nil {
		world.Flavors = demand.Flavors
		bar(&ledger.Slices, key, world)
	}
	return lacks
}

// Sites returns where world's Workload could run if the hub preempted for it. It has
// the admission that it would get, which is not stored yet.
func Sites(ledger *placement.Ledger, key types.NamespacedName, world *World) []admit.Site {
	demand := Demand(ledger, world)
	survey(ledger, key, world, demand)
	d := newDecision(*world)
	sites := ledger.Sites(demand, &d.rules, d.candidates(), world.Now)
	for i := 0; i < len(sites) && world.InSlice != nil; i++ {
		ledger.Slices.Narrow(&sites[i], world.InSlice)
	}
	return sites
}
