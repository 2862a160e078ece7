package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/autoquota"
)

// offer is the flavors in which a ClusterQueue has each resource.
type offer map[corev1.ResourceName][]kueue.ResourceFlavorReference

func (o offer) add(cq *kueue.ClusterQueue) offer {
	for _, group := range cq.Spec.ResourceGroups {
		for _, resource := range group.CoveredResources {
			for _, flavor := range group.Flavors {
				o[resource] = append(o[resource], flavor.Name)
			}
		}
	}
	// A queue that does not count Pods takes any number.
	delete(o, corev1.ResourcePods)
	return o
}

// fleetOffer sums the queues that a job of that LocalQueue would enter, and reports whether that is the whole truth.
func (e *exam) fleetOffer(r route, key types.NamespacedName) (all offer, complete bool) {
	all, complete = offer{}, true
	for _, w := range e.workers {
		if !slices.Contains(r.fleet.Members, w.name) {
			continue
		}
		if cq := w.clusterQueues[w.entered(r, key)]; cq != nil {
			all.add(cq)
		}
		complete = complete && w.clusterQueues != nil && w.localQueues != nil
	}
	return all, complete && len(all) > 0
}

// namesFlavors reports whether r's flavors mean anything to a worker, which an automated pool's does not.
func (r route) namesFlavors() bool {
	return !r.fleet.Automated() || !autoquota.Pools(r.queue.Spec.ResourceGroups)
}

// compareWithFleet finds what the hub gives out and no worker has.
func (e *exam) compareWithFleet(r route) {
	for _, key := range r.local {
		fleet, complete := e.fleetOffer(r, key)
		if !complete {
			continue
		}
		for resource, flavors := range (offer{}).add(r.queue) {
			if fleet[resource] == nil {
				e.fault(topicFlavors, fmt.Sprintf("ClusterQueue %q has quota of %s, and no worker's queue for %q does.", r.queue.Name, resource, key),
					"Cover that resource in a worker's ClusterQueue, or take it out of the hub's.")
				continue
			}
			for _, flavor := range flavors {
				// A lone flavor is the usual way to say "any".
				if len(flavors) > 1 && !slices.Contains(fleet[resource], flavor) {
					e.advise(topicFlavors, fmt.Sprintf("No worker has the flavor %q of ClusterQueue %q, so jobs charged to it run in any.", flavor, r.queue.Name),
						"Give a worker's ClusterQueue a flavor of that name, if it is meant to bind.")
				}
			}
		}
	}
}

// compareFlavors finds the jobs that could run elsewhere in the fleet, but not in cq.
func (e *exam) compareFlavors(r route, key types.NamespacedName, cq *kueue.ClusterQueue) {
	fleet, _ := e.fleetOffer(r, key)
	here := offer{}.add(cq)
	for resource, flavors := range (offer{}).add(r.queue) {
		if here[resource] == nil {
			e.advise(topicFlavors, fmt.Sprintf("Its ClusterQueue %q has no quota of %s, so it gets no jobs that request that.", cq.Name, resource),
				"Cover that resource there, if the worker has it.")
			continue
		}
		for _, flavor := range flavors {
			if r.namesFlavors() && slices.Contains(fleet[resource], flavor) && !slices.Contains(here[resource], flavor) {
				e.advise(topicFlavors, fmt.Sprintf("Its ClusterQueue %q lacks the flavor %q, so it gets no jobs that the hub charges to that.", cq.Name, flavor),
					"Add a flavor of that name there, if the worker has such nodes.")
			}
		}
	}
}
