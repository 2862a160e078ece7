package tenants

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	sliceworker "github.com/regatta-fleet/regatta/api/kubeslice/networking/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// outpostName is that of a slice's LimitRange and ResourceQuota. The hub may change no others.
const outpostName = "kubeslice"

// outpost is all that the slices need on one worker.
type outpost struct {
	ranges  []*corev1.LimitRange
	quotas  []*corev1.ResourceQuota
	reports []*sliceworker.SliceResourceQuota
}

// site is what an outpost is worked out from.
type site struct {
	worker, origin, ownNamespace string

	slices []*budget.Slice
	// sliceOf has the slice of each namespace that is in one, and that the worker has.
	sliceOf map[string]*budget.Slice
	// runs are the slices' jobs that the hub has placed there.
	runs []*budget.Member
}

func (s *site) outpost() (o outpost) {
	for _, namespace := range slices.Sorted(maps.Keys(s.sliceOf)) {
		slice := s.sliceOf[namespace]
		if defaults := slice.Defaults(s.worker, namespace); len(defaults.DefaultRequest) > 0 {
			o.ranges = append(o.ranges, &corev1.LimitRange{
				ObjectMeta: s.meta(slice, namespace, outpostName), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{defaults}},
			})
		}
		if own := slice.In(s.worker, namespace); own.EnforceQuota {
			o.quotas = append(o.quotas, &corev1.ResourceQuota{
				ObjectMeta: s.meta(slice, namespace, outpostName), Spec: corev1.ResourceQuotaSpec{Hard: budget.Hard(own.Resources.Bounds)},
			})
		}
	}
	for _, slice := range s.slices {
		o.reports = append(o.reports, &sliceworker.SliceResourceQuota{
			ObjectMeta: s.meta(slice, s.ownNamespace, slice.Name),
			Status: sliceworker.SliceResourceQuotaStatus{
				SliceName: slice.Name, ClusterName: s.worker,
				ResourceQuotaProfile:     sliceworker.Profile{SliceQuota: slice.Spec.SliceQuota, ClusterQuota: slice.On(s.worker)},
				SliceResourceQuotaStatus: sliceworker.SliceUsage{ClusterResourceQuotaStatus: s.usage(slice)},
			},
		})
	}
	return o
}

func (s *site) meta(slice *budget.Slice, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name,
		Labels: map[string]string{kueue.MultiKueueOriginLabel: s.origin}, Annotations: map[string]string{kubeslice.SliceLabel: slice.Name},
	}
}

func (s *site) usage(slice *budget.Slice) (all sliceworker.ClusterUsage) {
	total, byNamespace := quota.Requests{}, map[string]quota.Requests{}
	for namespace, of := range s.sliceOf {
		if of.Name == slice.Name {
			byNamespace[namespace] = nil
		}
	}
	for _, run := range s.runs {
		if run.Slice.Name == slice.Name {
			total, byNamespace[run.Namespace] = total.Plus(run.Cost), byNamespace[run.Namespace].Plus(run.Cost)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		all.NamespaceResourceQuotaStatus = append(all.NamespaceResourceQuotaStatus, sliceworker.NamespaceUsage{Namespace: namespace, Usage: shown(byNamespace[namespace])})
	}
	all.Usage = shown(total)
	return all
}

func shown(cost quota.Requests) sliceworker.Usage {
	bounds := budget.Shown(cost)
	return sliceworker.Usage{RequestResourceUsage: bounds.Request, ResourceUsage: bounds.Limit}
}
