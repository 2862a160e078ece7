package facts

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func exited(name string, code int32, second int) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(at(second))}}}
}

func pod(name string, statuses ...corev1.ContainerStatus) corev1.Pod {
	p := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}, {Name: "helper"}}}}
	for _, status := range statuses {
		if status.Name == "init" {
			p.Status.InitContainerStatuses = append(p.Status.InitContainerStatuses, status)
		} else {
			p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, status)
		}
	}
	return p
}

func TestSpeaker(t *testing.T) {
	runs := corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
	waits := corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}}}
	loops := waits
	loops.LastTerminationState = exited("main", 3, 1).State
	retried := []corev1.Pod{pod("a", exited("main", 1, 1)), pod("b", exited("main", 2, 2)), pod("c", exited("helper", 0, 3), exited("main", 0, 3))}
	for name, test := range map[string]struct {
		pods      []corev1.Pod
		succeeded bool
		want      string
	}{
		"no Pods":                     {},
		"nothing but init has run":    {pods: []corev1.Pod{pod("a", exited("init", 0, 1), waits)}},
		"the latest failure":          {pods: retried, want: "b/main 2 false"},
		"a success, after retries":    {pods: retried, succeeded: true, want: "c/main 0 false"},
		"a failed init container":     {pods: []corev1.Pod{pod("a", exited("init", 9, 1), waits)}, want: "a/init 9 false"},
		"a crash loop":                {pods: []corev1.Pod{pod("a", runs), pod("b", loops)}, want: "b/main 3 true"},
		"one that is stopped running": {pods: []corev1.Pod{pod("b", runs), pod("a", exited("init", 0, 1), runs)}, want: "a/main -1 false"},
	} {
		var got string
		if tail, previous, found := Speaker(test.pods, test.succeeded); found {
			got = fmt.Sprintf("%s/%s %d %t", tail.Pod, tail.Container, ptr.Deref(tail.ExitCode, -1), previous)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
