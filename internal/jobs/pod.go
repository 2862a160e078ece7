package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Pod is the kind of a Pod that is queued by itself, and of a group of them. A Pod
// cannot be suspended: it is held by a scheduling gate, and stopped by deletion.
var Pod Kind = podKind{}

// The reasons of the DisruptionTarget conditions that Regatta sets.
const reasonStopped, reasonDeleted = "StoppedByRegatta", "Deleted"

var admissionGate = corev1.PodSchedulingGate{Name: kueue.AdmissionSchedulingGate}

type podKind struct{}

func (podKind) GVK() schema.GroupVersionKind { return corev1.SchemeGroupVersion.WithKind("Pod") }
func (podKind) NewObject() Object            { return &corev1.Pod{} }
func (podKind) NewList() ObjectList          { return &corev1.PodList{} }

func (podKind) Traits() Traits {
	return Traits{Resource: "pods", Labels: map[string]string{kueue.ManagedLabel: "true"}, StopsByDeletion: true}
}

func (podKind) Read(objects ...Object) (Job, error) {
	var j podJob
	for _, object := range objects {
		pod, ok := object.(*corev1.Pod)
		if !ok {
			return nil, fmt.Errorf("%T is not a Pod", object)
		}
		j.parts = append(j.parts, pod)
	}
	slices.SortFunc(j.parts, func(a, b *corev1.Pod) int {
		return cmp.Or(rank(isDeleted(a))-rank(isDeleted(b)), Attempt(b)-Attempt(a),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	})
	j.head = j.parts[0]
	// A create that landed late belongs to an earlier run.
	j.members = where(j.parts, func(pod *corev1.Pod) bool { return sameRun(pod, j.head) })
	return j.Under(nil), nil
}

// podJob is a group of Pods. One that is queued by itself is a group of one.
type podJob struct {
	// parts are in order of seniority, with the deleted ones last. head is the first.
	parts, members []*corev1.Pod
	head           *corev1.Pod

	// shape is the Workload, once its pod sets no longer follow the Pods.
	shape *kueue.Workload

	// seated are the members that the job's quota is for: those that have succeeded, run or are next to.
	seated []*corev1.Pod
}

func (j podJob) Kind() Kind        { return Pod }
func (j podJob) Object() Object    { return j.head }
func (j podJob) ManagedBy() string { return "" }
func (j podJob) Suspended() bool   { return !slices.ContainsFunc(j.members, isReleased) }
func (j podJob) Waiting() bool     { return slices.ContainsFunc(j.seated, isWaiting) }

func (j podJob) Active() bool {
	return slices.ContainsFunc(j.members, func(pod *corev1.Pod) bool { return isLive(pod) && hasBegun(pod) })
}

func (j podJob) Parts() []Object {
	parts := make([]Object, len(j.parts))
	for i, pod := range j.parts {
		parts[i] = pod
	}
	return parts
}

func (j podJob) Ready() bool {
	return len(where(j.seated, func(pod *corev1.Pod) bool {
		return hasSucceeded(pod) || podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
	})) >= j.total()
}

func (j podJob) Reclaimable(podSets []kueue.PodSet) (done []kueue.ReclaimablePod) {
	succeeded := byRole(where(j.members, hasSucceeded))
	for _, podSet := range podSets {
		if count := min(int32(len(succeeded[podSet.Name])), podSet.Count); count > 0 {
			done = append(done, kueue.ReclaimablePod{Name: podSet.Name, Count: count})
		}
	}
	return done
}

func (j podJob) Outcome() Outcome {
	succeeded := len(where(j.members, hasSucceeded))
	// A hub's Pods are deleted because their run is called off, which is no failure of theirs.
	calledOff := isDeleted(j.head) || FromHub(j.head) && slices.ContainsFunc(j.members, isDeleted)
	switch {
	case succeeded >= j.total() && j.grouped():
		return Outcome{Result: Succeeded, Final: true, Message: fmt.Sprintf("All %d Pods have succeeded.", succeeded)}
	case succeeded >= j.total():
		return Outcome{Result: Succeeded, Final: true, Message: "The Pod has succeeded."}
	case j.retriable() || calledOff || len(j.members) < j.total() || slices.ContainsFunc(j.members, isLive):
		return Outcome{}
	case j.grouped():
		return Outcome{Result: Failed, Final: true, Message: fmt.Sprintf("%d of %d Pods have succeeded, and the rest will not be replaced.", succeeded, j.total())}
	}
	return Outcome{Result: Failed, Final: true, Message: cmp.Or(j.head.Status.Message, j.head.Status.Reason, "The Pod has failed.")}
}

func (j podJob) Held(string) Object {
	held := j.head.DeepCopy()
	hold(held)
	return held
}

func hold(pod *corev1.Pod) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, kueue.ManagedLabel, "true")
	// No gate can be added to a Pod that exists.
	gates := []corev1.PodSchedulingGate{admissionGate}
	if len(topologyAnnotations(pod)) > 0 {
		gates = append(gates, topologyGate)
	}
	pod.Spec.SchedulingGates = append(othersGates(pod), gates...)
	if name := GroupName(pod); name != "" {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, kueue.PodGroupNameLabel, name)
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, kueue.RoleHashAnnotation, roleOf(pod))
		// A Pod that has succeeded must still be counted when the last one does.
		if !slices.Contains(pod.Finalizers, kueue.ManagedFinalizerName) {
			pod.Finalizers = append(pod.Finalizers, kueue.ManagedFinalizerName)
		}
	}
}

func (j podJob) Start(podSets []kueue.PodSet) (edits []Edit) {
	waiting := byRole(where(j.seated, isWaiting))
	for i := range podSets {
		template := &podSets[i].Template
		for _, pod := range waiting[podSets[i].Name] {
			started := pod.DeepCopy()
			started.Labels = labels.Merge(pod.Labels, template.Labels)
			started.Annotations = labels.Merge(pod.Annotations, template.Annotations)
			started.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, template.Spec.NodeSelector)
			started.Spec.Tolerations = withTolerations(started.Spec.Tolerations, template.Spec.Tolerations)
			started.Spec.SchedulingGates = slices.DeleteFunc(started.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool {
				return gate == admissionGate || gate == topologyGate && !slices.Contains(template.Spec.SchedulingGates, gate)
			})
			edits = append(edits, Edit{Before: pod, After: started})
		}
	}
	return edits
}

// Stop marks a Pod before it deletes it. Its owner then learns why it went, and a
// container that exits with 0 when it is told to end does not count as a success.
func (j podJob) Stop([]kueue.PodSet) (edits []Edit) {
	for _, pod := range j.parts {
		switch {
		case !isLive(pod) || !isReleased(pod):
		case isDisrupted(pod):
			edits = append(edits, Edit{Before: pod})
		default:
			edits = append(edits, disrupt(pod, reasonStopped, "Its Workload is no longer admitted."))
		}
	}
	return edits
}

func disrupt(pod *corev1.Pod, reason, message string) Edit {
	marked := pod.DeepCopy()
	setPodCondition(&marked.Status, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, Message: message})
	return Edit{Before: pod, After: marked, Status: true}
}

func (j podJob) Settle(over bool) (edits []Edit) {
	over, retriable := over || isDeleted(j.head), j.retriable()
	for _, pod := range j.parts {
		// Where none is replaced, a Pod that was deleted as it ran counts as one that has ended.
		counts := !over && sameRun(pod, j.head) && (!isDeleted(pod) || hasSucceeded(pod) || !retriable && isReleased(pod) && !FromHub(pod))
		switch {
		case isLive(pod) || !slices.Contains(pod.Finalizers, kueue.ManagedFinalizerName):
		case counts && !hasEnded(pod) && !isDisrupted(pod):
			edits = append(edits, disrupt(pod, reasonDeleted, "It was deleted before it had ended."))
		case !counts:
			freed := pod.DeepCopy()
			freed.Finalizers = slices.DeleteFunc(freed.Finalizers, func(name string) bool { return name == kueue.ManagedFinalizerName })
			edits = append(edits, Edit{Before: pod, After: freed})
		}
	}
	return edits
}

// sameRun takes a Pod without a fence, such as one that Kueue sent, for a part of any run.
func sameRun(a, b *corev1.Pod) bool { return Fence(a) == Fence(b) || Fence(a) == "" || Fence(b) == "" }

func isDeleted(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }
func isReleased(pod *corev1.Pod) bool {
	return !slices.Contains(pod.Spec.SchedulingGates, admissionGate)
}
func isWaiting(pod *corev1.Pod) bool { return isLive(pod) && !isReleased(pod) }

func isLive(pod *corev1.Pod) bool { return !isDeleted(pod) && !hasEnded(pod) }

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isDisrupted(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// hasBegun also holds for a hub's Pod, which stays gated, once it shows its copy on a node.
func hasBegun(pod *corev1.Pod) bool {
	return isReleased(pod) || pod.Status.StartTime != nil || podCondition(pod, corev1.PodScheduled).Status == corev1.ConditionTrue
}

// hasSucceeded leaves out a Pod that was deleted as it ran, which is marked or loses its finalizer at once.
// One that a hub deletes is not marked first, so none of those counts.
func hasSucceeded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded &&
		(!isDeleted(pod) || !isDisrupted(pod) && !FromHub(pod) && slices.Contains(pod.Finalizers, kueue.ManagedFinalizerName))
}

func othersGates(pod *corev1.Pod) []corev1.PodSchedulingGate {
	return where(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool { return gate != admissionGate && gate != topologyGate })
}

func topologyAnnotations(pod *corev1.Pod) map[string]string {
	found := maps.Clone(pod.Annotations)
	maps.DeleteFunc(found, func(key, _ string) bool { return !strings.HasPrefix(key, topologyPrefix) })
	return found
}

// podCondition returns the zero value if pod has none of that type.
func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func setPodCondition(status *corev1.PodStatus, condition corev1.PodCondition) {
	status.Conditions = append(where(status.Conditions, func(c corev1.PodCondition) bool { return c.Type != condition.Type }), condition)
}

func where[T any](all []T, wanted func(T) bool) (some []T) {
	for _, item := range all {
		if wanted(item) {
			some = append(some, item)
		}
	}
	return some
}

// rank sorts false before true.
func rank(last bool) int {
	if last {
		return 1
	}
	return 0
}
