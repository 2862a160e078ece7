package jobs

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Mismatch says why wl does not stand for job, or returns "" if it does. It
// compares what decides the job's cost, and leaves alone what a start changes.
func Mismatch(job Job, wl *kueue.Workload) string {
	if !ptr.Equal(MaxExecutionSeconds(job.Object()), wl.Spec.MaximumExecutionTimeSeconds) {
		return "their maximum execution times differ"
	}
	podSets := job.PodSets()
	if fault := job.Fault(); fault.Blocks && len(podSets) == 0 {
		return strings.TrimSuffix(fault.Message, ".")
	}
	if len(podSets) != len(wl.Spec.PodSets) {
		return fmt.Sprintf("the job has %d pod sets and the Workload %d", len(podSets), len(wl.Spec.PodSets))
	}
	for i, got := range podSets {
		want := wl.Spec.PodSets[i]
		if !countMatches(job, got.Count, want, wl) {
			return fmt.Sprintf("pod set %q has %d Pods in the job and %d in the Workload", want.Name, got.Count, admittedCount(want, wl))
		}
		if !ptr.Equal(got.MinCount, want.MinCount) {
			return fmt.Sprintf("the minimum counts of pod set %q differ", want.Name)
		}
		plain := PlainTemplate(&want.Template)
		if part := differingPart(&got.Template.Spec, &plain.Spec, workload.IsAdmitted(wl)); part != "" {
			return fmt.Sprintf("the %s of pod set %q differ", part, want.Name)
		}
	}
	return ""
}

func countMatches(job Job, count int32, want kueue.PodSet, wl *kueue.Workload) bool {
	admitted := admittedCount(want, wl)
	if count == want.Count {
		return job.Suspended() || count-workload.Reclaimable(wl, want.Name) <= admitted
	}
	return count == admitted && want.MinCount != nil
}

func differingPart(got, want *corev1.PodSpec, admitted bool) string {
	switch same := equality.Semantic.DeepEqual; {
	case !same(got.Containers, want.Containers):
		return "containers"
	case !same(got.InitContainers, want.InitContainers):
		return "init containers"
	case !same(got.ResourceClaims, want.ResourceClaims):
		return "resource claims"
	// A cluster that does not know Pod-level resources drops them from the job.
	case got.Resources != nil && !same(got.Resources, want.Resources):
		return "Pod-level resources"
	case !admitted && !same(got.Tolerations, want.Tolerations):
		return "tolerations"
	}
	return ""
}

// admittedCount returns how many Pods of the pod set have quota: all of them, for
// a Workload that has none yet.
func admittedCount(podSet kueue.PodSet, wl *kueue.Workload) int32 {
	return ptr.Deref(workload.Assignment(wl, podSet.Name).Count, podSet.Count)
}
