package plugin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/regatta-fleet/regatta/internal/views"
)

// amounts is as in cpu=2,memory=1Gi. It has no spaces, so that awk can split a table.
func amounts(list corev1.ResourceList) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if amount := list[name]; !amount.IsZero() {
			parts = append(parts, fmt.Sprintf("%s=%s", name, &amount))
		}
	}
	return strings.Join(parts, ",")
}

// total sums one figure of each resource over its flavors.
func total(resources []views.Resource, figure func(views.Resource) resource.Quantity) corev1.ResourceList {
	sums := corev1.ResourceList{}
	for _, r := range resources {
		sum := sums[r.Name]
		sum.Add(figure(r))
		sums[r.Name] = sum
	}
	return sums
}

// usedOfQuota is as in cpu=2/8,memory=1Gi/32Gi.
func usedOfQuota(resources []views.Resource) string {
	quotas := total(resources, func(r views.Resource) resource.Quantity { return r.Quota })
	uses := total(resources, func(r views.Resource) resource.Quantity { return r.Used })
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(quotas)) {
		used, quota := uses[name], quotas[name]
		parts = append(parts, fmt.Sprintf("%s=%s/%s", name, &used, &quota))
	}
	return strings.Join(parts, ",")
}

// byFlavor is as in spot(cpu=2/8),reserved(cpu=0/4).
func byFlavor(resources []views.Resource) string {
	flavors := map[string][]views.Resource{}
	for _, r := range resources {
		flavors[r.Flavor] = append(flavors[r.Flavor], r)
	}
	var parts []string
	for _, flavor := range slices.Sorted(maps.Keys(flavors)) {
		parts = append(parts, flavor+"("+usedOfQuota(flavors[flavor])+")")
	}
	return strings.Join(parts, ",")
}

// room is the quota that is not in use. A flavor that is over its quota takes nothing from another.
func room(resources []views.Resource) string {
	return amounts(total(resources, func(r views.Resource) resource.Quantity {
		if r.Used.Cmp(r.Quota) >= 0 {
			return resource.Quantity{}
		}
		free := r.Quota.DeepCopy()
		free.Sub(r.Used)
		return free
	}))
}

func borrowed(resources []views.Resource) string {
	return amounts(total(resources, func(r views.Resource) resource.Quantity { return r.Borrowed }))
}
