package certificates

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/writes"
)

// inject makes ca the authority of every webhook and APIService that calls service, and of no other.
// It returns how many those are.
func inject(ctx context.Context, c client.Client, service types.NamespacedName, ca []byte) (callers int, err error) {
	objects, err := webhookHolders(ctx, c)
	if err != nil {
		return 0, fmt.Errorf("finding the webhooks: %w", err)
	}
	for _, before := range objects {
		after := before.DeepCopyObject().(client.Object)
		for _, bundle := range bundlesFor(service, after) {
			*bundle = ca
			callers++
		}
		if err := client.IgnoreNotFound(writes.Object(ctx, c, before, after)); err != nil {
			return 0, fmt.Errorf("having %s trust it: %w", before.GetName(), err)
		}
	}
	return callers, nil
}

// webhookHolders returns the objects that may point at our webhooks.
func webhookHolders(ctx context.Context, c client.Reader) ([]client.Object, error) {
	var (
		mutating   admissionv1.MutatingWebhookConfigurationList
		validating admissionv1.ValidatingWebhookConfigurationList
		apis       apiregistrationv1.APIServiceList
		crds       metav1.PartialObjectMetadataList // a cluster's whole schemas can run to many megabytes
		objects    []client.Object
	)
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	for _, list := range []client.ObjectList{&mutating, &validating, &apis, &crds} {
		if err := c.List(ctx, list); err != nil {
			return nil, err
		}
	}
	for _, item := range mutating.Items {
		objects = append(objects, &item)
	}
	for _, item := range validating.Items {
		objects = append(objects, &item)
	}
	for _, item := range apis.Items {
		objects = append(objects, &item)
	}
	for _, item := range crds.Items {
		if !isKueueCRD(&item) {
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(&item), crd); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		objects = append(objects, crd)
	}
	return objects, nil
}

// bundlesFor returns the caBundle fields with which object's webhooks verify service.
func bundlesFor(service types.NamespacedName, object client.Object) (bundles []*[]byte) {
	admission := func(to *admissionv1.WebhookClientConfig) {
		if to.Service != nil && to.Service.Namespace == service.Namespace && to.Service.Name == service.Name {
			bundles = append(bundles, &to.CABundle)
		}
	}
	switch object := object.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range object.Webhooks {
			admission(&object.Webhooks[i].ClientConfig)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range object.Webhooks {
			admission(&object.Webhooks[i].ClientConfig)
		}
	case *apiregistrationv1.APIService:
		if to := object.Spec.Service; to != nil && to.Namespace == service.Namespace && to.Name == service.Name {
			bundles = append(bundles, &object.Spec.CABundle)
		}
	case *apiextensionsv1.CustomResourceDefinition:
		conversion := object.Spec.Conversion
		if conversion == nil || conversion.Webhook == nil {
			return nil
		}
		if to := conversion.Webhook.ClientConfig; to.Service != nil && to.Service.Namespace == service.Namespace && to.Service.Name == service.Name {
			bundles = append(bundles, &to.CABundle)
		}
	}
	return bundles
}
