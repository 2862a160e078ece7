package jobs

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

const (
	// maxLevelLength and maxGroupLength are those of the Workload's schema.
	maxLevelLength, maxGroupLength = 63, 256

	maxGroupSize = 2
)

// locator says where the author of a pod set wrote one part of its request.
type locator func(topologyField) *field.Path

// TopologyRequestFaults judges the topology requests of a Workload's pod sets, which lie at path.
func TopologyRequestFaults(podSets []kueue.PodSet, path *field.Path) (errs field.ErrorList) {
	for i := range podSets {
		at := func(f topologyField) *field.Path { return path.Index(i).Child("topologyRequest", f.name) }
		errs = append(errs, requestFaults(&podSets[i], podSets[:i], at)...)
	}
	return errs
}

// NewTopologyFaults returns the faults in job's topology annotations that old, which may
// be nil, did not have. templates says where a job has the template of each pod set.
func NewTopologyFaults(job, old Job, templates func(Job) []*field.Path) field.ErrorList {
	errs := topologyAnnotationFaults(job.PodSets(), templates(job)...)
	if old != nil && len(errs) > 0 {
		errs = NewFaults(errs, topologyAnnotationFaults(old.PodSets(), templates(old)...))
	}
	return errs
}

// topologyAnnotationFaults judges the annotations behind the requests of a job's pod
// sets. templates says where the job has the template of each.
func topologyAnnotationFaults(podSets []kueue.PodSet, templates ...*field.Path) (errs field.ErrorList) {
	for i := range podSets {
		podSet, request := &podSets[i], requestOf(&podSets[i])
		at := func(f topologyField) *field.Path {
			return templates[i].Child("metadata", "annotations").Key(f.annotation)
		}
		if text, set := podSet.Template.Annotations[unconstrainedField.annotation]; set && request.Unconstrained == nil {
			errs = append(errs, field.Invalid(at(unconstrainedField), text, `must be "true" or "false"`))
		}
		text, set := podSet.Template.Annotations[sliceSizeField.annotation]
		if size := request.PodSetSliceSize; set && (size == nil || podSet.Count > 0 && *size > podSet.Count) {
			errs = append(errs, field.Invalid(at(sliceSizeField), text, "must be a whole number from 1 to the number of Pods that run at once"))
			continue
		}
		errs = append(errs, requestFaults(podSet, podSets[:i], at)...)
	}
	return errs
}

func requestFaults(podSet *kueue.PodSet, earlier []kueue.PodSet, at locator) field.ErrorList {
	request := requestOf(podSet)
	return slices.Concat(
		levelFaults(request.Required, at(requiredField)),
		levelFaults(request.Preferred, at(preferredField)),
		levelFaults(request.PodSetSliceRequiredTopology, at(sliceLevelField)),
		modeFaults(request, at), sliceFaults(request, at), groupFaults(request, earlier, at),
	)
}

func levelFaults(level *string, path *field.Path) field.ErrorList {
	if level == nil || len(*level) <= maxLevelLength && len(validation.IsQualifiedName(*level)) == 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(path, *level, fmt.Sprintf(
		"must be a level of the Topology: a node label's key, such as kubernetes.io/hostname, of at most %d characters", maxLevelLength))}
}

func modeFaults(request kueue.PodSetTopologyRequest, at locator) field.ErrorList {
	conflict := func(second, first topologyField) field.ErrorList {
		return field.ErrorList{field.Forbidden(at(second), fmt.Sprintf("cannot be combined with %s; remove one", at(first)))}
	}
	switch anywhere := ptr.Deref(request.Unconstrained, false); {
	case request.Required != nil && request.Preferred != nil:
		return conflict(preferredField, requiredField)
	case request.Required != nil && anywhere:
		return conflict(unconstrainedField, requiredField)
	case request.Preferred != nil && anywhere:
		return conflict(unconstrainedField, preferredField)
	}
	return nil
}

func sliceFaults(request kueue.PodSetTopologyRequest, at locator) field.ErrorList {
	switch level, size := request.PodSetSliceRequiredTopology, request.PodSetSliceSize; {
	case level != nil && size == nil:
		return field.ErrorList{field.Required(at(sliceSizeField), fmt.Sprintf("say how many Pods a slice has, or remove %s", at(sliceLevelField)))}
	case level == nil && size != nil:
		return field.ErrorList{field.Required(at(sliceLevelField), fmt.Sprintf("name the level that must hold each slice, or remove %s", at(sliceSizeField)))}
	case size != nil && *size < 1:
		return field.ErrorList{field.Invalid(at(sliceSizeField), *size, "must be 1 or more")}
	}
	return nil
}

func groupFaults(request kueue.PodSetTopologyRequest, earlier []kueue.PodSet, at locator) field.ErrorList {
	if request.PodSetGroupName == nil {
		return nil
	}
	name := *request.PodSetGroupName
	invalid := func(format string, args ...any) field.ErrorList {
		return field.ErrorList{field.Invalid(at(groupField), name, fmt.Sprintf(format, args...))}
	}
	members := slices.DeleteFunc(slices.Clone(earlier), func(other kueue.PodSet) bool {
		return !ptr.Equal(requestOf(&other).PodSetGroupName, &name)
	})
	switch {
	case name == "" || len(name) > maxGroupLength:
		return invalid("must be a name of 1 to %d characters", maxGroupLength)
	case request.Required == nil && request.Preferred == nil:
		return invalid("needs a level to share; set %s or %s", at(requiredField), at(preferredField))
	case len(members) >= maxGroupSize:
		return invalid("a group has at most %d pod sets; give this one another group, or none", maxGroupSize)
	case len(members) == 0:
		return nil
	}
	if other := requestOf(&members[0]); !ptr.Equal(request.Required, other.Required) || !ptr.Equal(request.Preferred, other.Preferred) {
		return invalid("pod set %q is in this group too; give both the same required or preferred level", members[0].Name)
	}
	return nil
}
