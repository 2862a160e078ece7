package sandbox

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
)

// webhookService is the Service that the chart's APIServices name.
const webhookService = "regatta-webhook-service"

func (c *Cluster) servesViews() bool {
	return c.sandbox.options.Everything && !c.sandbox.options.NoControllers
}

// redirectViews has the APIServices among objects lead to the replicas. They cannot take
// a URL as webhooks do, so an ExternalName Service stands in for the chart's.
func (c *Cluster) redirectViews(objects []client.Object) (_ []client.Object, err error) {
	if !c.servesViews() {
		return slices.DeleteFunc(objects, func(object client.Object) bool {
			_, isAPI := object.(*apiregistrationv1.APIService)
			return isAPI
		}), nil
	}
	if c.views == nil {
		if c.views, err = c.sandbox.relay(); err != nil {
			return nil, err
		}
	}
	c.apis = nil
	for _, object := range objects {
		if api, isAPI := object.(*apiregistrationv1.APIService); isAPI {
			api.Spec.Service.Port, api.Spec.CABundle = new(int32(netip.MustParseAddrPort(c.views.Address()).Port())), c.authority.Cert
			c.apis = append(c.apis, api.Name)
		}
	}
	return append(objects, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: webhookService},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: loopback.Host},
	}), nil
}

// viewsAnswer checks that the API server passes calls on to the views, and has them in its discovery.
func (c *Cluster) viewsAnswer(ctx context.Context) error {
	discoverer, err := discovery.NewDiscoveryClientForConfig(c.Config)
	if err != nil {
		return err
	}
	_, _, stale := discoverer.ServerGroupsAndResources()
	errs := []error{stale}
	for _, name := range c.apis {
		var api apiregistrationv1.APIService
		if err := c.client.Get(ctx, client.ObjectKey{Name: name}, &api); err != nil {
			return err
		}
		if _, err := c.get(ctx, c.Config.Host+"/apis/"+api.Spec.Group+"/"+api.Spec.Version); err != nil || stale != nil {
			// A real Service's endpoints would change now. Without that, the next try may be a minute away.
			before := api.DeepCopy()
			api.Spec.VersionPriority ^= 1
			errs = append(errs, err, c.client.Patch(ctx, &api, client.MergeFrom(before)))
		}
	}
	return errors.Join(errs...)
}
