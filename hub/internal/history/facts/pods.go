package facts

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// MayHavePods reports whether it is worth asking a worker for the Pods of its copy of a job.
func MayHavePods(remote jobs.Job) bool {
	job, isJob := remote.Object().(*batchv1.Job)
	if !isJob {
		return remote.Active() || remote.Outcome().Decided()
	}
	// The Job controller always counts the ready Pods. A status without that count is somebody else's.
	s := job.Status
	return s.Ready != nil && s.Active+s.Succeeded+s.Failed+ptr.Deref(s.Terminating, 0) > 0
}

// How much a container's state says about the end of its run.
const (
	failed = iota
	succeeded
	running
)

// Speaker chooses the container whose exit code and log stand for a run, and reports whether any has started.
//
// A failed run shows its latest failure. So does one that was stopped, since that may be why.
// One that succeeded shows a success, whatever was retried on the way.
func Speaker(pods []corev1.Pod, runSucceeded bool) (tail store.Tail, previous, found bool) {
	type candidate struct {
		tail     store.Tail
		previous bool
		rank     int
		endedAt  int64
	}
	var candidates []candidate
	for _, pod := range pods {
		for i, status := range slices.Concat(mainFirst(&pod), pod.Status.InitContainerStatuses) {
			c, ended := candidate{tail: store.Tail{Pod: pod.Name, Container: status.Name}, rank: running}, status.State.Terminated
			if status.State.Waiting != nil {
				ended, c.previous = status.LastTerminationState.Terminated, true
			}
			switch {
			case ended != nil && ended.ExitCode != 0:
				c.tail.ExitCode, c.rank, c.endedAt = &ended.ExitCode, failed, ended.FinishedAt.Unix()
			case i >= len(pod.Status.ContainerStatuses), ended == nil && status.State.Running == nil:
				// An init container speaks only of its failure.
				continue
			case ended != nil:
				c.tail.ExitCode, c.rank = &ended.ExitCode, succeeded
			}
			if !runSucceeded || c.rank != failed {
				candidates = append(candidates, c)
			}
		}
	}
	if len(candidates) == 0 {
		return store.Tail{}, false, false
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.endedAt, a.endedAt), cmp.Compare(a.tail.Pod, b.tail.Pod))
	})
	return best.tail, best.previous, true
}

// mainFirst puts the containers in the order of the spec. A kubelet lists them by name.
func mainFirst(pod *corev1.Pod) []corev1.ContainerStatus {
	place := func(status corev1.ContainerStatus) int {
		return slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == status.Name })
	}
	return slices.SortedFunc(slices.Values(pod.Status.ContainerStatuses), func(a, b corev1.ContainerStatus) int { return place(a) - place(b) })
}
