package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/charts"
	"github.com/regatta-fleet/regatta/internal/sandbox/autoscaler"
)

const (
	hubAccount    = "regatta-hub"
	tokenLifetime = 365 * 24 * time.Hour
)

var scheme = newScheme()

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(s), apiextensionsv1.AddToScheme(s), apiregistrationv1.AddToScheme(s), kueue.AddToScheme(s), regatta.AddToScheme(s)))
	return s
}

// install does what installing the program would, except for running the controller.
func (c *Cluster) install(ctx context.Context, program Program) error {
	if err := c.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}); err != nil || c.sandbox.options.Bare {
		return err
	}
	crds, objects, err := c.manifests(program)
	if err != nil {
		return err
	}
	if err := c.installCRDs(ctx, program, append(crds, autoscaler.CRD())); err != nil {
		return err
	}
	if err := c.create(ctx, objects...); err != nil || c.Name == hubName {
		return err
	}
	return c.openLink(ctx)
}

// manifests returns what installs a program here. Its webhooks are addressed to the program's relay.
func (c *Cluster) manifests(program Program) (crds []*apiextensionsv1.CustomResourceDefinition, objects []client.Object, err error) {
	if c.webhooks[program] == nil {
		if c.webhooks[program], err = c.sandbox.relay(); err != nil {
			return nil, nil, err
		}
	}
	if program == Kueue {
		crds, objects = c.sandbox.stock.copies()
	} else if crds, objects, err = c.regattaManifests(); err != nil {
		return nil, nil, err
	}
	for _, object := range objects {
		c.redirectWebhooks(program, object)
	}
	return crds, objects, nil
}

func (c *Cluster) regattaManifests() ([]*apiextensionsv1.CustomResourceDefinition, []client.Object, error) {
	crds, err := charts.CRDs(charts.WithV1beta1)
	errs, objects := []error{err}, []client.Object(nil)
	add := func(more []client.Object, err error) { objects, errs = append(objects, more...), append(errs, err) }
	add(charts.RBAC(charts.Worker))
	add(charts.RBAC(charts.People))
	role := charts.Worker
	if c.Name == hubName {
		role = charts.Hub
		add(charts.RBAC(role))
	}
	if !c.sandbox.options.NoControllers {
		add(charts.Webhooks())
		if role == charts.Hub {
			add(charts.History())
		}
	}
	if c.sandbox.options.Everything {
		add(charts.Options(role))
	}
	objects = slices.DeleteFunc(objects, func(object client.Object) bool {
		crd, isCRD := object.(*apiextensionsv1.CustomResourceDefinition)
		if isCRD {
			crds = append(crds, crd)
		}
		return isCRD
	})
	objects, err = c.redirectViews(objects)
	return crds, objects, errors.Join(append(errs, err)...)
}

func (c *Cluster) installCRDs(ctx context.Context, program Program, crds []*apiextensionsv1.CustomResourceDefinition) error {
	for _, crd := range crds {
		// Without a controller, nothing could convert between the versions.
		if options := c.sandbox.options; (options.NoV1beta1 || options.NoControllers) && crd.Spec.Group == kueue.Group {
			charts.RemoveV1beta1(crd)
		}
		if conversion := crd.Spec.Conversion; conversion != nil && conversion.Webhook != nil {
			url := c.webhookURL(program, conversion.Webhook.ClientConfig.Service.Path)
			conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: url, CABundle: c.authority.Cert}
		}
		if err := c.create(ctx, crd); err != nil {
			return err
		}
	}
	for _, crd := range crds {
		if err := c.apiServer.Await(ctx, func(ctx context.Context) error { return c.serves(ctx, crd) }); err != nil {
			return err
		}
	}
	return nil
}

// serves checks that a client can discover and list the kind that crd defines.
func (c *Cluster) serves(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	stored := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[stored].Name, Kind: crd.Spec.Names.ListKind})
	return c.client.List(ctx, &list, client.Limit(1))
}

func (c *Cluster) redirectWebhooks(program Program, object client.Object) {
	redirect := func(to *admissionregistrationv1.WebhookClientConfig) {
		*to = admissionregistrationv1.WebhookClientConfig{URL: c.webhookURL(program, to.Service.Path), CABundle: c.authority.Cert}
	}
	switch group := object.(type) {
	case *admissionregistrationv1.MutatingWebhookConfiguration:
		for i := range group.Webhooks {
			redirect(&group.Webhooks[i].ClientConfig)
		}
	case *admissionregistrationv1.ValidatingWebhookConfiguration:
		for i := range group.Webhooks {
			redirect(&group.Webhooks[i].ClientConfig)
		}
	}
}

func (c *Cluster) webhookURL(program Program, path *string) *string {
	return new("https://" + c.webhooks[program].Address() + *path)
}

// openLink makes the hub's way to this worker.
func (c *Cluster) openLink(ctx context.Context) error {
	for _, role := range []charts.Role{charts.HubAccess, charts.HubNamespaces} {
		access, err := charts.RBAC(role)
		if err != nil {
			return err
		}
		if err := c.create(ctx, access...); err != nil {
			return err
		}
	}
	var err error
	if c.Link, err = c.sandbox.relay(c.apiPort.Address()); err != nil {
		return err
	}
	c.HubAccess, err = c.accountKubeconfig(ctx, hubAccount, c.Link.Address())
	return err
}

// accountKubeconfig returns a kubeconfig that reaches the cluster at address as a ServiceAccount.
func (c *Cluster) accountKubeconfig(ctx context.Context, name, address string) ([]byte, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name}}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if err := c.client.SubResource("token").Create(ctx, account, token); err != nil {
		return nil, fmt.Errorf("getting a token for %s: %w", describe(account), err)
	}
	return c.kubeconfig(address, token.Status.Token)
}

// create makes objects all at once, because the API server holds each create of a newly defined kind for 2 s.
func (c *Cluster) create(ctx context.Context, objects ...client.Object) error {
	var group errgroup.Group
	for _, object := range objects {
		group.Go(func() error {
			if err := c.client.Create(ctx, object); err != nil {
				return fmt.Errorf("creating %s: %w", describe(object), err)
			}
			return nil
		})
	}
	return group.Wait()
}

func describe(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name() + " " + object.GetName()
}
