package v1alpha1

// FieldManager is the name under which Regatta's writes appear in managedFields.
const FieldManager = "regatta"

// Annotations that prove whose copy an object on a worker is. Names alone prove
// nothing, since they are reused.
const (
	// HubAnnotation holds the identity of the hub that made the copy: the UID of
	// its kube-system namespace.
	HubAnnotation = Group + "/hub"

	// HubUIDAnnotation holds the UID of the hub Workload that the copy serves.
	HubUIDAnnotation = Group + "/hub-uid"

	// AttemptAnnotation holds the number of the placement that the copy was made
	// for, counted from 1.
	AttemptAnnotation = Group + "/attempt"

	// WorkloadUIDAnnotation, on a job, holds the UID of the only Workload that may
	// start it. A create that lands late is then never started by a later
	// Workload of the same name.
	WorkloadUIDAnnotation = Group + "/workload-uid"

	// SourceUIDAnnotation, on a Pod, holds the UID of the hub's Pod that it runs for.
	SourceUIDAnnotation = Group + "/source-uid"
)

// JobKindAnnotation, on a Workload copy, names the kind of job that will follow it,
// as Kind.group. A worker that does not queue that kind refuses the copy.
const JobKindAnnotation = Group + "/job-kind"

// ResultAnnotation, on a hub's job, holds a result that its status cannot show,
// because its copy was deleted before the hub had read it.
const ResultAnnotation = Group + "/result"

// SubmitterAnnotation, on a hub's job and its Workload, names the user who queued it. The
// hub's webhook sets it whatever the request says, and no later write changes it.
const SubmitterAnnotation = Group + "/submitted-by"

// FlavorsAnnotation, on a Workload, names the only flavor that each resource of
// each pod set may get, as in {"main":{"cpu":"spot"}}. A hub sets it on its copies.
const FlavorsAnnotation = Group + "/flavors"

// CopiedLabelsAnnotation, on a Workload, lists the labels that it has from its job for the sake of quota trees.
const CopiedLabelsAnnotation = Group + "/copied-labels"

// WorkloadPlaced is the condition in which a hub records where a Workload runs.
// While it is True on an unfinished Workload, a run may exist on that worker, so
// the Workload keeps its quota and its finalizer.
const WorkloadPlaced = Group + "/Placed"

// FairSharingAnnotation, set to "true" on a ClusterQueue, switches fair sharing on for
// its whole cohort tree, whatever the Configuration says.
const FairSharingAnnotation = Group + "/fair-sharing"

// PreemptAnnotation, with any value on a job or a Workload, has it evicted and queued
// again. Regatta then removes the annotation.
const PreemptAnnotation = Group + "/preempt"

// Conditions that a Workload has from such an eviction until the annotation is gone
// from its job or from itself, so that one request evicts only once.
const (
	WorkloadJobPreemptHeeded = Group + "/JobPreemptHeeded"
	WorkloadPreemptHeeded    = Group + "/PreemptHeeded"
)

// HedgedDispatcher is the default dispatcher. It tries the one worker that shows
// room, and widens the race as soon as that worker declines or dawdles.
const HedgedDispatcher = Group + "/hedged"

// Annotations by which people steer a hub.
const (
	// OnWorkerLostAnnotation, on a job, overrides the fleet's lost-worker policy.
	// Its value is Requeue or Wait.
	OnWorkerLostAnnotation = Group + "/on-worker-lost"

	// ClusterSelectorAnnotation, on a job, is a label selector such as
	// "region in (eu,uk)". Of its queue's workers, the job goes only to those whose
	// MultiKueueCluster matches.
	ClusterSelectorAnnotation = Group + "/cluster-selector"

	// LastWorkerAnnotation, on a job, overrides its DispatchPolicy's lastWorker.
	LastWorkerAnnotation = Group + "/last-worker"

	// CordonAnnotation, set to "true" on a MultiKueueCluster, keeps new jobs away.
	// Those that run there wait for it if it goes out of reach.
	CordonAnnotation = Group + "/cordon"

	// DrainAnnotation cordons a MultiKueueCluster, and has its jobs stopped and
	// placed elsewhere. Its value is "now", or the time to do so in RFC 3339.
	DrainAnnotation = Group + "/drain"

	// GoneAnnotation, set to "true" on a MultiKueueCluster that is out of reach,
	// declares that nothing runs there any more. The hub removes it if the worker
	// answers again.
	GoneAnnotation = Group + "/gone"

	// PausedAnnotation, set to "true" on the hub controller's Namespace, pauses
	// dispatch, failover and sweeps. Status keeps flowing.
	PausedAnnotation = Group + "/paused"
)

// Conditions that a hub adds to a MultiKueueCluster, each only while it has
// something to say.
const (
	// ClusterLost counts how long the worker has been out of reach while the hub
	// was up. It turns True when that reaches workerLostTimeout.
	ClusterLost = Group + "/Lost"

	// ClusterCordoned is True while the worker is cordoned. Its reason says how far
	// a drain has come.
	ClusterCordoned = Group + "/Cordoned"
	// ClusterReasonDrained is that reason once the worker can be removed.
	ClusterReasonDrained = "Drained"

	// ClusterUnresponsive is True while the worker's API server answers but its
	// queueing controller does not.
	ClusterUnresponsive = Group + "/Unresponsive"

	// ClusterUnknownRuns is True while the worker holds jobs that have this hub's
	// origin and that the hub knows nothing of.
	ClusterUnknownRuns = Group + "/UnknownRuns"
)
