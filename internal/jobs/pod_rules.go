package jobs

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

func (j podJob) Validate(old Job) field.ErrorList {
	errs := NewTopologyFaults(j, old, func(Job) []*field.Path { return []*field.Path{nil} })
	if before, updated := old.(podJob); updated {
		return slices.Concat(errs, NewFaults(j.groupFaults(), before.groupFaults()), j.forbiddenChanges(before))
	}
	return append(errs, j.groupFaults()...)
}

func (j podJob) groupFaults() (errs field.ErrorList) {
	pod, name := j.head, GroupName(j.head)
	total, counted := pod.Annotations[kueue.PodGroupTotalCountAnnotation]
	if name == "" {
		if counted {
			errs = append(errs, field.Required(labelPath(kueue.PodGroupNameLabel), "name the group, or remove annotation "+kueue.PodGroupTotalCountAnnotation))
		}
		return errs
	}
	invalid := func(when bool, path *field.Path, value, fix string) {
		if when {
			errs = append(errs, field.Invalid(path, value, fix))
		}
	}
	invalid(len(validation.IsDNS1123Subdomain(name)) > 0, labelPath(kueue.PodGroupNameLabel), name,
		"also names the Workload, so it may have only lower-case letters, digits, '-' and '.'")
	invalid(positive(total) == nil, annotationPath(kueue.PodGroupTotalCountAnnotation), total, "must say how many Pods the group has, as a whole number above 0")
	invalid(len(validation.IsDNS1123Label(roleOf(pod))) > 0, annotationPath(kueue.RoleHashAnnotation), roleOf(pod),
		"names a pod set, so it may have only lower-case letters, digits and '-'; remove it to have one chosen")
	retriable, stated := pod.Annotations[kueue.RetriableInGroupAnnotation]
	invalid(stated && retriable != "true" && retriable != "false", annotationPath(kueue.RetriableInGroupAnnotation), retriable, `must be "true" or "false"`)
	invalid(PrebuiltName(pod) != "" && PrebuiltName(pod) != name, labelPath(kueue.PrebuiltWorkloadLabel), PrebuiltName(pod),
		fmt.Sprintf("must be the group's name, %q", name))
	return errs
}

func (j podJob) forbiddenChanges(old podJob) (errs field.ErrorList) {
	if isReleased(j.head) && !isReleased(old.head) {
		errs = append(errs, field.Forbidden(field.NewPath("spec", "schedulingGates"), fmt.Sprintf(
			"Regatta removes %s once the Pod is admitted; to run it unqueued, first remove the label %s", admissionGate.Name, kueue.QueueLabel)))
	}
	const why = "cannot change, since it says what the Pod is charged to; create the Pod again"
	for _, key := range []string{kueue.ManagedLabel, kueue.PodGroupNameLabel} {
		if j.head.Labels[key] != old.head.Labels[key] {
			errs = append(errs, field.Forbidden(labelPath(key), why))
		}
	}
	for _, key := range []string{kueue.PodGroupNameAnnotation, kueue.PodGroupTotalCountAnnotation, kueue.RoleHashAnnotation} {
		if j.head.Annotations[key] != old.head.Annotations[key] {
			errs = append(errs, field.Forbidden(annotationPath(key), why))
		}
	}
	return errs
}

func labelPath(key string) *field.Path { return field.NewPath("metadata", "labels").Key(key) }
