package armada

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/review"
)

var permissionsPath = field.NewPath("spec", "permissions")

var reviewQueue = review.Judge(func(_ context.Context, q *armadaapi.Queue) (field.ErrorList, []string, error) {
	return faults(q), warnings(q), nil
})

// faults returns why q cannot be served.
func faults(q *armadaapi.Queue) (errs field.ErrorList) {
	if len(q.Name) > validation.LabelValueMaxLength {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), q.Name, "must have at most 63 characters, since jobs name it in a label"))
	}
	for _, key := range []string{armadaapi.CohortAnnotation, armadaapi.AdmissionCheckAnnotation} {
		if name, set := q.Annotations[key]; set && !isName(name) {
			errs = append(errs, field.Invalid(field.NewPath("metadata", "annotations").Key(key), name,
				"must be a name of lower-case letters, digits, '-' and '.'; remove it for the default"))
		}
	}
	if factor(q) < 1 {
		errs = append(errs, field.Invalid(field.NewPath("spec", "priorityFactor"), q.Spec.PriorityFactor.String(),
			"must be at least 1; to give this Queue a larger share, raise the factors of the others"))
	}
	for i, permission := range q.Spec.Permissions {
		for j, subject := range permission.Subjects {
			path := permissionsPath.Index(i).Child("subjects").Index(j)
			if kinds := []string{armadaapi.User, armadaapi.Group}; !slices.Contains(kinds, subject.Kind) {
				errs = append(errs, field.NotSupported(path.Child("kind"), subject.Kind, kinds))
			}
			if subject.Name == "" {
				errs = append(errs, field.Required(path.Child("name"), `name a user or a group; all users are in the Group "everyone"`))
			}
		}
	}
	return errs
}

// warnings names the verbs that Armada, too, would store and ignore.
func warnings(q *armadaapi.Queue) (all []string) {
	for i, permission := range q.Spec.Permissions {
		for _, verb := range permission.Verbs {
			if overrides[verb] == "" {
				all = append(all, fmt.Sprintf("%s: verb %q has no effect; use submit, cancel, preempt, reprioritize or watch.", permissionsPath.Index(i), verb))
			}
		}
	}
	return all
}

func isName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }
