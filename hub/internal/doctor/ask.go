package doctor

import (
	"context"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
)

// ask fills in what a connected worker will tell.
func (w *workerFacts) ask(ctx context.Context, connection *fleet.Connection, hub hubFacts, chart roles) {
	w.connected = true
	w.absent, _ = connection.Unserved()
	// A refusal shows among the permissions.
	note := func(what string, err error) {
		if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			w.unanswered = append(w.unanswered, what)
		}
	}
	var err error
	w.kubernetes, err = connection.ServerVersion(ctx)
	note("version of Kubernetes", err)
	w.regatta, err = fetch(ctx, connection, chartVersion)
	note("version of Regatta", err)
	w.namespaces, err = fetch(ctx, connection, namespaces)
	note("namespaces", err)
	w.localQueues, err = fetch(ctx, connection, localQueues)
	note("LocalQueues", err)
	w.clusterQueues, err = fetch(ctx, connection, clusterQueues)
	note("ClusterQueues", err)
	needs := chart.needs(hub, *w)
	if w.denied, err = fetch(ctx, connection, func(ctx context.Context, worker client.Client) ([]permission, error) {
		return denied(ctx, worker, needs)
	}); err != nil {
		w.unanswered = append(w.unanswered, "permissions for the hub")
	}
}

// fetch returns nothing of a read that fails, since one that timed out may still be going on.
func fetch[T any](ctx context.Context, connection *fleet.Connection, read func(context.Context, client.Client) (T, error)) (none T, _ error) {
	var answer T
	if err := connection.Do(ctx, func(ctx context.Context, worker client.Client) (err error) {
		answer, err = read(ctx, worker)
		return err
	}); err != nil {
		return none, err
	}
	return answer, nil
}

// chartVersion reads the label that the chart puts on a CRD which it always installs.
func chartVersion(ctx context.Context, worker client.Client) (string, error) {
	var crd metav1.PartialObjectMetadata
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	err := worker.Get(ctx, client.ObjectKey{Name: "jobkinds." + regatta.Group}, &crd)
	return crd.Labels["app.kubernetes.io/version"], err
}

func namespaces(ctx context.Context, worker client.Client) (map[string]labels.Set, error) {
	var list corev1.NamespaceList
	err := worker.List(ctx, &list)
	all := map[string]labels.Set{}
	for _, namespace := range list.Items {
		if namespace.DeletionTimestamp == nil {
			all[namespace.Name] = namespace.Labels
		}
	}
	return all, err
}

func localQueues(ctx context.Context, worker client.Client) (map[types.NamespacedName]*kueue.LocalQueue, error) {
	var list kueue.LocalQueueList
	err := worker.List(ctx, &list)
	all := map[types.NamespacedName]*kueue.LocalQueue{}
	for _, lq := range list.Items {
		all[client.ObjectKeyFromObject(&lq)] = &lq
	}
	return all, err
}

func clusterQueues(ctx context.Context, worker client.Client) (map[string]*kueue.ClusterQueue, error) {
	var list kueue.ClusterQueueList
	err := worker.List(ctx, &list)
	all := map[string]*kueue.ClusterQueue{}
	for _, cq := range list.Items {
		all[cq.Name] = &cq
	}
	return all, err
}

// denied returns those of needs that the worker does not grant the hub. One call shows all that
// RBAC grants. Only where another authorizer has a say, as in some clouds, is the rest asked for singly.
func denied(ctx context.Context, worker client.Client, needs []permission) (lacking []permission, err error) {
	// A namespace that nobody has shows the rules that hold in all of them.
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: "regatta-probe"}}
	if err := worker.Create(ctx, review); err != nil {
		return nil, err
	}
	var granted []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		granted = append(granted, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	for _, need := range needs {
		allowed, _ := validation.Covers(granted, []rbacv1.PolicyRule{need.rule()})
		if !allowed && review.Status.Incomplete {
			resource, subresource, _ := strings.Cut(need.resource.Resource, "/")
			single := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: need.verb, Group: need.resource.Group, Resource: resource, Subresource: subresource, Name: need.name,
			}}}
			if err := worker.Create(ctx, single); err != nil {
				return nil, err
			}
			allowed = single.Status.Allowed
		}
		if !allowed {
			lacking = append(lacking, need)
		}
	}
	return lacking, nil
}
