package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is a job's request for quota, and the record of what became of it.
// One is made for each queued job. Its conditions say why the job waits.
// +kubebuilder:object:root=true
// +kubebuilder:deprecatedversion:warning="This version is deprecated. Use v1beta2 instead."
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName={kwl,kueueworkload,kueueworkloads}
// +kubebuilder:printcolumn:name="Queue",type=string,JSONPath=".spec.queueName",description="The LocalQueue that the Workload was submitted to"
// +kubebuilder:printcolumn:name="Reserved in",type=string,JSONPath=".status.admission.clusterQueue",description="The ClusterQueue that holds its quota"
// +kubebuilder:printcolumn:name="Admitted",type=string,JSONPath=".status.conditions[?(@.type=='Admitted')].status",description="Whether its job may run"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=".status.clusterName",description="The worker that runs its job"
// +kubebuilder:printcolumn:name="Finished",type=string,JSONPath=".status.conditions[?(@.type=='Finished')].status",description="Whether its job has ended"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp",description="Time since the Workload was created"
// +kubebuilder:validation:XValidation:rule="has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True') && has(self.status.admission) ? size(self.spec.podSets) == size(self.status.admission.podSetAssignments) : true",message="podSetAssignments must have the same number of podSets as the spec"
// +kubebuilder:validation:XValidation:rule="(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True') && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource)) ? (oldSelf.spec.priorityClassSource == self.spec.priorityClassSource) : true",message="priorityClassSource is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True') && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource) && (self.spec.priorityClassSource != 'kueue.x-k8s.io/workloadpriorityclass') && has(oldSelf.spec.priorityClassName) && has(self.spec.priorityClassName)) ? (oldSelf.spec.priorityClassName == self.spec.priorityClassName) : true",message="priorityClassName is immutable while workload quota reserved and priorityClassSource is not equal to kueue.x-k8s.io/workloadpriorityclass"
// +kubebuilder:validation:XValidation:rule="((has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True')) && (has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True'))) ? ((has(oldSelf.spec.queueName) == has(self.spec.queueName)) && (!has(oldSelf.spec.queueName) || oldSelf.spec.queueName == self.spec.queueName)) : true",message="queueName is immutable while workload quota reserved"
// +kubebuilder:validation:XValidation:rule="((has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True')) && (has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True')))?((has(oldSelf.spec.maximumExecutionTimeSeconds)?oldSelf.spec.maximumExecutionTimeSeconds:0) ==  (has(self.spec.maximumExecutionTimeSeconds)?self.spec.maximumExecutionTimeSeconds:0)):true",message="maximumExecutionTimeSeconds is immutable while workload quota reserved"
type Workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what the job needs.
	Spec WorkloadSpec `json:"spec,omitempty"`
	// status says what it was given, and where it runs.
	Status WorkloadStatus `json:"status,omitempty"`
}

// WorkloadSpec is what a job needs.
// +kubebuilder:validation:XValidation:rule="has(self.priorityClassName) ? has(self.priority) : true",message="priority should not be nil when priorityClassName is set"
type WorkloadSpec struct {
	// podSets lists the groups of like Pods, which are admitted all together or
	// not at all. While quota is reserved, the only change allowed is a lower count.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=18
	PodSets []PodSet `json:"podSets"`

	// queueName is a LocalQueue in the same namespace. It cannot change while
	// quota is reserved.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	QueueName string `json:"queueName,omitempty"`

	// priorityClassName is the class that priority was taken from. It is stored only
	// together with a priorityClassSource.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// priorityClassSource says whether that is a WorkloadPriorityClass or a PriorityClass.
	// +kubebuilder:default=""
	// +kubebuilder:validation:Enum=kueue.x-k8s.io/workloadpriorityclass;scheduling.k8s.io/priorityclass;""
	PriorityClassSource string `json:"priorityClassSource,omitempty"`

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
}

// The values of a Workload's priorityClassSource.
const (
	WorkloadPriorityClassSource = "kueue.x-k8s.io/workloadpriorityclass"
	PodPriorityClassSource      = "scheduling.k8s.io/priorityclass"
)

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
	// +required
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

// WorkloadList is a list of Workloads.
// +kubebuilder:object:root=true
type WorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Workload `json:"items"`
}
