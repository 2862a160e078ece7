package v1beta2

// Labels and annotations that users put on jobs.
const (
	// QueueLabel names the LocalQueue that a job is submitted to.
	QueueLabel = Group + "/queue-name"
	// WorkloadPriorityClassLabel names a job's WorkloadPriorityClass.
	WorkloadPriorityClassLabel = Group + "/priority-class"
	// MaxExecTimeSecondsLabel limits how long a job may stay admitted.
	MaxExecTimeSecondsLabel = Group + "/max-exec-time-seconds"
	// PrebuiltWorkloadLabel names an existing Workload for a job to adopt.
	PrebuiltWorkloadLabel = Group + "/prebuilt-workload-name"
	// PrebuiltWorkloadAnnotation outranks the label, and takes longer names.
	PrebuiltWorkloadAnnotation = PrebuiltWorkloadLabel
	// JobMinParallelismAnnotation lets a Job start with as few Pods as it says.
	JobMinParallelismAnnotation = Group + "/job-min-parallelism"
	// JobCompletionsEqualParallelismAnnotation, if "true", makes a partly admitted
	// Job's completions shrink with its parallelism.
	JobCompletionsEqualParallelismAnnotation = Group + "/job-completions-equal-parallelism"
	// AdmissionGatedByAnnotation lists, separated by commas, the controllers that
	// keep a job or Workload out of its queue.
	AdmissionGatedByAnnotation = Group + "/admission-gated-by"
	// ElasticJobAnnotation, if "true", asks that a job may be resized as it runs.
	ElasticJobAnnotation = Group + "/elastic-job"
	// ProvisioningRequestAnnotationPrefix starts the annotations that override a
	// ProvisioningRequestConfig's parameters.
	ProvisioningRequestAnnotationPrefix = "provreq." + Group + "/"
)

// Labels and annotations that make one job of several Pods.
const (
	// PodGroupNameLabel names a Pod's group, and that group's Workload.
	PodGroupNameLabel = Group + "/pod-group-name"
	// PodGroupNameAnnotation may be given instead of the label.
	PodGroupNameAnnotation = PodGroupNameLabel
	// PodGroupTotalCountAnnotation says how many Pods the group has.
	PodGroupTotalCountAnnotation = Group + "/pod-group-total-count"
	// PodGroupPodIndexLabelAnnotation names the label that has each Pod's rank.
	PodGroupPodIndexLabelAnnotation = Group + "/pod-group-pod-index-label"
	// RetriableInGroupAnnotation, if "false" on any Pod, says that no failed one will be replaced.
	RetriableInGroupAnnotation = Group + "/retriable-in-group"
	// RoleHashAnnotation names a Pod's pod set. By default it is a hash of the Pod's shape.
	RoleHashAnnotation = Group + "/role-hash"
	// IsGroupWorkloadAnnotation is "true" on a group's Workload.
	IsGroupWorkloadAnnotation = Group + "/is-group-workload"
	// SuspendedByParentAnnotation, on a pod template, names the framework that has its Pods queued.
	SuspendedByParentAnnotation = Group + "/pod-suspending-parent"
)

// Annotations on a pod template that ask for a place in a Topology.
const (
	PodSetRequiredTopologyAnnotation      = Group + "/podset-required-topology"
	PodSetPreferredTopologyAnnotation     = Group + "/podset-preferred-topology"
	PodSetUnconstrainedTopologyAnnotation = Group + "/podset-unconstrained-topology"
	PodSetSliceRequiredTopologyAnnotation = Group + "/podset-slice-required-topology"
	PodSetSliceSizeAnnotation             = Group + "/podset-slice-size"
	PodSetGroupNameAnnotation             = Group + "/podset-group-name"
)

// Labels and annotations that controllers write.
const (
	// JobUIDLabel, on a Workload, holds the UID of its job.
	JobUIDLabel = Group + "/job-uid"
	// StoppingAnnotation is "true" on a Job until every write of a stop is done.
	StoppingAnnotation = Group + "/stopping"
	// PodSetLabel, on a started pod template, names its pod set.
	PodSetLabel = Group + "/podset"
	// LocalQueueLabel, on a started pod template, names its LocalQueue.
	LocalQueueLabel = Group + "/local-queue-name"
	// ClusterQueueLabel, on a started pod template, names its ClusterQueue.
	ClusterQueueLabel = Group + "/cluster-queue-name"
	// WorkloadAnnotation, on a started pod template, names its Workload.
	WorkloadAnnotation = Group + "/workload"
	// ManagedLabel is "true" on a Pod that is queued by itself.
	ManagedLabel = Group + "/managed"
	// MultiKueueOriginLabel, on a copy in a worker, holds the origin of its hub.
	MultiKueueOriginLabel = Group + "/multikueue-origin"
	// MultiKueueWorkerWorkloadPodLabel is "true" on the Pods of a dispatched job.
	MultiKueueWorkerWorkloadPodLabel = Group + "/multikueue-worker-workload-pod"
)

// Finalizers.
const (
	// ResourceInUseFinalizerName keeps an object while something depends on it.
	ResourceInUseFinalizerName = Group + "/resource-in-use"
	// ManagedFinalizerName keeps a queued Pod until its outcome is recorded.
	ManagedFinalizerName = ManagedLabel
)

// Scheduling gates, each of which holds a Pod back until one step is done.
const (
	AdmissionSchedulingGate  = Group + "/admission"
	TopologySchedulingGate   = Group + "/topology"
	ElasticJobSchedulingGate = Group + "/elastic-job"
)

// Names that are used where none is given.
const (
	DefaultLocalQueueName            = "default"
	DefaultWorkloadPriorityClassName = "default"
	DefaultPodSetName                = "main"
)

// Controllers of admission checks.
const (
	// MultiKueueControllerName is also the managedBy of a job that runs on a worker.
	MultiKueueControllerName          = Group + "/multikueue"
	ProvisioningRequestControllerName = Group + "/provisioning-request"
)

const (
	// MultiKueueConfigSecretKey is the key of the kubeconfig in a worker's Secret.
	MultiKueueConfigSecretKey = "kubeconfig"
	// MultiKueuePreemptionGate is the gate by which a hub lets one worker preempt at a time.
	MultiKueuePreemptionGate = Group + "/multikueue"
	// AdmissionFieldManager is the field manager under which Kueue applies a Workload's status.
	AdmissionFieldManager = "kueue-admission"
)
