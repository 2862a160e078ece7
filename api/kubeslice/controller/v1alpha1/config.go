// Package v1alpha1 holds KubeSlice's SliceResourceQuotaConfig, in the group controller.kubeslice.io.
//
// +kubebuilder:object:generate=true
// +groupName=controller.kubeslice.io
package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "controller.kubeslice.io", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &SliceResourceQuotaConfig{}, &SliceResourceQuotaConfigList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

const (
	// SliceLabel, on a namespace of the hub, names its slice.
	SliceLabel = "kubeslice.io/slice"

	// Applied is the condition that says whether a slice's objects are on every worker that is in reach.
	Applied = "Applied"
)

// SliceResourceQuotaConfig bounds the jobs of the slice that has its name.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Applied",type=string,JSONPath=".status.conditions[?(@.type=='Applied')].status"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Applied')].message"
type SliceResourceQuotaConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec has the bounds. One that is not set does not apply.
	Spec SliceResourceQuotaConfigSpec `json:"spec,omitzero"`

	// status says whether the workers have them.
	Status SliceResourceQuotaConfigStatus `json:"status,omitzero"`
}

// SliceResourceQuotaConfigSpec has the bounds of one slice.
type SliceResourceQuotaConfigSpec struct {
	// sliceQuota holds across the fleet.
	SliceQuota SliceQuota `json:"sliceQuota,omitzero"`

	// clusterQuota has those that hold on one worker.
	ClusterQuota []NamedClusterQuota `json:"clusterQuota,omitempty"`
}

// SliceQuota holds across the fleet.
type SliceQuota struct {
	// resources are the amounts.
	Resources SliceResources `json:"resources,omitzero"`
}

// NamedClusterQuota is the quota of one worker.
type NamedClusterQuota struct {
	// clusterName is that of the worker's MultiKueueCluster.
	ClusterName string `json:"clusterName,omitempty"`

	ClusterQuota `json:",inline"`
}

// ClusterQuota holds on one worker.
type ClusterQuota struct {
	// resources bound all of the slice's namespaces together.
	Resources Bounds `json:"resources,omitzero"`

	// namespaceQuota has those that hold in one namespace there.
	NamespaceQuota []NamespaceQuota `json:"namespaceQuota,omitempty"`
}

// NamespaceQuota holds in one namespace of one worker.
type NamespaceQuota struct {
	// namespace belongs to the slice by being named here.
	Namespace string `json:"namespace,omitempty"`

	// enforceQuota also keeps a ResourceQuota there, which binds Pods that no hub sent.
	// +kubebuilder:default=false
	EnforceQuota bool `json:"enforceQuota,omitempty"`

	// resources are the amounts.
	Resources NamespaceResources `json:"resources,omitzero"`
}

// Bounds limit the sums over all containers.
type Bounds struct {
	// request bounds the sum of their requests.
	Request Resources `json:"request,omitzero"`

	// limit bounds the sum of their limits, and the number of Pods.
	Limit Limits `json:"limit,omitzero"`
}

// SliceResources are the bounds and the default of a slice.
type SliceResources struct {
	Bounds `json:",inline"`

	// defaultRequestPerContainer is for containers that request none.
	DefaultRequestPerContainer Resources `json:"defaultRequestPerContainer,omitzero"`
}

// NamespaceResources are the bounds and the defaults of a namespace. Its defaults outrank the slice's.
type NamespaceResources struct {
	SliceResources `json:",inline"`

	// defaultLimitPerContainer is for containers that have none.
	DefaultLimitPerContainer Resources `json:"defaultLimitPerContainer,omitzero"`
}

// Resources is an amount of each resource that a slice can bound.
type Resources struct {
	// cpu is in cores.
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// memory is in bytes.
	Memory *resource.Quantity `json:"memory,omitempty"`

	// ephemeralStorage is in bytes.
	EphemeralStorage *resource.Quantity `json:"ephemeralStorage,omitempty"`
}

// Limits adds a number of Pods to [Resources].
type Limits struct {
	Resources `json:",inline"`

	// podCount is a number of Pods.
	PodCount *int64 `json:"podCount,omitempty"`
}

// SliceResourceQuotaConfigStatus says whether the workers have a slice's objects.
type SliceResourceQuotaConfigStatus struct {
	// conditions has Applied.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// SliceResourceQuotaConfigList is a list of SliceResourceQuotaConfigs.
// +kubebuilder:object:root=true
type SliceResourceQuotaConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SliceResourceQuotaConfig `json:"items"`
}
