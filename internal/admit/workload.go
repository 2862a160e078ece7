package admit

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/topology"
)

// A Workload is what the core needs to know of one that waits for quota or
// holds some. The core keeps it, so nothing that it points to may change.
type Workload struct {
	// Object is not read. It comes back in each Decision, as the version that
	// the write must be conditional on.
	Object *kueue.Workload

	Key        types.NamespacedName
	UID        types.UID
	LocalQueue string
	Priority   int32
	// QueuedAt orders Workloads of equal priority.
	QueuedAt time.Time
	PodSets  []PodSet
	// Gated is whether a preemption gate is closed.
	Gated bool
	// Class must differ between Workloads with equal requests that a budget,
	// or [Options.Sites], would treat differently.
	Class  string
	Tenant Tenant

	// Obstacle, if set, keeps the Workload from asking for quota: a back-off, an
	// admission gate, an invalid request. It blocks no other Workload, and is
	// reported unless its Reason is empty.
	Obstacle *Pending
	// Reservation is nil while the Workload waits.
	Reservation *Reservation
	// Reported is what the Workload's conditions say now.
	Reported Pending
}

// A PodSet is a number of like pods.
type PodSet struct {
	Name string
	// Count leaves out reclaimable pods.
	Count int32
	// MinCount is the least that partial admission may grant, or 0 for all or nothing.
	MinCount int32
	// PerPod is the effective request of one pod. The core adds "pods" itself.
	PerPod quota.Requests
	// Spec is read for its tolerations, node selector and node affinity. It may be nil.
	Spec *corev1.PodSpec
	// Flavors has, for some resources, the only flavor that may provide them. That
	// binds the resource's whole group, if the pods ask for the resource.
	Flavors map[corev1.ResourceName]kueue.ResourceFlavorReference
	// Topology is nil unless the pods ask for a place in one.
	Topology *topology.Request
	// OnNode is what one pod takes of its node. Nil means PerPod.
	OnNode quota.Requests
}

func (ps *PodSet) onNode() quota.Requests {
	if ps.OnNode != nil {
		return ps.OnNode
	}
	return ps.PerPod
}

// A Reservation is quota that a Workload's status records.
type Reservation struct {
	ClusterQueue string
	// Usage leaves out reclaimable pods, and so does Counts, which only budgets need.
	Usage  quota.Usage
	Counts []int32
	At     time.Time

	Admitted  bool
	PodsReady bool
	// Evicted is whether the Workload is already on its way out.
	Evicted bool
	// Unstoppable is whether an eviction would free nothing for now. Such a
	// Workload is never a victim, and nobody counts on its quota.
	Unstoppable bool

	// Placed has the pod sets that have a place in a topology, or are due one now.
	Placed []Placed
	// Unhealthy has the hostnames that the status lists as such.
	Unhealthy []string
	// Explained is whether the status says why a placement that is due is not made.
	Explained bool
}

// Placed is a pod set of a Reservation. Its Count leaves out reclaimable pods only once it has an Assignment.
type Placed struct {
	PodSet
	Flavors []kueue.ResourceFlavorReference
	// Updates are what admission checks add to its pods.
	Updates []kueue.PodSetUpdate
	// Assignment is nil if it was delayed, and every check is now Ready.
	Assignment *kueue.TopologyAssignment
}

// Pending says why a Workload has no quota.
type Pending struct {
	// Reason and Message are for the QuotaReserved condition.
	Reason  string
	Message string
	// BlockedOnGates is whether it would preempt if its gates were open.
	BlockedOnGates bool
}

// A Decision is one write to one Workload. Exactly one of Reserve, Preempt,
// Revise and Wait is set. The core makes no other for that Workload until [Core.Settle].
type Decision struct {
	// Workload is the latest that the core was given.
	Workload *Workload
	// ClusterQueue is where it waits or holds quota, or nil if there is no such queue.
	ClusterQueue *kueue.ClusterQueue

	// Reserve is the quota to give it.
	Reserve *kueue.Admission
	Preempt *Preempt
	Revise  *Revise
	Wait    *Pending

	subject *entry
}

// Preempt evicts a Workload to make room for another.
type Preempt struct {
	// Reason and Message are for the Preempted condition.
	Reason  string
	Message string
	// By is the Workload that needs the room, and ClusterQueue is where it waits.
	By           *Workload
	ClusterQueue string

	// tree is the preemptor's.
	preemptor *entry
	tree      *tree
	handedOut bool
}

// Revise is a step in the placement of a Workload that holds quota. One field is set.
type Revise struct {
	// Assignments has the new ones, by pod set. With them it uses no unhealthy node.
	Assignments map[string]*kueue.TopologyAssignment
	// Unplaced says why a placement that is due cannot be made yet.
	Unplaced string
	// Unhealthy has the hostnames of failed nodes, which the next step replaces.
	Unhealthy []string
	// Evict says why those cannot be replaced.
	Evict string
}
