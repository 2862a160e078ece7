package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Group is the API group of Regatta's own kinds, labels and annotations.
const Group = "regatta-fleet.io"

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: Group, Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &DispatchPolicy{}, &DispatchPolicyList{}, &JobKind{}, &JobKindList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
