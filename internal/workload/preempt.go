package workload

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// reasonRequested is that of a preemption that a person asked for.
const reasonRequested = "Requested"

// AsksToPreempt reports whether a job or a Workload has the preempt annotation.
func AsksToPreempt(object metav1.Object) bool {
	_, set := object.GetAnnotations()[regatta.PreemptAnnotation]
	return set
}

// PreemptedOnRequest reports whether wl's present eviction is one that the annotation asked for.
func PreemptedOnRequest(wl *kueue.Workload) bool {
	preempted := trueCondition(wl, kueue.WorkloadPreempted)
	return preempted != nil && preempted.Reason == reasonRequested
}

// HeedPreempt preempts wl if that is asked, and reports whether it changed the status.
// Once it has not, the caller removes the annotation. That takes another write, so the
// condition named receipt keeps the request from evicting a later run in between.
func HeedPreempt(wl *kueue.Workload, asked bool, receipt string, now time.Time) bool {
	if !asked {
		return Condition(wl, receipt) != nil && meta.RemoveStatusCondition(&wl.Status.Conditions, receipt)
	}
	const message = "It was preempted by the annotation " + regatta.PreemptAnnotation + "."
	return Condition(wl, receipt) == nil && Preempt(wl, reasonRequested, message, now) && setTrue(wl, receipt, reasonRequested, message, now)
}
