// Package v1alpha1 holds KubeSlice's SliceResourceQuota, in the group networking.kubeslice.io.
//
// +kubebuilder:object:generate=true
// +groupName=networking.kubeslice.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "networking.kubeslice.io", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &SliceResourceQuota{}, &SliceResourceQuotaList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// SliceResourceQuota shows, on a worker, the bounds and the usage of the slice that has its name.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=".status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.resourceUsage.podCount"
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=".status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.requestResourceUsage.cpu"
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=".status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.requestResourceUsage.memory"
type SliceResourceQuota struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is empty. The hub writes all that there is.
	Spec SliceResourceQuotaSpec `json:"spec,omitempty"`

	// status has the bounds and the usage.
	Status SliceResourceQuotaStatus `json:"status,omitzero"`
}

// SliceResourceQuotaSpec is empty.
type SliceResourceQuotaSpec struct{}

// SliceResourceQuotaStatus is a slice as it concerns one worker.
type SliceResourceQuotaStatus struct {
	// sliceName is the slice's.
	SliceName string `json:"sliceName,omitempty"`

	// clusterName is the hub's name for this worker.
	ClusterName string `json:"clusterName,omitempty"`

	// configUpdatedOn is when the profile last changed here, in Unix seconds.
	ConfigUpdatedOn int64 `json:"configUpdatedOn,omitempty"`

	// resourceQuotaProfile has the bounds.
	ResourceQuotaProfile Profile `json:"resourceQuotaProfile,omitzero"`

	// sliceResourceQuotaStatus has the usage.
	SliceResourceQuotaStatus SliceUsage `json:"sliceResourceQuotaStatus,omitzero"`
}

// Profile has the bounds that concern one worker.
type Profile struct {
	// sliceQuota holds across the fleet.
	SliceQuota kubeslice.SliceQuota `json:"sliceQuota,omitzero"`

	// clusterQuota holds here.
	ClusterQuota kubeslice.ClusterQuota `json:"clusterQuota,omitzero"`
}

// SliceUsage is what a slice uses.
type SliceUsage struct {
	// clusterResourceQuotaStatus is what the jobs that the hub has placed here use.
	ClusterResourceQuotaStatus ClusterUsage `json:"clusterResourceQuotaStatus,omitzero"`
}

// ClusterUsage is what a slice uses on one worker.
type ClusterUsage struct {
	Usage `json:",inline"`

	// namespaceResourceQuotaStatus divides that among its namespaces.
	NamespaceResourceQuotaStatus []NamespaceUsage `json:"namespaceResourceQuotaStatus,omitempty"`
}

// NamespaceUsage is what a slice uses in one namespace.
type NamespaceUsage struct {
	// namespace is its name.
	Namespace string `json:"namespace,omitempty"`

	Usage `json:",inline"`
}

// Usage is the sums over some containers.
type Usage struct {
	// requestResourceUsage is the sum of their requests.
	RequestResourceUsage kubeslice.Resources `json:"requestResourceUsage,omitzero"`

	// resourceUsage is the sum of their limits, and the number of Pods.
	ResourceUsage kubeslice.Limits `json:"resourceUsage,omitzero"`
}

// SliceResourceQuotaList is a list of SliceResourceQuotas.
// +kubebuilder:object:root=true
type SliceResourceQuotaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SliceResourceQuota `json:"items"`
}
