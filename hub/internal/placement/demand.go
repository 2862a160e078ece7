package placement

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Demand is what a job, as the hub admitted it, would ask of any worker. Jobs of one shape may share it.
type Demand struct {
	// Flavors are those of the hub's flavors that the job must also run in.
	Flavors workload.Flavors

	localQueue types.NamespacedName
	// newQueue is the ClusterQueue that a missing LocalQueue would be pointed at, if any.
	newQueue string

	// least is nil unless the job would also run with fewer Pods.
	whole, least []podSetDemand

	// size is the least that it needs of each resource.
	size quota.Requests

	shape shape
}

type podSetDemand struct {
	Name  string
	Needs []need
}

// need is an amount of a resource, in any flavor unless it names one.
type need struct {
	Resource corev1.ResourceName
	Amount   quota.Amount
	Flavor   kueue.ResourceFlavorReference
}

func (d *Demand) podSet(name string, requests quota.Requests) podSetDemand {
	podSet := podSetDemand{Name: name}
	for _, resource := range slices.Sorted(maps.Keys(requests)) {
		if requests[resource] > 0 {
			podSet.Needs = append(podSet.Needs, need{resource, requests[resource], d.Flavors[name][resource]})
		}
	}
	return podSet
}

// shape is equal for jobs that a worker cannot tell apart but by their priority.
type shape = unique.Handle[string]

// keptShapes is for how many shapes a demand, or a fit, is remembered.
const keptShapes = 8

// Demand returns what wl, which has quota on the hub, would ask of its members.
// A hub flavor that none of their queues has by name restricts nothing, since many
// fleets name them differently.
func (l *Ledger) Demand(wl *kueue.Workload, members []string, newQueue string) *Demand {
	d := &Demand{
		Flavors:    workload.Flavors{},
		localQueue: types.NamespacedName{Namespace: wl.Namespace, Name: wl.Spec.QueueName}, newQueue: newQueue,
		size: quota.Requests{},
	}
	shrinks := false
	for _, assignment := range wl.Status.Admission.PodSetAssignments {
		whole, least := requestsOf(wl, assignment)
		shrinks = shrinks || !maps.Equal(whole, least)
		for name, amount := range least {
			d.size[name] = d.size[name].Plus(amount)
		}
		for name, flavor := range assignment.Flavors {
			if slices.ContainsFunc(members, func(worker string) bool { return l.books[worker].offers(d, quota.Pair{Flavor: flavor, Resource: name}) }) {
				byResource := d.Flavors[assignment.Name]
				put(&byResource, name, flavor)
				d.Flavors[assignment.Name] = byResource
			}
		}
		d.whole, d.least = append(d.whole, d.podSet(assignment.Name, whole)), append(d.least, d.podSet(assignment.Name, least))
	}
	if !shrinks {
		d.least = nil
	}
	d.shape = d.shapeOf(wl)
	if i := slices.IndexFunc(l.demands, func(known *Demand) bool { return known.shape == d.shape }); i >= 0 {
		return l.demands[i]
	}
	l.demands = append(l.demands[max(0, len(l.demands)+1-keptShapes):], d)
	return d
}

// requestsOf returns what a pod set asks for at the count that the hub admitted, and at its minimum.
func requestsOf(wl *kueue.Workload, assignment kueue.PodSetAssignment) (whole, least quota.Requests) {
	whole, least = quota.Requests{}, quota.Requests{}
	count := quota.Amount(ptr.Deref(assignment.Count, 0))
	fewest := count
	for i := range wl.Spec.PodSets {
		if podSet := &wl.Spec.PodSets[i]; podSet.Name == assignment.Name && podSet.MinCount != nil {
			fewest = min(count, quota.Amount(*podSet.MinCount))
		}
	}
	// The hub's core has charged these, so they are in range.
	total, _ := quota.RequestsOf(assignment.ResourceUsage)
	put(&total, corev1.ResourcePods, count)
	for name, amount := range total {
		if amount > 0 {
			if whole[name], least[name] = amount, amount; fewest < count {
				least[name] = (amount / count).Times(int64(fewest))
			}
		}
	}
	return whole, least
}

func (d *Demand) shapeOf(wl *kueue.Workload) shape {
	parts := struct {
		Queues       [2]string
		Whole, Least []podSetDemand
		Flavors      workload.Flavors
		Nodes        []corev1.PodSpec
		Topology     []*kueue.PodSetTopologyRequest
	}{Queues: [2]string{d.localQueue.String(), d.newQueue}, Whole: d.whole, Least: d.least, Flavors: d.Flavors}
	for i := range wl.Spec.PodSets {
		spec := &wl.Spec.PodSets[i].Template.Spec
		parts.Nodes = append(parts.Nodes, corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations})
		parts.Topology = append(parts.Topology, wl.Spec.PodSets[i].TopologyRequest)
	}
	// None of these types can fail to encode.
	text, _ := json.Marshal(parts)
	return unique.Make(string(text))
}

// smallerThan reports whether d needs less of something than other does.
func (d *Demand) smallerThan(other *Demand) bool {
	for name, amount := range other.size {
		if name != corev1.ResourcePods && d.size[name] < amount {
			return true
		}
	}
	return false
}

// chargeOf returns what a Workload that holds quota is charged on its own cluster.
func chargeOf(wl *kueue.Workload) charge {
	usage := workload.Usage(wl)
	// In a fixed order, so that charges can be compared.
	slices.SortFunc(usage, func(a, b quota.Charge) int {
		return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
	})
	return charge{string(wl.Status.Admission.ClusterQueue), usage}
}
