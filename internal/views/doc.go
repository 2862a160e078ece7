// Package views is the wire format of the read-only API through which a hub shows
// its fleet and its jobs, and a client for it.
//
// Start at [Client], which lists the routes. Nothing here is stored in Kubernetes:
// each answer is worked out when it is asked for.
package views

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "views." + regatta.Group, Version: "v1alpha1"}

// APIService names the object that has the API server pass calls on to the views.
var APIService = GroupVersion.Version + "." + GroupVersion.Group

// Kind returns the header of an answer of that kind.
func Kind(name string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: GroupVersion.String(), Kind: name}
}

// List is the answer that holds several objects.
type List[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []T `json:"items"`
}
