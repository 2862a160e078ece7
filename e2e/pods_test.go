package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

const withPods = "integrations: {frameworks: [batch/job, pod, deployment]}"

// queuedPod returns a Pod of one CPU that runs until the test ends it.
func queuedPod(s *harness.Scene, name string, opts ...harness.JobOption) *corev1.Pod {
	job := s.NewJob(name, opts...)
	return &corev1.Pod{ObjectMeta: job.ObjectMeta, Spec: job.Spec.Template.Spec}
}

// groupPod is queuedPod in the group called "group".
func groupPod(s *harness.Scene, name string, total int, opts ...harness.JobOption) *corev1.Pod {
	return queuedPod(s, name, append(opts,
		harness.Label(kueue.PodGroupNameLabel, "group"), harness.Annotation(kueue.PodGroupTotalCountAnnotation, strconv.Itoa(total)))...)
}

func podInPhase(t *testing.T, c *harness.Cluster, name string, phase corev1.PodPhase) corev1.Pod {
	t.Helper()
	var pod *corev1.Pod
	harness.Eventually(t, fmt.Sprintf("Pod %s on %s is %s", name, c.Name, phase), func() error {
		if pod = harness.Get[corev1.Pod](c, name); pod == nil || pod.DeletionTimestamp != nil {
			return errors.New("there is no such Pod")
		}
		return harness.Equal(pod.Status.Phase, phase)
	})
	return *pod
}

func endPod(t *testing.T, c *harness.Cluster, name string, exitCode int) {
	t.Helper()
	c.EndPod(podInPhase(t, c, name, corev1.PodRunning), exitCode)
}

// workerOf waits until the Workload is placed.
func workerOf(s *harness.Scene, name string) *harness.Cluster {
	cluster := *s.Hub.Admitted(name).Status.ClusterName
	return s.Workers[slices.IndexFunc(s.Workers, func(c *harness.Cluster) bool { return c.Name == cluster })]
}

func expectStarts(t *testing.T, s *harness.Scene, want ...string) {
	t.Helper()
	harness.Eventually(t, "these have started", func() error { return harness.Equal(slices.Sorted(slices.Values(s.Started())), want) })
}

func TestPodWaitsForQuotaAndIsDeletedWhenPreempted(t *testing.T) {
	s, c := harness.Single(t, withPods)
	c.Queue(harness.MainQueue, 1, harness.Preempts(kueue.ClusterQueuePreemption{WithinClusterQueue: kueue.PreemptionPolicyLowerPriority}))
	c.Create(queuedPod(s, "first"))
	podInPhase(t, c, "first", corev1.PodRunning)
	c.Create(queuedPod(s, "second"))
	c.Pending("second")

	c.Create(queuedPod(s, "urgent", harness.Priority(c.PriorityClass("high", 10))))
	harness.AwaitGone[corev1.Pod](c, "first")
	endPod(t, c, "urgent", 0)
	c.AwaitWorkload("urgent", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded))
	endPod(t, c, "second", 1)
	c.AwaitWorkload("second", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonFailed))

	c.Submit("parent", func(job *batchv1.Job) { job.Spec.Template.Labels = inMainQueue() })
	if pod := c.Running("parent", 1)[0]; pod.Labels[kueue.ManagedLabel] != "" {
		t.Error("The Pod of a queued Job was queued again.")
	}
}

func TestPodGroupStartsWholeAndTakesReplacements(t *testing.T) {
	s, c := harness.Single(t, withPods)
	c.Queue(harness.MainQueue, 4)
	expectRefusal(t, c.TryCreate(groupPod(s, "uncounted", 0)), "how many Pods the group has")
	c.Create(groupPod(s, "a", 3), groupPod(s, "b", 3))
	awaitJobEvent(t, c, "a", "Waiting", "queues once it has all its 3 Pods")
	c.Create(groupPod(s, "leader", 3, harness.CPUs(2)))
	if podSets := c.Admitted("group").Spec.PodSets; len(podSets) != 2 {
		t.Errorf("The group has pod sets %v, want one for each of its two shapes", podSets)
	}

	endPod(t, c, "leader", 0)
	c.Delete(new(podInPhase(t, c, "leader", corev1.PodSucceeded)))
	c.Ask("other", 2)
	c.Admitted("other")

	c.Create(groupPod(s, "spare", 3))
	awaitJobEvent(t, c, "a", "Waiting", `Pod "spare" stays gated`)
	expectStarts(t, s, "a", "b", "leader")
	endPod(t, c, "a", 1)
	endPod(t, c, "spare", 0)
	endPod(t, c, "b", 0)
	c.AwaitWorkload("group", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded))
	harness.AwaitGone[corev1.Pod](c, "leader")
}

func TestEvictedPodGroupQueuesAgainOnceItIsReplaced(t *testing.T) {
	s, c := harness.Single(t, withPods)
	c.Queue(harness.MainQueue, 2)
	// Like many servers, it exits with 0 when it is told to end.
	c.Create(groupPod(s, "done", 2), groupPod(s, "polite", 2, harness.Script("trap 'exit 0' TERM; sleep 600 & wait")))
	endPod(t, c, "done", 0)
	podInPhase(t, c, "done", corev1.PodSucceeded)
	podInPhase(t, c, "polite", corev1.PodRunning)

	c.SetActive("group", false)
	harness.AwaitGone[corev1.Pod](c, "polite")
	c.Pending("group")
	last := groupPod(s, "last", 2, harness.Annotation(kueue.RetriableInGroupAnnotation, "false"))
	c.Create(last)
	ungated := last.DeepCopy()
	ungated.Spec.SchedulingGates = nil
	expectRefusal(t, c.Client.Patch(t.Context(), ungated, client.MergeFrom(last)), "once the Pod is admitted")
	c.SetActive("group", true)
	endPod(t, c, "last", 1)
	c.AwaitWorkload("group", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonFailed))
}

func TestDeploymentServesWithThePodsThatFit(t *testing.T) {
	s, c := harness.Single(t, withPods)
	c.Queue(harness.MainQueue, 2)
	c.Queue("large", 3)
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "serve"}}, Spec: plainPod(s, "", nil).Spec}
	template.Spec.RestartPolicy = corev1.RestartPolicyAlways
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "serve", Labels: inMainQueue()},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(3)), Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template,
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		},
	}
	c.Create(deployment)
	defer c.Delete(deployment)
	serves := func(want int32) func() error {
		return func() error {
			return harness.Equal(harness.Get[appsv1.Deployment](c, "serve").Status.ReadyReplicas, want)
		}
	}
	harness.Eventually(t, "two Pods serve", serves(2))
	harness.Consistently(t, "the third waits", serves(2))
	harness.Update(c, deployment, func(d *appsv1.Deployment) { d.Labels[kueue.QueueLabel] = "large" })
	harness.Eventually(t, "all serve from the other queue", serves(3))
}

func TestPodGroupThroughTheHubRunsNoPodTwiceThatHasSucceeded(t *testing.T) {
	s := harness.Configured(t, withPods)
	s.Federate(10, 3)
	s.Hub.Create(groupPod(s, "done", 3), groupPod(s, "flaky", 3), groupPod(s, "long", 3))
	first := workerOf(s, "group")
	if shown := podInPhase(t, s.Hub, "long", corev1.PodRunning); shown.Status.PodIP != "" || len(shown.Spec.SchedulingGates) == 0 {
		t.Errorf("The hub's Pod has address %q and gates %v, want none and one", shown.Status.PodIP, shown.Spec.SchedulingGates)
	}
	endPod(t, first, "done", 0)
	endPod(t, first, "flaky", 1)
	podInPhase(t, s.Hub, "done", corev1.PodSucceeded)
	s.Hub.Delete(new(podInPhase(t, s.Hub, "flaky", corev1.PodFailed)))
	harness.AwaitGone[corev1.Pod](first, "flaky")
	s.Hub.Create(groupPod(s, "retry", 3))
	podInPhase(t, s.Hub, "retry", corev1.PodRunning)
	expectStarts(t, s, "done", "flaky", "long", "retry")

	first.Delete(new(podInPhase(t, first, "long", corev1.PodRunning)))
	second := s.Others(first)[0]
	endPod(t, second, "long", 0)
	endPod(t, second, "retry", 0)
	s.Hub.AwaitWorkload("group", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded))
	expectStarts(t, s, "done", "flaky", "long", "long", "retry", "retry")
	s.Clean()
}

func TestPodPreemptedOnItsWorkerRunsElsewhere(t *testing.T) {
	s := harness.Configured(t, withPods)
	s.Federate(10, 1)
	s.Hub.Create(queuedPod(s, "polite", harness.Script("trap 'exit 0' TERM; sleep 600 & wait")))
	first := workerOf(s, "polite")
	podInPhase(t, s.Hub, "polite", corev1.PodRunning)
	harness.Update(first, first.ClusterQueue(harness.MainQueue), harness.Preempts(kueue.ClusterQueuePreemption{WithinClusterQueue: kueue.PreemptionPolicyLowerPriority}))
	first.Fill()

	awaitJobEvent(t, s.Hub, "polite", "EvictedOnWorker", "Preempted")
	podInPhase(t, s.Others(first)[0], "polite", corev1.PodRunning)
	s.Hub.Delete(new(podInPhase(t, s.Hub, "polite", corev1.PodRunning)))
	s.Clean()
	harness.Eventually(t, "the hub holds nothing", s.Hub.Empty)
}

func TestUnschedulableCopyDoesNotLookSoOnTheHub(t *testing.T) {
	s := harness.Configured(t, withPods)
	s.Federate(10, 1)
	pod := queuedPod(s, "picky")
	pod.Spec.NodeSelector = map[string]string{"example.com/no-such": "label"}
	s.Hub.Create(pod)
	harness.Await[corev1.Pod](s.Hub, "picky", harness.False(string(corev1.PodScheduled), corev1.PodReasonSchedulingGated),
		includes(string(corev1.PodScheduled), "On its worker: 0/1 nodes are available"))
}

func TestPodPassesOverAWorkerThatHasANamesake(t *testing.T) {
	s := harness.Configured(t, withPods)
	s.Federate(10, 2)
	taken, free := s.Workers[0], s.Workers[1]
	free.Fill()
	theirs := plainPod(s, "a", nil)
	taken.Create(theirs)
	s.Hub.Create(groupPod(s, "a", 1))

	awaitJobEvent(t, s.Hub, "a", "RefusedByWorker", `another Pod there is already called "a"`)
	free.Free()
	endPod(t, free, "a", 0)
	podInPhase(t, s.Hub, "a", corev1.PodSucceeded)
	if err := taken.Client.Get(t.Context(), client.ObjectKeyFromObject(theirs), theirs); err != nil || theirs.DeletionTimestamp != nil {
		t.Errorf("The worker's own Pod was removed: %v", err)
	}
}
