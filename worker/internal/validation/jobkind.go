package validation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/declared"
)

// JobKind judges a definition by compiling it.
func JobKind(_, definition *regatta.JobKind) Verdict {
	_, faults := declared.Compile(definition)
	return Verdict{Errors: faults}
}

// WorkloadAmong is [Workload] on a cluster that has those kinds. It refuses a hub's copy
// whose job would never be started here, so that the hub tries elsewhere at once.
func WorkloadAmong(kinds *jobs.Registry) func(old, wl *kueue.Workload) Verdict {
	return func(old, wl *kueue.Workload) Verdict {
		verdict := Workload(old, wl)
		name, announced := wl.Annotations[regatta.JobKindAnnotation]
		kind := schema.ParseGroupKind(name)
		if entry, defined := kinds.Entry(kind); announced && old == nil && (!defined || entry.State == jobs.Blocked) && !kinds.External(kind) {
			verdict.Errors = append(verdict.Errors, field.Forbidden(annotationsPath.Key(regatta.JobKindAnnotation), fmt.Sprintf(
				"this cluster does not queue the kind %s; see its integrations.frameworks, or kubectl get jobkinds", kind)))
		}
		return verdict
	}
}
