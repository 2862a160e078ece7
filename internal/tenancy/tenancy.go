// Package tenancy reads a hub's quota trees and slices, for admission and placement alike.
//
// Start at [Reader]. It reads only the cache, and leaves all arithmetic to package budget.
package tenancy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Reader finds the budgets that are in force. Where an API is switched off, it finds none.
// It is safe for concurrent use.
type Reader struct {
	cache  client.Reader
	config config.Tenancy

	// slices were made of the configs that have these resource versions.
	mu       sync.Mutex
	versions []string
	slices   *budget.Slices
}

// New returns a Reader of the APIs that cfg switches on.
func New(cache client.Reader, cfg config.Tenancy) *Reader {
	return &Reader{cache: cache, config: cfg, slices: budget.NewSlices(nil)}
}

// Watched returns the kinds that define budgets.
func (r *Reader) Watched() (kinds []client.Object) {
	if r.config.MCAD.Enabled {
		kinds = append(kinds, &mcad.QuotaSubtree{})
	}
	if r.config.KubeSlice.Enabled {
		kinds = append(kinds, &kubeslice.SliceResourceQuotaConfig{}, &kueue.MultiKueueCluster{})
	}
	return kinds
}

// Trees returns the quota trees.
func (r *Reader) Trees(ctx context.Context) (*budget.Trees, error) {
	var list mcad.QuotaSubtreeList
	if r.config.MCAD.Enabled {
		if err := r.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("listing QuotaSubtrees: %w", err)
		}
	}
	return budget.NewTrees(slices.DeleteFunc(list.Items, func(subtree mcad.QuotaSubtree) bool {
		return !slices.Contains(r.config.MCAD.Namespaces, subtree.Namespace)
	})), nil
}

// Slices returns the slices. It builds them anew only after a change.
func (r *Reader) Slices(ctx context.Context) (*budget.Slices, error) {
	var list kubeslice.SliceResourceQuotaConfigList
	if r.config.KubeSlice.Enabled {
		if err := r.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("listing SliceResourceQuotaConfigs: %w", err)
		}
	}
	var (
		configs  []*kubeslice.SliceResourceQuotaConfig
		versions []string
	)
	for i := range list.Items {
		configs, versions = append(configs, &list.Items[i]), append(versions, list.Items[i].ResourceVersion)
	}
	slices.Sort(versions)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(versions, r.versions) {
		r.versions, r.slices = versions, budget.NewSlices(configs)
	}
	return r.slices, nil
}

// SliceOf returns the slice of a namespace, or nil.
func (r *Reader) SliceOf(ctx context.Context, name string) (*budget.Slice, error) {
	if !r.config.KubeSlice.Enabled {
		return nil, nil
	}
	all, err := r.Slices(ctx)
	if err != nil || all.Empty() {
		return nil, err
	}
	var namespace corev1.Namespace
	if err := r.cache.Get(ctx, client.ObjectKey{Name: name}, &namespace, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading namespace %q: %w", name, err)
	}
	return all.Of(name, namespace.Labels), nil
}

// PerPod returns wl's slice, which may be nil, and what one Pod of each pod set costs it,
// given the largest defaults that could apply.
func (r *Reader) PerPod(ctx context.Context, wl *kueue.Workload) (*budget.Slice, []quota.Requests, error) {
	slice, err := r.SliceOf(ctx, wl.Namespace)
	if slice == nil {
		return nil, nil, err
	}
	ranges, err := LimitRanges(ctx, r.cache, wl.Namespace)
	if err != nil {
		return nil, nil, err
	}
	around := workload.Surroundings{LimitRanges: append(ranges, slice.AnyDefaults(wl.Namespace))}
	perPod := make([]quota.Requests, len(wl.Spec.PodSets))
	for i := range perPod {
		spec := &wl.Spec.PodSets[i].Template.Spec
		if around.Overhead, err = Overhead(ctx, r.cache, spec); err != nil {
			return nil, nil, err
		}
		perPod[i] = budget.PodCost(workload.PodTotals(spec, around))
	}
	return slice, perPod, nil
}

// Member returns wl, which has quota or a run, as its slice sees it, or nil if it is in none.
func (r *Reader) Member(ctx context.Context, wl *kueue.Workload) (*budget.Member, error) {
	slice, perPod, err := r.PerPod(ctx, wl)
	if slice == nil {
		return nil, err
	}
	ranges, err := LimitRanges(ctx, r.cache, wl.Namespace)
	var containers []corev1.ResourceRequirements
	for i := range wl.Spec.PodSets {
		containers = append(containers, workload.ContainerResources(&wl.Spec.PodSets[i].Template.Spec, ranges)...)
	}
	return &budget.Member{Slice: slice, Namespace: wl.Namespace, Cost: budget.Cost(perPod, workload.Counts(wl)), Unstated: budget.Unstated(containers)}, err
}

// Workers returns the names of those that are registered.
func (r *Reader) Workers(ctx context.Context) (names []string, err error) {
	var list kueue.MultiKueueClusterList
	if err := r.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing MultiKueueClusters: %w", err)
	}
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	return names, nil
}

// LimitRanges returns those of a namespace by name. The cache lists in no fixed order,
// and neither a default nor a message may change by itself.
func LimitRanges(ctx context.Context, cache client.Reader, namespace string) ([]corev1.LimitRange, error) {
	var ranges corev1.LimitRangeList
	if err := cache.List(ctx, &ranges, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("reading LimitRanges: %w", err)
	}
	slices.SortFunc(ranges.Items, func(a, b corev1.LimitRange) int { return strings.Compare(a.Name, b.Name) })
	return ranges.Items, nil
}

// Overhead returns that of a Pod's RuntimeClass. It is nil for a missing one, since a hub need not have its workers'.
func Overhead(ctx context.Context, cache client.Reader, spec *corev1.PodSpec) (corev1.ResourceList, error) {
	if spec.RuntimeClassName == nil {
		return nil, nil
	}
	var class nodev1.RuntimeClass
	if err := cache.Get(ctx, client.ObjectKey{Name: *spec.RuntimeClassName}, &class); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading RuntimeClass %q: %w", *spec.RuntimeClassName, err)
	}
	if class.Overhead == nil {
		return nil, nil
	}
	return class.Overhead.PodFixed, nil
}
