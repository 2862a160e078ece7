package jobs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Pods says how to find the Pods that a job has started: list by Selector, and keep what [Pods.Includes].
type Pods struct {
	Selector labels.Selector
	workload string
}

// PodsOf returns how to find the Pods of the named job, which runs under the named Workload.
func PodsOf(kind Kind, job, workload string) Pods {
	if label := kind.Traits().PodLabel; label != "" {
		return Pods{Selector: labels.SelectorFromSet(labels.Set{label: job})}
	}
	started, _ := labels.NewRequirement(kueue.PodSetLabel, selection.Exists, nil)
	return Pods{Selector: labels.NewSelector().Add(*started), workload: workload}
}

// Includes reports whether pod, which the selector matches, is the job's.
func (p Pods) Includes(pod metav1.Object) bool {
	return p.workload == "" || pod.GetAnnotations()[kueue.WorkloadAnnotation] == p.workload
}
