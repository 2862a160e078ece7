package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// JudgeSubtree returns what is wrong with a QuotaSubtree by itself, and what in it has
// no effect. namespaces are those that QuotaSubtrees are read from.
func JudgeSubtree(subtree *mcad.QuotaSubtree, namespaces []string) (errs field.ErrorList, warnings []string) {
	warnIf := func(when bool, format string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	warnIf(!slices.Contains(namespaces, subtree.Namespace),
		"It has no effect, because QuotaSubtrees are read only from the namespaces %s.", strings.Join(namespaces, ", "))
	warnIf(subtree.Labels[mcad.TreeLabel] == "", "It has no effect without the label %q, which names its tree.", mcad.TreeLabel)
	warnIf(subtree.Spec.ParentNamespace != "", "spec.parentNamespace has no effect, as in MCAD: a node's name is unique in its tree.")
	for i, child := range subtree.Spec.Children {
		path := field.NewPath("spec", "children").Index(i)
		if child.Name == "" {
			errs = append(errs, field.Required(path.Child("name"), "give the node a name that is unique in its tree"))
		}
		warnIf(child.Quotas.Disabled, "%s has no effect, as in MCAD: remove the node, or set its requests to zero.", path.Child("quotas", "disabled"))
		for _, name := range slices.Sorted(maps.Keys(child.Quotas.Requests)) {
			at, quantity := path.Child("quotas", "requests").Key(string(name)), child.Quotas.Requests[name]
			if quantity.Sign() < 0 {
				errs = append(errs, field.Invalid(at, quantity.String(), "must be 0 or more"))
			}
			warnIf(!measurable(name), "%s has no effect, as in MCAD: a tree measures only cpu, memory and GPUs.", at)
		}
	}
	return errs, warnings
}

// JudgeSlice returns the sums in config that cannot hold, and what it claims of other slices'.
func JudgeSlice(config *kubeslice.SliceResourceQuotaConfig, others *Slices) field.ErrorList {
	var j sliceJudge
	slice, spec := &Slice{config}, field.NewPath("spec")
	if other := others.byName[config.Name]; other != nil {
		j.refuse(field.NewPath("metadata", "name"), config.Name, "is the name of a slice in namespace %q already", other.Namespace)
	}
	fleet := j.level(config.Spec.SliceQuota.Resources.Bounds, spec.Child("sliceQuota", "resources"))
	j.defaults(kubeslice.NamespaceResources{SliceResources: config.Spec.SliceQuota.Resources}, slice.Defaults("", ""), fleet)

	inClusters, seen := quota.Requests{}, map[[2]string]bool{}
	for i, cluster := range config.Spec.ClusterQuota {
		path := spec.Child("clusterQuota").Index(i)
		j.name(path.Child("clusterName"), cluster.ClusterName, validation.IsDNS1123Subdomain, seen, [2]string{cluster.ClusterName})
		here, inNamespaces := j.level(cluster.Resources, path.Child("resources")), quota.Requests{}
		for k, entry := range cluster.NamespaceQuota {
			path := path.Child("namespaceQuota").Index(k)
			j.name(path.Child("namespace"), entry.Namespace, validation.IsDNS1123Label, seen, [2]string{cluster.ClusterName, entry.Namespace})
			if other := others.listed[entry.Namespace]; other != nil {
				j.refuse(path.Child("namespace"), entry.Namespace, "belongs to slice %q already; remove it there first", other.Name)
			}
			own := j.level(entry.Resources.Bounds, path.Child("resources"))
			j.defaults(entry.Resources, slice.Defaults(cluster.ClusterName, entry.Namespace), own)
			inNamespaces = inNamespaces.Plus(own.bound)
		}
		j.within(inNamespaces, "its namespaces", here)
		// What a cluster leaves unbounded still takes what its namespaces are given.
		maps.Copy(inNamespaces, here.bound)
		inClusters = inClusters.Plus(inNamespaces)
	}
	j.within(inClusters, "its clusters", fleet)
	return j.errs
}

type sliceJudge struct{ errs field.ErrorList }

// bounded is one level's bounds, and where they are written.
type bounded struct {
	bound quota.Requests
	path  *field.Path
}

func (b bounded) pathOf(name corev1.ResourceName) *field.Path {
	if strings.HasPrefix(string(name), requestsOf) {
		return b.path.Child("request", fieldNames[unit(name)])
	}
	return b.path.Child("limit", fieldNames[unit(name)])
}

var fieldNames = map[corev1.ResourceName]string{
	corev1.ResourceCPU: "cpu", corev1.ResourceMemory: "memory", corev1.ResourceEphemeralStorage: "ephemeralStorage", corev1.ResourcePods: "podCount",
}

func (j *sliceJudge) refuse(path *field.Path, value, format string, args ...any) {
	j.errs = append(j.errs, field.Invalid(path, value, fmt.Sprintf(format, args...)))
}

func (j *sliceJudge) name(path *field.Path, name string, check func(string) []string, seen map[[2]string]bool, key [2]string) {
	if problems := check(name); len(problems) > 0 {
		j.refuse(path, name, "must be a valid name: %s", problems[0])
	} else if seen[key] {
		j.refuse(path, name, "is listed twice; merge the two entries")
	}
	seen[key] = true
}

func (j *sliceJudge) level(bounds kubeslice.Bounds, path *field.Path) bounded {
	hard := Hard(bounds)
	b := bounded{amounts(hard), path}
	for _, name := range slices.Sorted(maps.Keys(hard)) {
		quantity := hard[name]
		if limit, set := b.bound[limitsOf+unit(name)]; quantity.Sign() < 0 {
			j.refuse(b.pathOf(name), quantity.String(), "must be 0 or more")
		} else if set && b.bound[name] > limit {
			j.refuse(b.pathOf(name), quantity.String(), "must not be above the limit of %s", show(unit(name), limit))
		}
	}
	return b
}

// defaults judges those that are written, by the ones that then apply.
func (j *sliceJudge) defaults(written kubeslice.NamespaceResources, applied corev1.LimitRangeItem, level bounded) {
	both := amounts(named(applied.DefaultRequest, applied.Default))
	for _, name := range slices.Sorted(maps.Keys(both)) {
		path, stated := level.path.Child("defaultRequestPerContainer", fieldNames[unit(name)]), List(written.DefaultRequestPerContainer)[unit(name)]
		if strings.HasPrefix(string(name), limitsOf) {
			path, stated = level.path.Child("defaultLimitPerContainer", fieldNames[unit(name)]), applied.Default[unit(name)]
		}
		value := show(unit(name), both[name])
		limit, limited := both[limitsOf+unit(name)]
		most, set := level.bound[name]
		switch {
		case stated.Sign() < 0:
			j.refuse(path, stated.String(), "must be 0 or more")
		case limited && both[name] > limit:
			j.refuse(path, value, "must not be above the default limit of %s; a namespace without a default request gets the slice's", show(unit(name), limit))
		case set && both[name] > most && !stated.IsZero():
			j.refuse(path, value, "must not be above the %s of %s", show(unit(name), most), level.pathOf(name))
		}
	}
}

func (j *sliceJudge) within(sum quota.Requests, parts string, whole bounded) {
	for _, name := range account(nil).over(whole.bound, sum) {
		j.refuse(whole.pathOf(name), show(unit(name), whole.bound[name]), "is less than the %s that %s are given together; raise it, or lower theirs", show(unit(name), sum[name]), parts)
	}
}
