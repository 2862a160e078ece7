// Package charts gives Go programs the manifests that install Regatta.
//
// The manifests exist once, as plain YAML under regatta/manifests, so a test runs
// with the very CRDs, permissions and webhooks that a real cluster gets. Every
// call returns fresh objects, which the caller may change.
package charts

import (
	"bufio"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

//go:embed regatta/manifests/crds regatta/manifests/history regatta/manifests/options regatta/manifests/rbac regatta/manifests/webhooks
var manifests embed.FS

// Versions says which versions of Kueue's API the CRDs serve.
type Versions int

const (
	// WithV1beta1 serves v1beta1 beside v1beta2. Some kinds then need the
	// conversion webhook.
	WithV1beta1 Versions = iota
	// WithoutV1beta1 serves v1beta2 alone, which saves a call to the conversion
	// webhook on each write.
	WithoutV1beta1
)

// CRDs returns the definitions of all the kinds that Regatta serves.
func CRDs(versions Versions) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	crds, err := read[*apiextensionsv1.CustomResourceDefinition]("crds/*.yaml")
	if versions == WithoutV1beta1 {
		for _, crd := range crds {
			RemoveV1beta1(crd)
		}
	}
	return crds, err
}

// RemoveV1beta1 takes that version out of a definition, and with it the need for conversion.
func RemoveV1beta1(crd *apiextensionsv1.CustomResourceDefinition) {
	crd.Spec.Conversion = nil
	crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Name == "v1beta1"
	})
}

// A Role is a part that Regatta plays in a cluster.
type Role string

const (
	// Worker is the controller of one cluster's queues. A hub is a Worker too.
	Worker Role = "worker"
	// Hub is what the controller does only on a hub.
	Hub Role = "hub"
	// HubAccess is the identity with which a hub connects to a worker.
	HubAccess Role = "hub-access"
	// HubNamespaces lets that identity create namespaces and LocalQueues.
	HubNamespaces Role = "hub-namespaces"
	// HubRenewal lets that identity ask for its own next token.
	HubRenewal Role = "hub-renewal"
	// People has the roles that administrators bind to those who submit jobs or keep queues.
	People Role = "people"
)

// RBAC returns the ServiceAccounts, roles and bindings of one Role.
func RBAC(role Role) ([]client.Object, error) {
	return read[client.Object]("rbac/" + string(role) + ".yaml")
}

// Webhooks returns the MutatingWebhookConfigurations and ValidatingWebhookConfigurations.
// Like the CRDs, they point at the webhook Service and have no CA bundle yet.
func Webhooks() ([]client.Object, error) {
	return read[client.Object]("webhooks/*.yaml")
}

// History returns what the chart adds on a hub that keeps a history.
func History() ([]client.Object, error) {
	return read[client.Object]("history/*.yaml")
}

// Options returns all that the chart adds on a [Hub] or a [Worker] when every option is switched on.
func Options(role Role) ([]client.Object, error) {
	common, commonErr := read[client.Object]("options/*/both/*.yaml")
	own, err := read[client.Object]("options/*/" + string(role) + "/*.yaml")
	return append(common, own...), errors.Join(commonErr, err)
}

// read decodes the files that match pattern. It refuses unknown fields, which an
// API server would drop with no more than a warning.
func read[T client.Object](pattern string) ([]T, error) {
	paths, err := fs.Glob(manifests, "regatta/manifests/"+pattern)
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("no manifest is called %s", pattern)
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(admissionregistrationv1.AddToScheme, apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme, corev1.AddToScheme, rbacv1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	var all []T
	for _, path := range paths {
		objects, err := readFile[T](decoder, path)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

func readFile[T client.Object](decoder runtime.Decoder, path string) ([]T, error) {
	data, err := manifests.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var objects []T
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		decoded, kind, err := decoder.Decode(document, nil, nil)
		if err != nil {
			return nil, err
		}
		object, ok := decoded.(T)
		if !ok {
			return nil, fmt.Errorf("a %s does not belong here", kind.Kind)
		}
		objects = append(objects, object)
	}
}
