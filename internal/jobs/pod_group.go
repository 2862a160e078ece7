package jobs

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// GroupName returns the group that a Pod, or a template for one, asks to join, or "".
func GroupName(pod metav1.Object) string {
	return cmp.Or(pod.GetLabels()[kueue.PodGroupNameLabel], pod.GetAnnotations()[kueue.PodGroupNameAnnotation])
}

func (j podJob) grouped() bool { return GroupName(j.head) != "" }

// total is how many Pods must succeed.
func (j podJob) total() int {
	if !j.grouped() {
		return 1
	}
	return int(ptr.Deref(positive(j.head.Annotations[kueue.PodGroupTotalCountAnnotation]), 1))
}

// retriable reports whether a Pod that has failed may yet be replaced.
func (j podJob) retriable() bool {
	return j.grouped() && !slices.ContainsFunc(j.members, func(pod *corev1.Pod) bool {
		return pod.Annotations[kueue.RetriableInGroupAnnotation] == "false"
	})
}

// Under seats the members. Those that have begun keep their seats, and those that wait
// take what is left, in order of seniority.
func (j podJob) Under(wl *kueue.Workload) Job {
	j.shape = nil
	if wl != nil && (workload.IsReserved(wl) || PrebuiltName(j.head) != "") {
		j.shape = wl
	}
	j.seated = where(j.members, func(pod *corev1.Pod) bool { return hasSucceeded(pod) || isLive(pod) && hasBegun(pod) })
	waiting := where(j.members, func(pod *corev1.Pod) bool { return isLive(pod) && !hasBegun(pod) })
	if j.shape == nil {
		j.seated = append(j.seated, waiting[:min(len(waiting), max(0, j.total()-len(j.seated)))]...)
		return j
	}

	taken, candidates := byRole(j.seated), byRole(where(waiting, j.fitsShape))
	for _, podSet := range wl.Spec.PodSets {
		running := len(where(taken[podSet.Name], isLive))
		// Quota that was given back stays so, even if the Pod that succeeded is gone.
		done := max(len(taken[podSet.Name])-running, int(workload.Reclaimable(wl, podSet.Name)))
		next := candidates[podSet.Name]
		j.seated = append(j.seated, next[:min(len(next), max(0, int(podSet.Count)-done-running))]...)
	}
	return j
}

func (j podJob) PodSets() (podSets []kueue.PodSet) {
	if j.shape != nil && !j.outgrows() {
		for _, podSet := range j.shape.Spec.DeepCopy().PodSets {
			podSet.Template = PlainTemplate(&podSet.Template)
			podSets = append(podSets, podSet)
		}
		return podSets
	}

	pods := j.seated
	if j.shape != nil {
		pods = j.members
	}
	roles := byRole(pods)
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		// One that does not fit has to show. Failing that, one that was not started has gained no place yet.
		first := slices.MinFunc(roles[role], func(a, b *corev1.Pod) int {
			return cmp.Or(rank(j.shape != nil && j.fitsShape(a))-rank(j.shape != nil && j.fitsShape(b)), rank(isReleased(a))-rank(isReleased(b)))
		})
		template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: topologyAnnotations(first)}, Spec: first.Spec}
		template.Spec.SchedulingGates, template.Spec.NodeName, template.Spec.EphemeralContainers = nil, "", nil
		var numbering kueue.PodSetTopologyRequest
		if label := first.Annotations[kueue.PodGroupPodIndexLabelAnnotation]; label != "" {
			numbering.PodIndexLabel = &label
		}
		podSets = append(podSets, NewPodSet(role, &template, int32(len(roles[role])), numbering))
	}
	return podSets
}

// outgrows reports whether the Pods that run, or that were sent with the Workload, are more than it is charged for.
func (j podJob) outgrows() bool {
	released := byRole(where(j.seated, isReleased))
	return slices.ContainsFunc(j.members, func(pod *corev1.Pod) bool {
		return isLive(pod) && (isReleased(pod) || PrebuiltName(pod) != "") && !j.fitsShape(pod)
	}) || slices.ContainsFunc(j.shape.Spec.PodSets, func(podSet kueue.PodSet) bool { return len(released[podSet.Name]) > int(podSet.Count) })
}

func (j podJob) Fault() Fault {
	if !j.grouped() {
		return Fault{}
	}
	name := GroupName(j.head)
	if j.shape == nil {
		if why := j.whyUnformed(); why != "" {
			return Fault{Blocks: true, Message: fmt.Sprintf("Pod group %q %s.", name, why)}
		}
	}
	if waiting := where(j.members, isWaiting); len(waiting) > len(where(j.seated, isWaiting)) {
		extra := waiting[slices.IndexFunc(waiting, func(pod *corev1.Pod) bool { return !slices.Contains(j.seated, pod) })]
		return Fault{Message: fmt.Sprintf("Pod %q stays gated, because group %q has its %d Pods, or no place for one of this shape. "+
			"It starts if a Pod like it fails. For a new job, use another group name.", extra.Name, name, j.total())}
	}
	return Fault{}
}

// whyUnformed says what keeps the group from having a Workload, or returns "".
func (j podJob) whyUnformed() string {
	for _, pod := range j.seated {
		switch {
		case QueueName(pod) != QueueName(j.head):
			return fmt.Sprintf("cannot queue, because Pods %q and %q name different queues", j.head.Name, pod.Name)
		case pod.Annotations[kueue.PodGroupTotalCountAnnotation] != j.head.Annotations[kueue.PodGroupTotalCountAnnotation]:
			return fmt.Sprintf("cannot queue, because Pods %q and %q differ in annotation %s", j.head.Name, pod.Name, kueue.PodGroupTotalCountAnnotation)
		}
	}
	if len(j.seated) < j.total() {
		return fmt.Sprintf("queues once it has all its %d Pods", j.total())
	}
	podSets, roles := j.PodSets(), byRole(j.seated)
	if len(podSets) > MaxPodSets {
		return fmt.Sprintf("cannot queue, because its Pods have %d different shapes and a Workload has at most %d", len(podSets), MaxPodSets)
	}
	for i := range podSets {
		for _, pod := range where(roles[podSets[i].Name], isLive) {
			if !fits(pod, &podSets[i].Template.Spec) {
				return fmt.Sprintf("cannot queue, because Pod %q asks for more than others with the same annotation %s", pod.Name, kueue.RoleHashAnnotation)
			}
		}
	}
	return ""
}

func (j podJob) fitsShape(pod *corev1.Pod) bool {
	i := slices.IndexFunc(j.shape.Spec.PodSets, func(podSet kueue.PodSet) bool { return podSet.Name == roleOf(pod) || !j.grouped() })
	return i >= 0 && fits(pod, &j.shape.Spec.PodSets[i].Template.Spec)
}

// fits reports whether pod costs no more than a Pod of that spec. One that was sent with
// its Workload may have gained this cluster's default requests, as that Workload does.
func fits(pod *corev1.Pod, spec *corev1.PodSpec) bool {
	within := func(got, charged corev1.ResourceRequirements) bool {
		for name, amount := range got.Requests {
			most, stated := charged.Requests[name]
			if !stated {
				most, stated = charged.Limits[name]
			}
			if (stated || PrebuiltName(pod) == "") && amount.Cmp(most) > 0 {
				return false
			}
		}
		return true
	}
	container := func(got, charged corev1.Container) bool {
		return ptr.Equal(got.RestartPolicy, charged.RestartPolicy) && within(got.Resources, charged.Resources)
	}
	var none corev1.ResourceRequirements
	return slices.EqualFunc(pod.Spec.Containers, spec.Containers, container) &&
		slices.EqualFunc(pod.Spec.InitContainers, spec.InitContainers, container) &&
		within(ptr.Deref(pod.Spec.Resources, none), ptr.Deref(spec.Resources, none)) &&
		len(pod.Spec.ResourceClaims) <= len(spec.ResourceClaims)
}

func byRole(pods []*corev1.Pod) map[string][]*corev1.Pod {
	roles := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		roles[roleOf(pod)] = append(roles[roleOf(pod)], pod)
	}
	return roles
}

// roleOf names pod's pod set. In a group that is, by default, a hash of all that decides
// what the Pod costs and where it can run.
func roleOf(pod *corev1.Pod) string {
	if GroupName(pod) == "" {
		return kueue.DefaultPodSetName
	}
	if role := pod.Annotations[kueue.RoleHashAnnotation]; role != "" {
		return role
	}
	costs := func(containers []corev1.Container) (bare []corev1.Container) {
		for _, c := range containers {
			bare = append(bare, corev1.Container{Resources: c.Resources, RestartPolicy: c.RestartPolicy})
		}
		return bare
	}
	spec := &pod.Spec
	shape, _ := json.Marshal(corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Annotations: topologyAnnotations(pod)},
		Spec: corev1.PodSpec{
			Containers: costs(spec.Containers), InitContainers: costs(spec.InitContainers), Resources: spec.Resources, ResourceClaims: spec.ResourceClaims,
			NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
			RuntimeClassName: spec.RuntimeClassName, PriorityClassName: spec.PriorityClassName,
		},
	})
	return fmt.Sprintf("%.4x", sha256.Sum256(shape))
}
