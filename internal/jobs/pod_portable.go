package jobs

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// gatedMessage is what the API server says of a gated Pod.
const gatedMessage = "Scheduling is blocked due to non-empty scheduling gates"

func (j podJob) Undispatchable() string {
	if slices.ContainsFunc(j.members, func(pod *corev1.Pod) bool { return isLive(pod) && isReleased(pod) }) {
		return "A Pod of it has lost its scheduling gate, so it would run on the hub as well. Create that Pod again."
	}
	return ""
}

// Copy leaves out the Pods that have ended, so that none of them runs again.
func (j podJob) Copy([]kueue.PodSet) (copies []Object) {
	left := j.total() - len(where(j.members, hasSucceeded))
	for _, pod := range where(j.seated, isLive) {
		copies = append(copies, j.copyOf(pod, left))
	}
	return copies
}

// copyOf returns pod as a member of a run in which total Pods must succeed.
func (j podJob) copyOf(pod *corev1.Pod, total int) *corev1.Pod {
	remote := &corev1.Pod{ObjectMeta: PortableMeta(pod), Spec: *pod.Spec.DeepCopy()}
	remote.Annotations[regatta.SourceUIDAnnotation] = string(pod.UID)
	if j.grouped() {
		remote.Annotations[kueue.PodGroupTotalCountAnnotation] = strconv.Itoa(total)
	}
	// The worker's API server works these out, and refuses any other values.
	remote.Spec.Priority, remote.Spec.PreemptionPolicy, remote.Spec.Overhead, remote.Spec.EphemeralContainers = nil, nil, nil, nil
	hold(remote)
	return remote
}

// copiesIn returns the member of there that runs for each of the job's Pods.
func (j podJob) copiesIn(there podJob) map[*corev1.Pod]*corev1.Pod {
	named, copies := map[string]*corev1.Pod{}, map[*corev1.Pod]*corev1.Pod{}
	for _, pod := range there.members {
		named[pod.Name] = pod
	}
	for _, pod := range j.members {
		// Kueue's copies do not name their source.
		if twin := named[pod.Name]; twin != nil && cmp.Or(twin.Annotations[regatta.SourceUIDAnnotation], string(pod.UID)) == string(pod.UID) {
			copies[pod] = twin
		}
	}
	return copies
}

func (j podJob) Compare(remote Job) (d Difference) {
	there, _ := remote.(podJob)
	copies, wanted, taken := j.copiesIn(there), map[Object]bool{}, map[string]bool{}
	for pod, twin := range copies {
		wanted[twin] = !isDeleted(pod) || hasSucceeded(pod)
	}
	for _, part := range remote.Parts() {
		taken[part.GetName()] = true
		if !wanted[part] && part.GetDeletionTimestamp() == nil {
			d.Unwanted = append(d.Unwanted, part)
		}
	}
	for _, pod := range where(j.seated, isLive) {
		switch twin := copies[pod]; {
		case twin == nil && hasBegun(pod), twin != nil && isDeleted(twin):
			d.Lost = pod.Name
		case twin == nil && !taken[pod.Name]:
			d.Unsent = append(d.Unsent, j.copyOf(pod, there.total()))
		case twin != nil && hasSucceeded(twin):
			d.Successes = append(d.Successes, withPodStatus(pod, shown(pod, twin))...)
		}
	}
	return d
}

func (j podJob) Mirror(remote Job) (edits []Edit) {
	there, _ := remote.(podJob)
	copies := j.copiesIn(there)
	for _, pod := range where(j.members, isLive) {
		if twin := copies[pod]; twin != nil && isReleased(twin) && !isDeleted(twin) {
			edits = append(edits, withPodStatus(pod, shown(pod, twin))...)
		}
	}
	return edits
}

// shown returns the status in which pod shows that of its copy. It has no address, which
// would draw the hub's Services to it, and is never unschedulable, which would have the
// hub's autoscaler buy a node.
func shown(pod, remote *corev1.Pod) corev1.PodStatus {
	from, status := remote.Status.DeepCopy(), unstarted(pod)
	status.Phase, status.Reason, status.Message, status.StartTime = cmp.Or(from.Phase, status.Phase), from.Reason, from.Message, from.StartTime
	status.InitContainerStatuses, status.ContainerStatuses = from.InitContainerStatuses, from.ContainerStatuses
	for _, condition := range from.Conditions {
		condition.ObservedGeneration = 0
		switch {
		case condition.Type != corev1.PodScheduled || condition.Status == corev1.ConditionTrue:
			setPodCondition(&status, condition)
		case condition.Reason != corev1.PodReasonSchedulingGated:
			status.Conditions[0].Message = "On its worker: " + condition.Message
		}
	}
	return status
}

// unstarted returns the status that pod was created with.
func unstarted(pod *corev1.Pod) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodPending, QOSClass: pod.Status.QOSClass, Conditions: []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulingGated,
		Message: gatedMessage, LastTransitionTime: pod.CreationTimestamp,
	}}}
}

func (j podJob) Halt(time.Time) (edits []Edit) {
	for _, pod := range where(j.members, isWaiting) {
		if scheduled := podCondition(pod, corev1.PodScheduled); hasBegun(pod) || cmp.Or(scheduled.Message, gatedMessage) != gatedMessage {
			edits = append(edits, withPodStatus(pod, unstarted(pod))...)
		}
	}
	return edits
}

func (j podJob) Conclude(outcome Outcome, _ time.Time) (edits []Edit) {
	phase := corev1.PodFailed
	if outcome.Result == Succeeded {
		phase = corev1.PodSucceeded
	}
	for _, pod := range where(j.seated, isLive) {
		edits = append(edits, withPodStatus(pod, corev1.PodStatus{
			Phase: phase, Reason: "ReportedByWorker", Message: outcome.Message, StartTime: pod.Status.StartTime, QOSClass: pod.Status.QOSClass,
		})...)
	}
	return edits
}

func withPodStatus(pod *corev1.Pod, status corev1.PodStatus) []Edit {
	if equality.Semantic.DeepEqual(status, pod.Status) {
		return nil
	}
	after := pod.DeepCopy()
	after.Status = status
	return []Edit{{Before: pod, After: after, Status: true}}
}
