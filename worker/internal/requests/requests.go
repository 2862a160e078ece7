// Package requests works out what a Workload's Pods will be charged, from the
// cluster's RuntimeClasses, LimitRanges and ResourceClaimTemplates.
//
// Start at [Reader.PerPod]. It reads only the cache, and leaves the arithmetic to
// [workload.PodRequests].
package requests

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// A Reader gathers the inputs of effective requests from one cluster.
type Reader struct {
	cache client.Reader
	rules config.Resources
	// tenants, if set, know the defaults that a slice adds on the workers.
	tenants *tenancy.Reader

	// readsClaims is whether devices have quota and the cluster serves their API.
	readsClaims bool
}

// New returns a Reader that charges by rules.
func New(c cluster.Cluster, rules config.Resources, tenants *tenancy.Reader) (*Reader, error) {
	r := &Reader{cache: c.GetCache(), rules: rules, tenants: tenants}
	if len(rules.DeviceClassMappings) > 0 {
		kind := resourcev1.SchemeGroupVersion.WithKind("ResourceClaimTemplate")
		_, err := c.GetRESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil && !meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("finding out whether %s is served: %w", resourcev1.SchemeGroupVersion, err)
		}
		r.readsClaims = err == nil
	}
	return r, nil
}

// Watched returns the kinds that PerPod reads.
func (r *Reader) Watched() []client.Object {
	kinds := []client.Object{&corev1.LimitRange{}, &nodev1.RuntimeClass{}}
	if r.readsClaims {
		kinds = append(kinds, &resourcev1.ResourceClaimTemplate{})
	}
	return kinds
}

// DependsOn reports whether PerPod reads obj, of a watched kind, for wl.
func DependsOn(wl *kueue.Workload, obj client.Object) bool {
	if obj.GetNamespace() != "" && obj.GetNamespace() != wl.Namespace {
		return false
	}
	if _, isTemplate := obj.(*resourcev1.ResourceClaimTemplate); !isTemplate {
		return true
	}
	// Each job may bring a template of its own, and must not have all others recounted.
	for i := range wl.Spec.PodSets {
		for _, claim := range wl.Spec.PodSets[i].Template.Spec.ResourceClaims {
			if name := claim.ResourceClaimTemplateName; name != nil && *name == obj.GetName() {
				return true
			}
		}
	}
	return false
}

// PerPod returns the charge for one Pod of each of wl's pod sets, in order. An error
// means that wl must wait, and its text tells wl's owner why.
func (r *Reader) PerPod(ctx context.Context, wl *kueue.Workload) ([]quota.Requests, error) {
	return r.eachPodSet(ctx, wl, workload.PodRequests)
}

// OnNode is [Reader.PerPod] for what a Pod takes of its node.
func (r *Reader) OnNode(ctx context.Context, wl *kueue.Workload) ([]quota.Requests, error) {
	return r.eachPodSet(ctx, wl, workload.NodeRequests)
}

// Transforms reports whether [Reader.PerPod] and [Reader.OnNode] can differ.
func (r *Reader) Transforms() bool {
	return len(r.rules.ExcludeResourcePrefixes)+len(r.rules.Transformations)+len(r.rules.DeviceClassMappings) > 0
}

type arithmetic func(*corev1.PodSpec, workload.Surroundings) (corev1.ResourceList, error)

func (r *Reader) eachPodSet(ctx context.Context, wl *kueue.Workload, total arithmetic) ([]quota.Requests, error) {
	ranges, err := r.limitRanges(ctx, wl.Namespace)
	if err != nil {
		return nil, err
	}
	perPod := make([]quota.Requests, len(wl.Spec.PodSets))
	for i := range wl.Spec.PodSets {
		podSet := &wl.Spec.PodSets[i]
		if perPod[i], err = r.charge(ctx, wl.Namespace, &podSet.Template.Spec, ranges, total); err != nil {
			return nil, fmt.Errorf("pod set %q: %w", podSet.Name, err)
		}
	}
	return perPod, nil
}

// limitRanges returns those of a namespace, and one for the defaults of its slice.
func (r *Reader) limitRanges(ctx context.Context, namespace string) ([]corev1.LimitRange, error) {
	ranges, err := tenancy.LimitRanges(ctx, r.cache, namespace)
	if err != nil || r.tenants == nil {
		return ranges, err
	}
	slice, err := r.tenants.SliceOf(ctx, namespace)
	if slice == nil {
		return ranges, err
	}
	defaults := slice.AnyDefaults(namespace)
	for i := range defaults.Spec.Limits {
		// One worker's default limit must not refuse a request that another worker would take.
		defaults.Spec.Limits[i].Default = nil
	}
	return append(ranges, defaults), nil
}

func (r *Reader) charge(ctx context.Context, namespace string, spec *corev1.PodSpec, ranges []corev1.LimitRange, total arithmetic) (quota.Requests, error) {
	overhead, err := tenancy.Overhead(ctx, r.cache, spec)
	if err != nil {
		return nil, err
	}
	claims, err := r.claims(ctx, namespace, spec)
	if err != nil {
		return nil, err
	}
	list, err := total(spec, workload.Surroundings{Overhead: overhead, LimitRanges: ranges, Claims: claims, Rules: r.rules})
	if err != nil {
		return nil, err
	}
	return quota.RequestsOf(list)
}

func (r *Reader) claims(ctx context.Context, namespace string, spec *corev1.PodSpec) (map[string]resourcev1.DeviceClaim, error) {
	claims := map[string]resourcev1.DeviceClaim{}
	for _, claim := range spec.ResourceClaims {
		name := claim.ResourceClaimTemplateName
		if name == nil || !r.readsClaims {
			continue
		}
		var template resourcev1.ResourceClaimTemplate
		switch err := r.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: *name}, &template); {
		case err == nil:
			claims[*name] = template.Spec.Spec.Devices
		case client.IgnoreNotFound(err) != nil:
			return nil, fmt.Errorf("reading ResourceClaimTemplate %q: %w", *name, err)
		}
	}
	return claims, nil
}
