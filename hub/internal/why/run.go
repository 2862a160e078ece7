package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

// mostPods and mostEvents keep the answer for a large job readable.
const mostPods, mostEvents = 1000, 20

const provideForPod = "Correct the job, or create on the worker what it needs there. The hub copies no Secrets, ConfigMaps or volumes."

// Run is what a job has on its worker.
type Run struct {
	Pods   []corev1.Pod
	Events []corev1.Event
}

// timeline returns the events, oldest first.
func (r *Run) timeline() []corev1.Event {
	return slices.SortedStableFunc(slices.Values(r.Events), func(a, b corev1.Event) int { return lastSeen(&a).Compare(lastSeen(&b)) })
}

// Telling returns the few Pods whose events are worth asking for: those in trouble first.
func Telling(pods []corev1.Pod) []corev1.Pod {
	const few = 3
	pods = slices.Clone(pods)
	rank := func(pod *corev1.Pod) int {
		switch {
		case troubleOf(pod).reason != "":
			return 0
		case pod.Status.Phase == corev1.PodPending:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return cmp.Compare(rank(&a), rank(&b)) })
	return pods[:min(len(pods), few)]
}

func (f *Facts) running() diagnosis {
	if f.Worker == "" {
		return diagnosis{reason: "Running", cause: "It is admitted, and runs on the hub itself."}
	}
	placed := fmt.Sprintf("It is placed on worker %q", f.Worker)
	switch {
	case f.Unseen != "":
		return diagnosis{reason: "Placed", cause: placed + ". " + f.Unseen}
	case f.Run == nil:
		return diagnosis{reason: "Starting", cause: placed + ", where its job is being created."}
	}
	running := 0
	for i := range f.Run.Pods {
		pod := &f.Run.Pods[i]
		if d := cmp.Or(troubleOf(pod), f.Run.setUpFault(pod)); d.reason != "" {
			d.cause = fmt.Sprintf("%s, where Pod %s %s", placed, pod.Name, d.cause)
			return d
		}
		if pod.Status.Phase == corev1.PodRunning {
			running++
		}
	}
	if refusal := f.Run.refusal(); refusal != nil {
		return diagnosis{"PodsRefused", placed + ", which refuses its Pods: " + refusal.Message,
			"Change the job so that the worker accepts its Pods, or change the worker's ResourceQuota, LimitRange or policy."}
	}
	unfinished := func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodSucceeded }
	if len(f.Run.Pods) > 0 && !slices.ContainsFunc(f.Run.Pods, unfinished) {
		return diagnosis{reason: "Running", cause: placed + ", where all its Pods so far have succeeded."}
	}
	if running == 0 {
		return diagnosis{reason: "Starting", cause: placed + ", where none of its Pods runs just now."}
	}
	return diagnosis{reason: "Running", cause: fmt.Sprintf("It runs on worker %q, with %d of %d Pods running.", f.Worker, running, len(f.Run.Pods))}
}

// refusal returns the latest event in which a controller could not create a Pod, unless it has made one since.
func (r *Run) refusal() *corev1.Event {
	for _, event := range slices.Backward(r.timeline()) {
		if event.Type != corev1.EventTypeWarning || event.InvolvedObject.Kind == "Pod" || !strings.HasPrefix(event.Reason, "FailedCreate") {
			continue
		}
		if slices.ContainsFunc(r.Pods, func(pod corev1.Pod) bool { return pod.CreationTimestamp.After(lastSeen(&event)) }) {
			return nil
		}
		return &event
	}
	return nil
}

// setUpFault is [troubleOf] for what only a kubelet's events tell.
func (r *Run) setUpFault(pod *corev1.Pod) diagnosis {
	if pod.Status.Phase != corev1.PodPending {
		return diagnosis{}
	}
	for _, event := range slices.Backward(r.timeline()) {
		switch {
		case event.InvolvedObject.UID != pod.UID:
		case slices.Contains([]string{"FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"}, event.Reason):
			return diagnosis{"ContainerNotCreated", "cannot be set up: " + event.Message, provideForPod}
		case event.Reason != "Scheduled":
			// It has got further since.
			return diagnosis{}
		}
	}
	return diagnosis{}
}

// troubleOf says what keeps a Pod from running. Its cause completes "Pod P ...".
func troubleOf(pod *corev1.Pod) diagnosis {
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return diagnosis{}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return diagnosis{"PodsUnschedulable", "fits no node: " + condition.Message,
				"Change the job's requests, selectors or tolerations, or give the worker nodes that match its quota."}
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch waiting := cmp.Or(container.State.Waiting, &corev1.ContainerStateWaiting{}); waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
			return diagnosis{"ImageNotPulled", fmt.Sprintf("cannot pull image %q: %s", container.Image, cmp.Or(waiting.Message, waiting.Reason)),
				"Correct the image's name, or give the namespace on the worker an image pull Secret."}
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			return diagnosis{"ContainerNotCreated", fmt.Sprintf("cannot start container %q: %s", container.Name, cmp.Or(waiting.Message, waiting.Reason)),
				provideForPod}
		case "CrashLoopBackOff":
			return diagnosis{"ContainerCrashing", fmt.Sprintf("has a container %q that keeps failing.", container.Name),
				"See what it printed: kubectl regatta logs --previous"}
		}
	}
	return diagnosis{}
}

func (r *Run) pods() (all []views.Pod) {
	for i := range r.Pods[:min(len(r.Pods), mostPods)] {
		pod := &r.Pods[i]
		shown := views.Pod{Name: pod.Name, Phase: pod.Status.Phase, Node: pod.Spec.NodeName, Trouble: troubleOf(pod).cause}
		for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			shown.Containers = append(shown.Containers, container.Name)
		}
		all = append(all, shown)
	}
	return all
}

func (r *Run) events() (all []views.Event) {
	for _, event := range r.timeline()[max(0, len(r.Events)-mostEvents):] {
		count := max(1, event.Count)
		if event.Series != nil {
			count = event.Series.Count
		}
		all = append(all, views.Event{
			Object: strings.ToLower(event.InvolvedObject.Kind) + "/" + event.InvolvedObject.Name,
			Type:   event.Type, Reason: event.Reason, Message: event.Message, LastSeen: metav1.NewTime(lastSeen(&event)), Count: count,
		})
	}
	return all
}

// lastSeen returns when an event last happened, whichever API recorded it.
func lastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}
