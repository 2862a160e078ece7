package reads

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Flavors returns those of an admission's flavors that still exist.
func Flavors(ctx context.Context, from Getter, admission *kueue.Admission) (jobs.Flavors, error) {
	flavors := jobs.Flavors{}
	for _, assigned := range admission.PodSetAssignments {
		for _, name := range assigned.Flavors {
			flavor, err := Find[kueue.ResourceFlavor](ctx, from, client.ObjectKey{Name: string(name)})
			if err != nil {
				return nil, err
			}
			if flavor != nil {
				flavors[name] = flavor.Spec
			}
		}
	}
	return flavors, nil
}
