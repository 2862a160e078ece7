package jobs

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// partialAdmission is all of a Job that the rules of partial admission read.
type partialAdmission struct {
	least, follow            string
	parallelism, completions int32
}

func (j batchJob) partialAdmission() partialAdmission {
	return partialAdmission{
		least:       j.Annotations[kueue.JobMinParallelismAnnotation],
		follow:      j.Annotations[kueue.JobCompletionsEqualParallelismAnnotation],
		parallelism: j.parallelism(),
		completions: j.completions(),
	}
}

func (j batchJob) Validate(old Job) field.ErrorList {
	errs := NewTopologyFaults(j, old, func(Job) []*field.Path { return []*field.Path{field.NewPath("spec", "template")} })
	return append(errs, j.validatePartialAdmission(old)...)
}

func (j batchJob) validatePartialAdmission(old Job) field.ErrorList {
	before, updated := old.(batchJob)
	// A Job that was started at its minimum must still take other updates.
	if updated && before.partialAdmission() == j.partialAdmission() {
		return nil
	}
	if updated && !before.Suspended() && before.minCount() != nil && before.parallelism() != j.parallelism() {
		return field.ErrorList{field.Forbidden(field.NewPath("spec", "parallelism"),
			fmt.Sprintf("cannot change while a Job with annotation %s runs; deactivate its Workload first", kueue.JobMinParallelismAnnotation))}
	}
	starting := updated && before.Suspended() && !j.Suspended()
	return append(j.validateMinParallelism(starting), j.validateCompletionsFollow()...)
}

func (j batchJob) validateMinParallelism(starting bool) field.ErrorList {
	text, set := j.Annotations[kueue.JobMinParallelismAnnotation]
	if least := positive(text); !set || least != nil && (*least < j.count() || starting && *least == j.count()) {
		return nil
	}
	return field.ErrorList{field.Invalid(annotationPath(kueue.JobMinParallelismAnnotation), text,
		fmt.Sprintf("must be a whole number above 0 and below the %d Pods that the Job runs at once; remove it to run with all of them", j.count()))}
}

func (j batchJob) validateCompletionsFollow() field.ErrorList {
	const key = kueue.JobCompletionsEqualParallelismAnnotation
	text, set := j.Annotations[key]
	follow, err := strconv.ParseBool(text)
	switch {
	case set && err != nil:
		return field.ErrorList{field.Invalid(annotationPath(key), text, `must be "true" or "false"`)}
	case follow && !j.indexed():
		return field.ErrorList{field.Invalid(field.NewPath("spec", "completionMode"), j.Spec.CompletionMode,
			fmt.Sprintf("must be Indexed, or else remove annotation %s", key))}
	case follow && !j.completionsFollow():
		return field.ErrorList{field.Invalid(field.NewPath("spec", "completions"), j.Spec.Completions,
			fmt.Sprintf("must equal spec.parallelism (%d), or else remove annotation %s", j.parallelism(), key))}
	}
	return nil
}

func annotationPath(key string) *field.Path {
	return field.NewPath("metadata", "annotations").Key(key)
}
