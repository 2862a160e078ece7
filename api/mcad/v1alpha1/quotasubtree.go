// Package v1alpha1 holds MCAD's QuotaSubtree, in the group quota.codeflare.dev.
//
// +kubebuilder:object:generate=true
// +groupName=quota.codeflare.dev
package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "quota.codeflare.dev", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &QuotaSubtree{}, &QuotaSubtreeList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

const (
	// TreeLabel names the tree that a QuotaSubtree adds to. A job names its leaf in a
	// label that has the tree's name as its key.
	TreeLabel = "tree"

	// DefaultLeaf is the leaf of a job that names none.
	DefaultLeaf = "default"

	// Active is the condition that says whether all of a QuotaSubtree's nodes are in their tree.
	Active = "Active"
)

// QuotaSubtree adds nodes to the quota tree that its label "tree" names.
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Tree",type=string,JSONPath=".metadata.labels.tree"
// +kubebuilder:printcolumn:name="Parent",type=string,JSONPath=".spec.parent"
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=".status.conditions[?(@.type=='Active')].status"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Active')].message"
type QuotaSubtree struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec has the nodes.
	Spec QuotaSubtreeSpec `json:"spec"`

	// status says what their jobs use.
	Status *QuotaSubtreeStatus `json:"status,omitempty"`
}

// QuotaSubtreeSpec is some children of one node.
type QuotaSubtreeSpec struct {
	// parent names a node of the same tree. Without one, the child is the root.
	Parent string `json:"parent,omitempty"`

	// parentNamespace has no effect.
	ParentNamespace string `json:"parentNamespace,omitempty"`

	// children are the nodes.
	Children []Child `json:"children,omitempty"`
}

// Child is one node.
type Child struct {
	// name is unique in the tree.
	Name string `json:"name,omitempty"`

	// namespace is echoed in the status.
	Namespace string `json:"namespace,omitempty"`

	// path is echoed in the status.
	Path string `json:"path,omitempty"`

	// quotas bound the node, with all beneath it.
	Quotas Quota `json:"quotas,omitzero"`
}

// Quota is what a node may hold.
type Quota struct {
	// disabled has no effect.
	Disabled bool `json:"disabled,omitempty"`

	// hardLimit keeps the jobs beneath the node from borrowing beyond it.
	HardLimit bool `json:"hardLimit,omitempty"`

	// requests are the amounts. A resource that only other nodes of the tree name is zero here.
	Requests corev1.ResourceList `json:"requests,omitempty"`
}

// QuotaSubtreeStatus says what the jobs beneath each node use.
type QuotaSubtreeStatus struct {
	// children has an entry for each in the spec.
	Children []Allocation `json:"children"`

	// totalAllocation is their sum.
	TotalAllocation Allocation `json:"totalAllocation"`

	// conditions has Active.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Allocation is what the jobs beneath one node use.
type Allocation struct {
	// name is the node's.
	Name string `json:"name,omitempty"`

	// namespace is as in the spec.
	Namespace string `json:"namespace,omitempty"`

	// path is as in the spec.
	Path string `json:"path,omitempty"`

	// allocated includes what they have borrowed.
	Allocated Allocated `json:"allocated,omitzero"`
}

// Allocated is an amount of each of a tree's resources.
type Allocated struct {
	// requests are the amounts.
	Requests map[string]string `json:"requests,omitempty"`
}

// QuotaSubtreeList is a list of QuotaSubtrees.
// +kubebuilder:object:root=true
type QuotaSubtreeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []QuotaSubtree `json:"items"`
}
