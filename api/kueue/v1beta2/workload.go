package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is a job's request for quota, and the record of what became of it.
// One is made for each queued job. Its conditions say why the job waits.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName={kwl,kueueworkload,kueueworkloads}
// +kubebuilder:selectablefield:JSONPath=".status.admission.clusterQueue"
// +kubebuilder:printcolumn:name="Queue",type=string,JSONPath=".spec.queueName",description="The LocalQueue that the Workload was submitted to"
// +kubebuilder:printcolumn:name="Reserved in",type=string,JSONPath=".status.admission.clusterQueue",description="The ClusterQueue that holds its quota"
// +kubebuilder:printcolumn:name="Admitted",type=string,JSONPath=".status.conditions[?(@.type=='Admitted')].status",description="Whether its job may run"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=".status.clusterName",description="The worker that runs its job"
// +kubebuilder:printcolumn:name="Finished",type=string,JSONPath=".status.conditions[?(@.type=='Finished')].status",description="Whether its job has ended"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp",description="Time since the Workload was created"
// +kubebuilder:validation:XValidation:rule="!self.?status.?admission.hasValue() || size(self.spec.podSets) == size(self.status.admission.podSetAssignments) || !(has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="podSetAssignments must have the same number of podSets as the spec"
// +kubebuilder:validation:XValidation:rule="oldSelf.?spec.?priorityClassRef.hasValue() == self.?spec.?priorityClassRef.hasValue() || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="priorityClassRef is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef) || oldSelf.spec.priorityClassRef.group == self.spec.priorityClassRef.group || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="priorityClassRef.group is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef) || oldSelf.spec.priorityClassRef.kind == self.spec.priorityClassRef.kind || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="priorityClassRef.kind is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef) || oldSelf.spec.priorityClassRef.name == self.spec.priorityClassRef.name || self.spec.priorityClassRef.group != 'scheduling.k8s.io' || self.spec.priorityClassRef.kind != 'PriorityClass' || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="priorityClassRef.name is immutable for scheduling.k8s.io/priorityclass while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.queueName) ? has(oldSelf.spec.queueName) && oldSelf.spec.queueName == self.spec.queueName : !has(oldSelf.spec.queueName)) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True') && has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))",message="queueName is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="oldSelf.?spec.?maximumExecutionTimeSeconds.orValue(0) == self.?spec.?maximumExecutionTimeSeconds.orValue(0) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True') && has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True'))",message="maximumExecutionTimeSeconds is immutable while workload quota reserved"
type Workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what the job needs.
	Spec WorkloadSpec `json:"spec,omitempty"`
	// status says what it was given, and where it runs.
	Status WorkloadStatus `json:"status,omitempty"`
}

// WorkloadSpec is what a job needs.
// +kubebuilder:validation:XValidation:rule="!has(self.priorityClassRef) || has(self.priority)",message="priority should not be nil when priorityClassRef is set"
type WorkloadSpec struct {
	// podSets lists the groups of like Pods, which are admitted all together or
	// not at all. While quota is reserved, the only change allowed is a lower count.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=18
	PodSets []PodSet `json:"podSets,omitempty"`

	// queueName is a LocalQueue in the same namespace. It cannot change while
	// quota is reserved.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	QueueName string `json:"queueName,omitempty"`

	// priorityClassRef is the class that priority was taken from.
	PriorityClassRef *PriorityClassRef `json:"priorityClassRef,omitempty"`

	// priority orders the queue and decides who may preempt whom. Higher goes
	// first. Unset means 0.
	Priority *int32 `json:"priority,omitempty"`

	// active, if false, evicts the Workload and keeps it out of its queue. Set it
	// to true to queue it again.
	// +kubebuilder:default=true
	Active *bool `json:"active,omitempty"`

	// maximumExecutionTimeSeconds deactivates the Workload once it has been
	// admitted for this long, counted over all of its runs.
	// +kubebuilder:validation:Minimum=1
	MaximumExecutionTimeSeconds *int32 `json:"maximumExecutionTimeSeconds,omitempty"`

	// preemptionGates keeps the Workload from preempting until each of these gates
	// is Open in its status. It may still be admitted into free quota.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	PreemptionGates []PreemptionGate `json:"preemptionGates,omitempty"`
}

// PodSet is a number of like Pods.
// +kubebuilder:validation:XValidation:rule="has(self.minCount) ? self.minCount <= self.count : true",message="minCount should be positive and less or equal to count"
type PodSet struct {
	// name tells the pod set from the Workload's others.
	// +kubebuilder:default=main
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`

	// template describes the Pods, as in a Job: see kubectl explain job.spec.template.
	// Its requests are charged to quota, and its node selector, affinity and
	// tolerations limit the flavors. A webhook validates it in place of a schema,
	// which makes every write of a Workload cheaper.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Template corev1.PodTemplateSpec `json:"template"`

	// count is the number of Pods.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	Count int32 `json:"count"`

	// minCount lets the Workload start with as few Pods as this when count does
	// not fit. Only one pod set may have it.
	// +kubebuilder:validation:Minimum=1
	MinCount *int32 `json:"minCount,omitempty"`

	// topologyRequest says how close together the Pods should run. It needs a
	// flavor with a topologyName.
	TopologyRequest *PodSetTopologyRequest `json:"topologyRequest,omitempty"`
}

// PriorityClassRef points at a WorkloadPriorityClass or a PriorityClass.
// +kubebuilder:validation:XValidation:rule="(self.group == 'scheduling.k8s.io') ? self.kind == 'PriorityClass' : true",message="only the PriorityClass kind is allowed for the scheduling.k8s.io group"
// +kubebuilder:validation:XValidation:rule="(self.group == 'kueue.x-k8s.io') ? self.kind == 'WorkloadPriorityClass' : true",message="only the WorkloadPriorityClass kind is allowed for the kueue.x-k8s.io group"
type PriorityClassRef struct {
	// group is kueue.x-k8s.io or scheduling.k8s.io.
	Group PriorityClassGroup `json:"group"`

	// kind is WorkloadPriorityClass or PriorityClass, to match the group.
	Kind PriorityClassKind `json:"kind"`

	// name is the class's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name"`
}

// PriorityClassGroup is the API group of a priority class.
// +kubebuilder:validation:Enum=kueue.x-k8s.io;scheduling.k8s.io
type PriorityClassGroup string

// PriorityClassKind is the kind of a priority class.
// +kubebuilder:validation:Enum=WorkloadPriorityClass;PriorityClass
type PriorityClassKind string

// The two sorts of priority class.
const (
	WorkloadPriorityClassGroup PriorityClassGroup = Group
	WorkloadPriorityClassKind  PriorityClassKind  = "WorkloadPriorityClass"

	PodPriorityClassGroup PriorityClassGroup = "scheduling.k8s.io"
	PodPriorityClassKind  PriorityClassKind  = "PriorityClass"
)

// PreemptionGate is a permission that a Workload needs in order to preempt.
type PreemptionGate struct {
	// name identifies the gate, usually by the controller that opens it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
}

// WorkloadList is a list of Workloads.
// +kubebuilder:object:root=true
type WorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Workload `json:"items"`
}
