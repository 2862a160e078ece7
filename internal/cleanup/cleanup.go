// Package cleanup leaves a cluster usable once Regatta has been uninstalled.
//
// The CRDs stay behind, with every queue and Workload. Two things about them
// need a controller: finalizers, which would block deletions for ever, and the
// conversion webhook. [Run] removes both, and deletes no object.
package cleanup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/charts"
	"github.com/regatta-fleet/regatta/internal/writes"
)

const (
	fieldManager = "regatta-cleanup"
	// parkedKueue is the ConfigMap in which a takeover saves what restores Kueue.
	parkedKueue = "kueue-parked"
)

// Run cleans up the cluster at server and tells out what it did. It changes
// nothing while Regatta or Kueue is installed there, and can be repeated.
func Run(ctx context.Context, server *rest.Config, out io.Writer) error {
	c, err := connect(server)
	if err != nil {
		return err
	}
	switch sign, err := installedController(ctx, c); {
	case err != nil:
		return fmt.Errorf("checking whether a queueing controller is installed: %w", err)
	case sign != "":
		fmt.Fprintf(out, "Nothing was changed: %s shows that Regatta or Kueue is installed.\n", sign)
		return nil
	}
	crds, err := charts.CRDs(charts.WithoutV1beta1)
	if err != nil {
		return err
	}
	var errs []error
	for _, crd := range crds {
		if crd.Spec.Group != kueue.Group {
			continue
		}
		if err := cleanKind(ctx, c, crd.Name, out); client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("%s: %w", crd.Name, err))
		}
	}
	_, jobKinds := removeFinalizers(ctx, c, regatta.GroupVersion.WithKind("JobKindList"), kueue.ResourceInUseFinalizerName)
	if meta.IsNoMatchError(jobKinds) {
		jobKinds = nil
	}
	_, pods := removeFinalizers(ctx, c, corev1.SchemeGroupVersion.WithKind("PodList"), kueue.ManagedFinalizerName, client.HasLabels{kueue.ManagedLabel})
	return errors.Join(append(errs, jobKinds, pods)...)
}

func connect(server *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(admissionv1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	server = rest.CopyConfig(server)
	server.QPS = -1
	return client.New(server, client.Options{Scheme: scheme, FieldOwner: fieldManager})
}

// installedController names an object that shows a controller to be installed, if there is one.
func installedController(ctx context.Context, c client.Reader) (string, error) {
	// A Kueue that was taken over has no webhooks, but a handback would start it again.
	var parked corev1.ConfigMapList
	if err := c.List(ctx, &parked, client.MatchingFields{"metadata.name": parkedKueue}); err != nil {
		return "", err
	}
	if len(parked.Items) > 0 {
		return "ConfigMap " + parked.Items[0].Namespace + "/" + parkedKueue, nil
	}

	// Regatta and Kueue alike put their finalizer on flavors through a webhook.
	var configurations admissionv1.MutatingWebhookConfigurationList
	if err := c.List(ctx, &configurations); err != nil {
		return "", err
	}
	for _, configuration := range configurations.Items {
		for _, webhook := range configuration.Webhooks {
			for _, rule := range webhook.Rules {
				if slices.Contains(rule.APIGroups, kueue.Group) && slices.Contains(rule.Resources, "resourceflavors") {
					return "MutatingWebhookConfiguration " + configuration.Name, nil
				}
			}
		}
	}
	return "", nil
}

func cleanKind(ctx context.Context, c client.Client, name string, out io.Writer) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	conversion := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
			return err
		}
		return stopConversion(ctx, c, crd)
	})
	if crd.Name == "" {
		return conversion
	}
	released, err := removeFinalizers(ctx, c, kueue.GroupVersion.WithKind(crd.Spec.Names.ListKind), kueue.ResourceInUseFinalizerName)
	fmt.Fprintf(out, "%s: removed %d finalizers.\n", name, released)
	return errors.Join(conversion, err)
}

// stopConversion has crd serve only v1beta2, with no webhook.
func stopConversion(ctx context.Context, c client.Client, crd *apiextensionsv1.CustomResourceDefinition) error {
	current := kueue.GroupVersion.Version
	if crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter {
		// Without the webhook, such an object would lose each field that has another name now.
		if stored := crd.Status.StoredVersions; !slices.Equal(stored, []string{current}) {
			return fmt.Errorf("its objects may be stored in any of %v, so it keeps its conversion webhook; "+
				"install Regatta or Kueue again, or delete the CRD and all its objects", stored)
		}
		before := crd.DeepCopy()
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
		for i, version := range crd.Spec.Versions {
			crd.Spec.Versions[i].Served = version.Name == current
		}
		if err := writes.Object(ctx, c, before, crd); err != nil {
			return err
		}
	}
	// Fields that this program owned would make the next installation's apply conflict.
	before := crd.DeepCopy()
	crd.ManagedFields = slices.DeleteFunc(crd.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == fieldManager })
	return writes.Object(ctx, c, before, crd)
}

func removeFinalizers(ctx context.Context, c client.Client, list schema.GroupVersionKind, finalizer string, only ...client.ListOption) (removed int, err error) {
	var objects metav1.PartialObjectMetadataList
	objects.SetGroupVersionKind(list)
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.List(ctx, &objects, only...); err != nil {
			return err
		}
		for _, before := range objects.Items {
			after := before.DeepCopy()
			if !controllerutil.RemoveFinalizer(after, finalizer) {
				continue
			}
			if err := client.IgnoreNotFound(writes.Object(ctx, c, &before, after)); err != nil {
				return err
			}
			removed++
		}
		return nil
	})
	return removed, err
}
