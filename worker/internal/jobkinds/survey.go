package jobkinds

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

const surveyTimeout = 10 * time.Second

// surveyor asks the API server how a kind stands.
type surveyor struct {
	discovery rest.Interface
	server    client.Client
	isHub     bool
}

func newSurveyor(c cluster.Cluster, isHub bool) (*surveyor, error) {
	api, err := discovery.NewDiscoveryClientForConfigAndClient(c.GetConfig(), c.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	server, err := client.New(c.GetConfig(), client.Options{
		Scheme: c.GetScheme(), HTTPClient: c.GetHTTPClient(), Mapper: c.GetRESTMapper(), FieldOwner: regatta.FieldManager,
	})
	return &surveyor{discovery: api.RESTClient(), server: server, isHub: isHub}, err
}

// look is one round of questions, in which none is asked twice.
type look struct {
	*surveyor
	resources map[schema.GroupVersion][]metav1.APIResource
}

func (s *surveyor) begin() look { return look{s, map[schema.GroupVersion][]metav1.APIResource{}} }

// at returns how kind stands. trusted says that its permissions need no new check.
func (l look) at(ctx context.Context, kind jobs.Kind, trusted bool) (jobs.Entry, error) {
	gvk, entry := kind.GVK(), jobs.Entry{Kind: kind, Resource: kind.Traits().Resource}
	if !strings.Contains(gvk.Group, ".") {
		// Every cluster has Kubernetes' own kinds, and the chart grants what they need.
		return entry, nil
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	resources, err := l.resourcesOf(ctx, gvk.GroupVersion())
	if err != nil {
		return entry, err
	}
	i := slices.IndexFunc(resources, describes(entry))
	if i < 0 {
		return l.missing(ctx, entry)
	}
	entry.Resource = resources[i].Name
	entry.InlineStatus = !slices.ContainsFunc(resources, func(r metav1.APIResource) bool { return r.Name == entry.Resource+"/status" })
	switch {
	case resources[i].Kind != gvk.Kind:
		return blocked(entry, regatta.JobKindReasonCRDMismatch, "CustomResourceDefinition %s defines the kind %s, not %s. Create the JobKind again with that.",
			entry.GroupResource(), resources[i].Kind, gvk.Kind), nil
	case !resources[i].Namespaced:
		return blocked(entry, regatta.JobKindReasonCRDMismatch, "A %s has no namespace, and so can have no LocalQueue.", gvk.Kind), nil
	case trusted:
		return entry, nil
	}
	denied, err := l.denied(ctx, entry)
	if len(denied) > 0 {
		entry = blocked(entry, regatta.JobKindReasonMissingPermission,
			"Regatta's ServiceAccount may not %s. Grant that in all namespaces; the kind is then served by itself.", strings.Join(denied, ", "))
	}
	return entry, err
}

func describes(entry jobs.Entry) func(metav1.APIResource) bool {
	return func(r metav1.APIResource) bool {
		return r.Name == entry.Resource || entry.Resource == "" && r.Kind == entry.Kind.GVK().Kind && !strings.Contains(r.Name, "/")
	}
}

// missing tells a kind that does not exist from one whose jobs may live on at another version.
func (l look) missing(ctx context.Context, entry jobs.Entry) (jobs.Entry, error) {
	gvk := entry.Kind.GVK()
	var group metav1.APIGroup
	if err := l.discovery.Get().AbsPath("apis", gvk.Group).Do(ctx).Into(&group); client.IgnoreNotFound(err) != nil {
		return entry, fmt.Errorf("asking for the versions of %s: %w", gvk.Group, err)
	}
	for _, version := range group.Versions {
		resources, err := l.resourcesOf(ctx, schema.GroupVersion{Group: gvk.Group, Version: version.Version})
		if err != nil {
			return entry, err
		}
		if slices.ContainsFunc(resources, describes(entry)) {
			return blocked(entry, regatta.JobKindReasonCRDMismatch, "The cluster has the kind %s at version %s, but not at %s. Write its JobKind for that version.",
				gvk.Kind, version.Version, gvk.Version), nil
		}
	}
	entry.State, entry.Reason = jobs.Absent, regatta.JobKindReasonCRDNotFound
	entry.Why = fmt.Sprintf("The cluster has no CustomResourceDefinition for %s. The kind is served as soon as it has.", gvk.GroupKind())
	return entry, nil
}

func blocked(entry jobs.Entry, reason, format string, args ...any) jobs.Entry {
	entry.State, entry.Reason, entry.Why = jobs.Blocked, reason, fmt.Sprintf(format, args...)
	return entry
}

func (l look) resourcesOf(ctx context.Context, version schema.GroupVersion) ([]metav1.APIResource, error) {
	if known, asked := l.resources[version]; asked {
		return known, nil
	}
	var list metav1.APIResourceList
	if err := l.discovery.Get().AbsPath("apis", version.Group, version.Version).Do(ctx).Into(&list); err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("asking for the kinds of %s: %w", version, err)
	}
	l.resources[version] = list.APIResources
	return list.APIResources, nil
}

// denied returns what Regatta needs to do to the kind and may not, as in "patch renders.example.com/status".
func (l look) denied(ctx context.Context, entry jobs.Entry) (denied []string, err error) {
	for _, need := range l.needs(entry) {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &need}}
		if err := l.server.Create(ctx, review); err != nil {
			return nil, fmt.Errorf("asking what Regatta may do to %s: %w", entry.GroupResource(), err)
		}
		if !review.Status.Allowed {
			denied = append(denied, strings.TrimSuffix(fmt.Sprintf("%s %s.%s/%s", need.Verb, need.Resource, need.Group, need.Subresource), "/"))
		}
	}
	return denied, nil
}

func (l look) needs(entry jobs.Entry) (all []authorizationv1.ResourceAttributes) {
	need := func(resource schema.GroupResource, subresource string, verbs ...string) {
		for _, verb := range verbs {
			all = append(all, authorizationv1.ResourceAttributes{Group: resource.Group, Resource: resource.Resource, Subresource: subresource, Verb: verb})
		}
	}
	own, traits := entry.GroupResource(), entry.Kind.Traits()
	need(own, "", "get", "list", "watch", "patch")
	if !traits.External {
		need(own, "", "delete")
		need(own, "finalizers", "update")
	}
	if l.isHub && !entry.InlineStatus {
		need(own, "status", "patch")
	}
	for _, resource := range traits.Reads {
		need(resource, "", "get")
	}
	return all
}
