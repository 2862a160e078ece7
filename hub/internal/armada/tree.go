package armada

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// lineage returns a cohort and its ancestors, up to the root or once round a cycle.
func lineage(name string, parents map[string]string) (names []string) {
	for ; name != "" && !slices.Contains(names, name); name = parents[name] {
		names = append(names, name)
	}
	return names
}

// lent returns the resource groups of all that can lend in a cohort's tree. The cohort and
// its ancestors come first, since this is the order in which flavors will be tried.
func lent(cohort string, cohorts []kueue.Cohort, queues []kueue.ClusterQueue) (groups []kueue.ResourceGroup) {
	type lender struct {
		rank   int
		name   string
		groups []kueue.ResourceGroup
	}
	parents := map[string]string{}
	for i := range cohorts {
		parents[cohorts[i].Name] = cohorts[i].Spec.ParentName
	}
	own := lineage(cohort, parents)
	inTree := func(name string) bool { return slices.Contains(lineage(name, parents), own[len(own)-1]) }

	var lenders []lender
	for i := range cohorts {
		c := &cohorts[i]
		if rank := slices.Index(own, c.Name); rank >= 0 {
			lenders = append(lenders, lender{rank, c.Name, c.Spec.ResourceGroups})
		} else if inTree(c.Name) {
			lenders = append(lenders, lender{len(own), c.Name, c.Spec.ResourceGroups})
		}
	}
	for i := range queues {
		// Those of Queues would keep each other's flavors for ever.
		if _, derived := ownerOf(&queues[i]); !derived && inTree(queues[i].Spec.CohortName) {
			lenders = append(lenders, lender{len(own) + 1, queues[i].Name, queues[i].Spec.ResourceGroups})
		}
	}
	slices.SortFunc(lenders, func(a, b lender) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.name, b.name)) })
	for _, l := range lenders {
		groups = append(groups, l.groups...)
	}
	return groups
}

// shape is a resource group without its amounts.
type shape struct {
	resources []corev1.ResourceName
	flavors   []kueue.ResourceFlavorReference
}

func (s shape) overlaps(other shape) bool {
	return intersect(s.resources, other.resources) || intersect(s.flavors, other.flavors)
}

func (s shape) with(other shape) shape {
	return shape{union(s.resources, other.resources), union(s.flavors, other.flavors)}
}

// zeroQuota returns groups that can borrow all of those given and own nothing, since fair
// sharing weighs only what is borrowed. Groups that share a resource or a flavor are
// merged, because a ClusterQueue may list each only once.
func zeroQuota(given []kueue.ResourceGroup) (groups []kueue.ResourceGroup) {
	var shapes []shape
	for _, group := range given {
		next := shape{resources: group.CoveredResources}
		for _, flavor := range group.Flavors {
			next.flavors = append(next.flavors, flavor.Name)
		}
		at, merged := slices.IndexFunc(shapes, next.overlaps), shape{}
		if at < 0 {
			at = len(shapes)
		}
		for _, earlier := range shapes {
			if next.overlaps(earlier) {
				merged = merged.with(earlier)
			}
		}
		shapes = slices.Insert(slices.DeleteFunc(shapes, next.overlaps), at, merged.with(next))
	}
	for _, s := range shapes {
		group := kueue.ResourceGroup{CoveredResources: s.resources}
		for _, flavor := range s.flavors {
			quotas := kueue.FlavorQuotas{Name: flavor}
			for _, name := range s.resources {
				quotas.Resources = append(quotas.Resources, kueue.ResourceQuota{Name: name})
			}
			group.Flavors = append(group.Flavors, quotas)
		}
		groups = append(groups, group)
	}
	return groups
}

func intersect[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

func union[T comparable](a, b []T) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
