package requests

import (
	"context"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Completed returns a copy of wl's pod sets with the resources that their Pods will
// really have. Kubernetes fills in none of them in a template.
func (r *Reader) Completed(ctx context.Context, wl *kueue.Workload) ([]kueue.PodSet, error) {
	ranges, err := r.limitRanges(ctx, wl.Namespace)
	if err != nil {
		return nil, err
	}
	podSets := wl.Spec.DeepCopy().PodSets
	for i := range podSets {
		spec := &podSets[i].Template.Spec
		overhead, err := tenancy.Overhead(ctx, r.cache, spec)
		if err != nil {
			return nil, err
		}
		workload.CompleteResources(spec, workload.Surroundings{Overhead: overhead, LimitRanges: ranges})
	}
	return podSets, nil
}
