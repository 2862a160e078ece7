package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// JobKindServed is the condition that says whether a JobKind's jobs are queued.
const JobKindServed = "Served"

// Reasons of [JobKindServed].
const (
	JobKindReasonServed            = "Served"
	JobKindReasonInvalid           = "Invalid"
	JobKindReasonCRDNotFound       = "CRDNotFound"
	JobKindReasonCRDMismatch       = "CRDMismatch"
	JobKindReasonMissingPermission = "MissingPermission"
	JobKindReasonUnavailable       = "Unavailable"
	// JobKindReasonInUse says that a deleted JobKind is served until its last job has finished.
	JobKindReasonInUse = "InUse"
)

// JobKind teaches Regatta to queue and dispatch a kind of job. It has the name of
// that kind's CustomResourceDefinition, such as renders.example.com.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=".spec.kind"
// +kubebuilder:printcolumn:name="Served",type=string,JSONPath=".status.conditions[?(@.type=='Served')].status"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Served')].message"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type JobKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what the kind's fields mean.
	Spec JobKindSpec `json:"spec"`

	// status says whether its jobs are queued, and if not, why.
	Status JobKindStatus `json:"status,omitempty"`
}

// FieldPath leads from the top of a job to one of its fields, as in
// spec.workers[0].template.
// +kubebuilder:validation:MaxLength=512
type FieldPath string

// Expression is written in CEL. The variable self is the job.
// +kubebuilder:validation:MaxLength=8192
type Expression string

// JobKindSpec says what the fields of a kind of job mean.
type JobKindSpec struct {
	// kind is the name of the kind, such as Render.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	Kind string `json:"kind"`

	// version is the API version that the paths and expressions are written for.
	// +kubebuilder:validation:MaxLength=63
	Version string `json:"version"`

	// suspend is the boolean that bars the job from having Pods.
	Suspend FieldPath `json:"suspend"`

	// managedBy is the field that keeps the kind's operator away from a job that runs
	// on a worker. Without one, the hub's job stays suspended and shows only the result.
	ManagedBy FieldPath `json:"managedBy,omitempty"`

	// operator is the value of that field which names the kind's own operator.
	// +kubebuilder:validation:MaxLength=256
	Operator string `json:"operator,omitempty"`

	// podSets say which Pods a job stands for, in the order of its Workload's.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=18
	PodSets []PodSetRule `json:"podSets"`

	// active is true while the job has Pods. An evicted job keeps its quota for so long.
	Active Expression `json:"active"`

	// ready is true once all its Pods are ready or done. By default it is active.
	Ready Expression `json:"ready,omitempty"`

	// succeeded is true once the job has ended well, and stays so. By default it never is.
	Succeeded Expression `json:"succeeded,omitempty"`

	// failed is true once the job has ended badly, and stays so. By default it never is.
	Failed Expression `json:"failed,omitempty"`

	// message is the job's own account of how it ended.
	Message Expression `json:"message,omitempty"`

	// strip lists the fields that a worker's copy must not have. Name each one by
	// which the job would delete itself, since its result could go with it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Strip []FieldPath `json:"strip,omitempty"`

	// requirements are what a job must meet to be queued.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Requirements []Requirement `json:"requirements,omitempty"`
}

// PodSetRule finds one pod set in a job or, with forEach, several.
type PodSetRule struct {
	// forEach is a list. The rule is applied to each of its entries, which its other
	// expressions see as item, and its position as index.
	ForEach Expression `json:"forEach,omitempty"`

	// name is the pod set's name. Give this or nameExpression.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`

	// nameExpression works out the name, which is then put in lower case.
	NameExpression Expression `json:"nameExpression,omitempty"`

	// template is where the pod template is. In it, [*] stands for index. A job that
	// has nothing there has no such pod set. Give this or templateExpression.
	Template FieldPath `json:"template,omitempty"`

	// templateExpression works out that path.
	TemplateExpression Expression `json:"templateExpression,omitempty"`

	// count is how many Pods run at once. By default it is 1.
	Count Expression `json:"count,omitempty"`

	// done is how many of them have ended for good, and need no more quota.
	Done Expression `json:"done,omitempty"`

	// effectiveTemplate is the pod template as the operator will use it, for a kind
	// that adds containers or has a default. It sees the job's own as template, which
	// is null if there is none. To yield null means that there is no such pod set.
	EffectiveTemplate Expression `json:"effectiveTemplate,omitempty"`

	// overridesExpression is for a kind whose templates cannot change. It works out the
	// path of an object to which a start writes labels, annotations, nodeSelector,
	// tolerations and schedulingGates instead.
	OverridesExpression Expression `json:"overridesExpression,omitempty"`

	// ranks says how the Pods are numbered, so that neighbours are placed together in a topology.
	Ranks PodRanks `json:"ranks,omitzero"`
}

// PodRanks says how a kind numbers the Pods of one pod set.
type PodRanks struct {
	// podLabel is the label that has a Pod's number.
	// +kubebuilder:validation:MaxLength=317
	PodLabel string `json:"podLabel,omitempty"`

	// groupLabel is the label that has the number of its group, if each group counts from zero.
	// +kubebuilder:validation:MaxLength=317
	GroupLabel string `json:"groupLabel,omitempty"`

	// groups is how many such groups there are.
	Groups Expression `json:"groups,omitempty"`
}

// Requirement refuses a job that could not be queued safely.
type Requirement struct {
	// rule must be true.
	Rule Expression `json:"rule"`

	// field is the one that the refusal blames.
	Field FieldPath `json:"field"`

	// message says what is wrong with it, and what to do.
	// +kubebuilder:validation:MaxLength=512
	Message string `json:"message"`
}

// JobKindStatus says whether a kind's jobs are queued.
type JobKindStatus struct {
	// conditions has Served.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// JobKindList is a list of JobKinds.
// +kubebuilder:object:root=true
type JobKindList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []JobKind `json:"items"`
}
