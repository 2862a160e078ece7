// Package compact makes objects smaller on their way into a cache, where a backlog keeps thousands.
//
// Start at [Transform]. Its results share parts, so whoever changes a cached object must first make a deep copy.
package compact

import (
	"maps"
	"math"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// recent has the lists of resources last seen. Jobs come in few sizes, and even
// a list of one takes as much memory as a whole Workload's own fields.
var recent = lru.New(1024)

// Transform is a cache's transform. It drops managedFields, and has equal lists of resources share one map.
func Transform(item any) (any, error) {
	if object, ok := item.(metav1.Object); ok && object.GetManagedFields() != nil {
		object.SetManagedFields(nil)
	}
	switch object := item.(type) {
	case *batchv1.Job:
		sharePod(&object.Spec.Template.Spec)
	case *corev1.Pod:
		sharePod(&object.Spec)
	case *kueue.Workload:
		for i := range object.Spec.PodSets {
			sharePod(&object.Spec.PodSets[i].Template.Spec)
		}
		if admission := object.Status.Admission; admission != nil {
			for i := range admission.PodSetAssignments {
				share(&admission.PodSetAssignments[i].ResourceUsage)
			}
		}
		for i := range object.Status.ResourceRequests {
			share(&object.Status.ResourceRequests[i].Resources)
		}
	}
	return item, nil
}

func sharePod(pod *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			share(&containers[i].Resources.Requests)
			share(&containers[i].Resources.Limits)
		}
	}
}

func share(list *corev1.ResourceList) {
	if len(*list) == 0 {
		return
	}
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(*list)) {
		amount := (*list)[name]
		if math.Abs(amount.AsApproximateFloat64()) >= 1e18 {
			// String is slow for these, and prints 1000E as 1.
			return
		}
		key = strconv.AppendQuote(key, string(name))
		key = append(append(key, amount.String()...), amount.Format...)
	}
	if known, ok := recent.Get(string(key)); ok {
		*list = known.(corev1.ResourceList)
		return
	}
	recent.Add(string(key), *list)
}
