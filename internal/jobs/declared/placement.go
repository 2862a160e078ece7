package declared

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Placement is the part of a pod template that a start changes.
type Placement struct {
	Labels          map[string]string          `json:"labels,omitempty"`
	Annotations     map[string]string          `json:"annotations,omitempty"`
	NodeSelector    map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations     []corev1.Toleration        `json:"tolerations,omitempty"`
	SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates,omitempty"`
}

// sections says where in a template each field of a [Placement] is.
var sections = map[string]string{"labels": "metadata", "annotations": "metadata", "nodeSelector": "spec", "tolerations": "spec", "schedulingGates": "spec"}

// Added returns the placement that template has and plain lacks.
func Added(template, plain *corev1.PodTemplateSpec) Placement {
	return Placement{
		Labels:          newKeys(template.Labels, plain.Labels),
		Annotations:     newKeys(template.Annotations, plain.Annotations),
		NodeSelector:    newKeys(template.Spec.NodeSelector, plain.Spec.NodeSelector),
		Tolerations:     newItems(template.Spec.Tolerations, plain.Spec.Tolerations),
		SchedulingGates: newItems(template.Spec.SchedulingGates, plain.Spec.SchedulingGates),
	}
}

func newKeys(all, old map[string]string) map[string]string {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(key, value string) bool { was, had := old[key]; return had && was == value })
	return all
}

func newItems[T any](all, old []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		return slices.ContainsFunc(old, func(had T) bool { return reflect.DeepEqual(item, had) })
	})
}

// place gives the slot in object the placement of template, and changes nothing else.
// A template that Regatta's types have decoded may lack fields that the job has.
func (s *slot) place(object map[string]any, template *corev1.PodTemplateSpec) {
	own, err := s.decode(s.effective)
	if err != nil {
		return
	}
	if s.overrides != nil {
		var added any
		if fields := unstructuredOf(Added(template, own)); len(fields) > 0 {
			added = fields
		}
		s.overrides.set(object, added)
		return
	}

	none := &corev1.PodTemplateSpec{}
	has, wanted := unstructuredOf(Added(own, none)), unstructuredOf(Added(template, none))
	if !reflect.DeepEqual(has, wanted) && s.template.get(object) == nil {
		// The operator's default has to be spelled out before anything can be added to it.
		s.template.set(object, unstructuredOf(s.effective))
	}
	for name, section := range sections {
		if !reflect.DeepEqual(has[name], wanted[name]) {
			s.template.child(section, name).set(object, wanted[name])
		}
	}
}

// started reports whether the slot in object still shows a start.
func (s *slot) started(object map[string]any) bool {
	shown := s.effective
	if s.overrides != nil {
		shown = map[string]any{"metadata": s.overrides.get(object)}
	}
	template, err := s.decode(shown)
	return err == nil && jobs.WasStarted(template)
}

// unstructuredOf is for values that are known to encode as an object.
func unstructuredOf(value any) (object map[string]any) {
	raw, _ := json.Marshal(value)
	_ = utiljson.Unmarshal(raw, &object)
	return object
}
