// Package v1alpha1 holds Armada's Queue, in the group core.armadaproject.io.
//
// +kubebuilder:object:generate=true
// +groupName=core.armadaproject.io
package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "core.armadaproject.io", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Queue{}, &QueueList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Queue is a share of a cohort, and who may use it. It becomes a ClusterQueue and a
// LocalQueue of the same name.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Factor",type=string,JSONPath=".spec.priorityFactor"
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=".status.conditions[?(@.type=='Active')].status"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Active')].message"
type Queue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec has the share and the permissions.
	Spec QueueSpec `json:"spec,omitzero"`

	// status says whether jobs can run.
	Status QueueStatus `json:"status,omitzero"`
}

// QueueSpec is a share and its permissions.
type QueueSpec struct {
	// priorityFactor divides the share: busy queues share in proportion to
	// 1/priorityFactor. It is at least 1, which is the default.
	PriorityFactor *resource.Quantity `json:"priorityFactor,omitempty"`

	// permissions only grant. With none, only the holders of a global override may act.
	Permissions []Permission `json:"permissions,omitempty"`
}

// Permission gives all its verbs to all its subjects.
type Permission struct {
	// subjects are users and groups.
	Subjects []Subject `json:"subjects,omitempty"`

	// verbs are any of submit, cancel, preempt, reprioritize and watch. They cover
	// everybody's jobs in the queue.
	Verbs []Verb `json:"verbs,omitempty"`
}

// Subject is a user or a group, as the API server knows it.
type Subject struct {
	// kind is User or Group.
	Kind string `json:"kind,omitempty"`

	// name is matched exactly. All users are in the group "everyone".
	Name string `json:"name,omitempty"`
}

// QueueStatus says whether jobs can run.
type QueueStatus struct {
	// conditions has Active.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// QueueList is a list of Queues.
// +kubebuilder:object:root=true
type QueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Queue `json:"items"`
}
