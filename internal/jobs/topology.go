package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// topologyPrefix starts each annotation that asks for a place.
const topologyPrefix = kueue.Group + "/podset-"

// topologyField is one part of a topology request, as a pod template and a Workload spell it.
type topologyField struct{ annotation, name string }

var (
	requiredField      = topologyField{kueue.PodSetRequiredTopologyAnnotation, "required"}
	preferredField     = topologyField{kueue.PodSetPreferredTopologyAnnotation, "preferred"}
	unconstrainedField = topologyField{kueue.PodSetUnconstrainedTopologyAnnotation, "unconstrained"}
	sliceLevelField    = topologyField{kueue.PodSetSliceRequiredTopologyAnnotation, "podSetSliceRequiredTopology"}
	sliceSizeField     = topologyField{kueue.PodSetSliceSizeAnnotation, "podSetSliceSize"}
	groupField         = topologyField{kueue.PodSetGroupNameAnnotation, "podSetGroupName"}

	topologyFields = []topologyField{requiredField, preferredField, unconstrainedField, sliceLevelField, sliceSizeField, groupField}
)

// topologyGate holds a Pod back until it has been given its domain.
var topologyGate = corev1.PodSchedulingGate{Name: kueue.TopologySchedulingGate}

// topologyRequest returns what a template's annotations ask for, leaving out values that
// cannot be read. numbering has the fields that say how the job's kind numbers its Pods.
func topologyRequest(template *corev1.PodTemplateSpec, numbering kueue.PodSetTopologyRequest) *kueue.PodSetTopologyRequest {
	text := func(f topologyField) *string {
		if value, set := template.Annotations[f.annotation]; set {
			return &value
		}
		return nil
	}
	request := numbering
	request.Required, request.Preferred = text(requiredField), text(preferredField)
	request.PodSetSliceRequiredTopology, request.PodSetGroupName = text(sliceLevelField), text(groupField)
	request.PodSetSliceSize = positive(template.Annotations[sliceSizeField.annotation])
	if anywhere, err := strconv.ParseBool(template.Annotations[unconstrainedField.annotation]); err == nil {
		request.Unconstrained = &anywhere
	}
	if equality.Semantic.DeepEqual(request, kueue.PodSetTopologyRequest{}) {
		return nil
	}
	return &request
}

// SameTopology reports whether two pod sets ask for the same place, however they number their Pods.
func SameTopology(a, b *kueue.PodSet) bool {
	asked := func(podSet *kueue.PodSet) kueue.PodSetTopologyRequest {
		request := requestOf(podSet)
		request.PodIndexLabel, request.SubGroupIndexLabel, request.SubGroupCount = nil, nil, nil
		return request
	}
	return equality.Semantic.DeepEqual(asked(a), asked(b))
}

func requestOf(podSet *kueue.PodSet) kueue.PodSetTopologyRequest {
	return *cmp.Or(podSet.TopologyRequest, &kueue.PodSetTopologyRequest{})
}

// UnknownTopologyAnnotations returns the keys on a template that look like part of a
// topology request, and are not.
func UnknownTopologyAnnotations(template *corev1.PodTemplateSpec) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(template.Annotations)), func(key string) bool {
		return !strings.HasPrefix(key, topologyPrefix) ||
			slices.ContainsFunc(topologyFields, func(f topologyField) bool { return f.annotation == key })
	})
}
