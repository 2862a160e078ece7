// Package validation holds the rules for Kueue's kinds that a CRD schema cannot
// express, and the warnings for what Regatta accepts but does not act on.
//
// Each kind has one pure function, such as [Workload] or [ClusterQueue], which
// takes the stored object (nil on creation) and the one to be written. Callers can
// rely on two things:
//   - A refusal names the field and the fix.
//   - A fault that the stored object already has never blocks another change.
package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

// A Verdict is the judgement of one write.
type Verdict struct {
	// Errors refuse the write.
	Errors field.ErrorList
	// Warnings are shown to whoever made it.
	Warnings []string
}

var (
	specPath        = field.NewPath("spec")
	statusPath      = field.NewPath("status")
	annotationsPath = field.NewPath("metadata", "annotations")
)

// newFaults returns what check finds in obj but not in old. Objects from before a
// rule, or from a writer that skips the webhook, thus stay editable.
func newFaults[T any](old, obj *T, check func(*T) field.ErrorList) field.ErrorList {
	faults := check(obj)
	if old == nil || len(faults) == 0 {
		return faults
	}
	return jobs.NewFaults(faults, check(old))
}

func nonNegative(path *field.Path, q *resource.Quantity) field.ErrorList {
	if q != nil && q.Sign() < 0 {
		return field.ErrorList{field.Invalid(path, q.String(), "must be 0 or more")}
	}
	return nil
}

func resourceName(path *field.Path, name corev1.ResourceName) field.ErrorList {
	if problems := validation.IsQualifiedName(string(name)); len(problems) > 0 {
		return field.ErrorList{field.Invalid(path, name,
			"must be a resource name such as cpu or nvidia.com/gpu: "+strings.Join(problems, "; "))}
	}
	return nil
}

// sortedKeys keeps a refusal the same from one try to the next.
func sortedKeys(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}

func duplicate(path *field.Path, value any, first *field.Path, fix string) *field.Error {
	return field.Invalid(path, value, fmt.Sprintf("is already listed at %s; %s", first, fix))
}
