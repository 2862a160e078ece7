package budget

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A slice's amounts have the names that they have in a ResourceQuota, such as limits.cpu and pods.
const requestsOf, limitsOf = "requests.", "limits."

// Slices are those that a set of SliceResourceQuotaConfigs describes. They never change.
type Slices struct {
	byName map[string]*Slice
	listed map[string]*Slice
}

// Slice is one tenant's bounds.
type Slice struct {
	*kubeslice.SliceResourceQuotaConfig
}

// NewSlices returns the slices of configs. Where two claim one name or one namespace, the older keeps it.
func NewSlices(configs []*kubeslice.SliceResourceQuotaConfig) *Slices {
	s := &Slices{byName: map[string]*Slice{}, listed: map[string]*Slice{}}
	for _, config := range slices.SortedFunc(slices.Values(configs), oldestFirst) {
		if s.byName[config.Name] != nil {
			continue
		}
		slice := &Slice{config}
		s.byName[config.Name] = slice
		for _, namespace := range slice.Listed() {
			s.listed[namespace] = cmp.Or(s.listed[namespace], slice)
		}
	}
	return s
}

// All returns the slices in the order of their names.
func (s *Slices) All() []*Slice {
	return slices.SortedFunc(maps.Values(s.byName), func(a, b *Slice) int { return strings.Compare(a.Name, b.Name) })
}

// Empty reports whether there are none.
func (s *Slices) Empty() bool { return len(s.byName) == 0 }

// Of returns the slice of a namespace that has those labels, or nil. To be listed outranks a label.
func (s *Slices) Of(namespace string, labels map[string]string) *Slice {
	return cmp.Or(s.listed[namespace], s.byName[labels[kubeslice.SliceLabel]])
}

// Listed returns the namespaces that the slice names.
func (s *Slice) Listed() (namespaces []string) {
	for _, cluster := range s.Spec.ClusterQuota {
		for _, entry := range cluster.NamespaceQuota {
			namespaces = append(namespaces, entry.Namespace)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}

// On returns what the slice says of a worker, which may be nothing.
func (s *Slice) On(worker string) kubeslice.ClusterQuota {
	if i := slices.IndexFunc(s.Spec.ClusterQuota, func(c kubeslice.NamedClusterQuota) bool { return c.ClusterName == worker }); i >= 0 {
		return s.Spec.ClusterQuota[i].ClusterQuota
	}
	return kubeslice.ClusterQuota{}
}

// In returns what the slice says of a namespace on a worker, which may be nothing.
func (s *Slice) In(worker, namespace string) kubeslice.NamespaceQuota {
	all := s.On(worker).NamespaceQuota
	if i := slices.IndexFunc(all, func(n kubeslice.NamespaceQuota) bool { return n.Namespace == namespace }); i >= 0 {
		return all[i]
	}
	return kubeslice.NamespaceQuota{}
}

// Defaults returns what containers get in a namespace on a worker, as the API server would store it.
func (s *Slice) Defaults(worker, namespace string) corev1.LimitRangeItem {
	own := s.In(worker, namespace).Resources
	item := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Default: List(own.DefaultLimitPerContainer), DefaultRequest: List(own.DefaultLimitPerContainer)}
	maps.Copy(item.DefaultRequest, List(s.Spec.SliceQuota.Resources.DefaultRequestPerContainer))
	maps.Copy(item.DefaultRequest, List(own.DefaultRequestPerContainer))
	return item
}

// AnyDefaults returns a LimitRange with each default that could apply in namespace, on whichever worker.
func (s *Slice) AnyDefaults(namespace string) corev1.LimitRange {
	all := corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{s.Defaults("", namespace)}}}
	for _, cluster := range s.Spec.ClusterQuota {
		all.Spec.Limits = append(all.Spec.Limits, s.Defaults(cluster.ClusterName, namespace))
	}
	return all
}

// List returns the amounts that are set.
func List(r kubeslice.Resources) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, field := range fieldsOf(&r) {
		if *field != nil {
			list[name] = **field
		}
	}
	return list
}

func fieldsOf(r *kubeslice.Resources) map[corev1.ResourceName]**resource.Quantity {
	return map[corev1.ResourceName]**resource.Quantity{
		corev1.ResourceCPU: &r.CPU, corev1.ResourceMemory: &r.Memory, corev1.ResourceEphemeralStorage: &r.EphemeralStorage,
	}
}

// Hard returns the bounds that are set, as a ResourceQuota has them.
func Hard(bounds kubeslice.Bounds) corev1.ResourceList {
	hard := named(List(bounds.Request), List(bounds.Limit.Resources))
	if count := bounds.Limit.PodCount; count != nil {
		hard[corev1.ResourcePods] = *resource.NewQuantity(*count, resource.DecimalSI)
	}
	return hard
}

// PodCost returns what a Pod with those requests and limits costs its slice.
func PodCost(requests, limits corev1.ResourceList) quota.Requests {
	cost := amounts(named(requests, limits))
	cost[corev1.ResourcePods] = 1
	return cost
}

// Cost returns what that many Pods of each pod set cost together.
func Cost(perPod []quota.Requests, counts []int32) quota.Requests {
	total := quota.Requests{}
	for i := range min(len(perPod), len(counts)) {
		for name, amount := range perPod[i] {
			total[name] = total[name].Plus(amount.Times(int64(counts[i])))
		}
	}
	return total
}

// Shown is the reverse of [Hard], for a cost. What it lacks is zero.
func Shown(cost quota.Requests) (bounds kubeslice.Bounds) {
	for prefix, side := range map[corev1.ResourceName]*kubeslice.Resources{requestsOf: &bounds.Request, limitsOf: &bounds.Limit.Resources} {
		for name, field := range fieldsOf(side) {
			*field = new(cost[prefix+name].Quantity(name))
		}
	}
	bounds.Limit.PodCount = new(int64(cost[corev1.ResourcePods]))
	return bounds
}

// named puts both lists in one, leaving out the resources that a slice cannot bound.
func named(requests, limits corev1.ResourceList) corev1.ResourceList {
	both := corev1.ResourceList{}
	for prefix, list := range map[corev1.ResourceName]corev1.ResourceList{requestsOf: requests, limitsOf: limits} {
		for name := range fieldsOf(&kubeslice.Resources{}) {
			if quantity, set := list[name]; set {
				both[prefix+name] = quantity
			}
		}
	}
	return both
}

// amounts counts a negative quantity, which is refused, as none.
func amounts(list corev1.ResourceList) quota.Requests {
	all := quota.Requests{}
	for name, quantity := range list {
		all[name], _ = quota.AmountOf(unit(name), quantity)
	}
	return all
}

// unit returns the resource that one of a slice's amounts is measured in.
func unit(name corev1.ResourceName) corev1.ResourceName {
	return corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(name), requestsOf), limitsOf))
}

// account is the exact total of some costs.
type account map[corev1.ResourceName]quota.Sum

func (a account) post(cost quota.Requests, change func(*quota.Sum, quota.Amount)) {
	for name, amount := range cost {
		sum := a[name]
		change(&sum, amount)
		a[name] = sum
	}
}

// over returns, in order, the amounts of which bound has too little left for cost.
func (a account) over(bound, cost quota.Requests) (names []corev1.ResourceName) {
	for name := range bound {
		if cost[name] > a.free(bound, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (a account) free(bound quota.Requests, name corev1.ResourceName) quota.Amount {
	return max(0, min(bound[name], quota.Max)-a[name].Amount())
}

func shortfall(name corev1.ResourceName, needed, has quota.Amount, hasWhat string) string {
	in := unit(name)
	return fmt.Sprintf("%s %s short (%s needed, %s %s)", show(in, needed-has), name, show(in, needed), show(in, has), hasWhat)
}

// Unstated returns the amounts that a ResourceQuota insists on, and that some of those containers lack.
func Unstated(containers []corev1.ResourceRequirements) (names []corev1.ResourceName) {
	for _, name := range []corev1.ResourceName{limitsOf + "cpu", limitsOf + "memory", requestsOf + "cpu", requestsOf + "memory"} {
		if slices.ContainsFunc(containers, func(c corev1.ResourceRequirements) bool { _, has := named(c.Requests, c.Limits)[name]; return !has }) {
			names = append(names, name)
		}
	}
	return names
}
