package e2e

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/views"
)

// awaitWhy waits for an explanation with that reason, in which each of the phrases stands.
func (v viewer) awaitWhy(job, reason string, phrases ...string) (why *views.Why) {
	v.t.Helper()
	harness.Eventually(v.t, job+" is explained as "+reason, func() (err error) {
		if why, err = v.Why(v.t.Context(), v.Namespace, v.Hub.AwaitWorkload(job).Name); err != nil {
			return err
		}
		told := fmt.Sprintf("%s | fix: %s | %v | %v | %v", why.Cause, why.Fix, why.Position, why.Workers, why.Events)
		for _, phrase := range phrases {
			if !strings.Contains(told, phrase) {
				return fmt.Errorf("%s: %s lacks %q", why.Reason, told, phrase)
			}
		}
		return harness.Equal(why.Reason, reason)
	})
	return why
}

func TestWhyOnTheHub(t *testing.T) {
	s := harness.Full(t)
	v := viewAs(t, s, "")
	s.Hub.Submit("typo", harness.InQueue("mian"))
	v.awaitWhy("typo", kueue.WorkloadMisconfigured, `LocalQueue "mian" does not exist`, "fix: Create it")

	harness.Update(s.Hub, s.Hub.Queue("stopped", 1), func(cq *kueue.ClusterQueue) { cq.Spec.StopPolicy = new(kueue.Hold) })
	harness.Await[kueue.ClusterQueue](s.Hub, s.Scoped("stopped"), harness.False(kueue.ClusterQueueActive))
	s.Hub.Submit("stopped", harness.InQueue("stopped"))
	v.awaitWhy("stopped", kueue.WorkloadSuspended, "is stopped", "stopPolicy")

	check := s.Hub.ManualCheck("approval")
	s.Hub.Queue(harness.MainQueue, 2, harness.Checks(check))
	s.Hub.Submit("checked")
	v.awaitWhy("checked", "WaitingForCheck", check+`" is Pending`, "describe admissioncheck")
	s.Hub.Submit("second", harness.CPUs(2))
	s.Hub.Submit("first", harness.CPUs(2), harness.Priority(s.Hub.PriorityClass("high", 1)))
	v.awaitWhy("second", kueue.WorkloadWaitingForQuota, "is 1 cpu short (2 needed, 1 free)", "&{2 2}", "fix: Wait")
	v.awaitWhy("first", kueue.WorkloadWaitingForQuota, "&{1 2}")
	s.Hub.SetActive("second", false)
	v.awaitWhy("second", "Deactivated", `"active":true`)

	harness.Eventually(t, "the backlog is counted", func() error {
		queues, err := v.Queues(t.Context())
		for i := 0; err == nil && i < len(queues.Items); i++ {
			if q := queues.Items[i]; q.Name == s.Scoped(harness.MainQueue) {
				return harness.Equal(fmt.Sprint(q.Queued, q.Placing, q.Running, q.Resources[0].Used.Value()), "1 1 0 1")
			}
		}
		return fmt.Errorf("the queue is not listed (%w)", err)
	})

	slice := redSlice(t, s)
	slice.Spec.ClusterQuota[0].NamespaceQuota[0].EnforceQuota = false
	s.Hub.Create(slice)
	s.Hub.Queue("roomy", 100)
	s.Hub.Submit("sliced", harness.InQueue("roomy"), harness.CPUs(6))
	v.awaitWhy("sliced", budget.WaitingForSliceQuota, "across the fleet is 1 requests.cpu short", "raise the slice's quota")
}

func TestWhyAmongWorkers(t *testing.T) {
	s := harness.Full(t)
	s.Workers = s.Workers[:2]
	s.Federate(100, 1)
	v := viewAs(t, s, "")
	for _, worker := range s.Workers {
		worker.Fill()
	}
	s.Hub.Submit("crowded")
	v.awaitWhy("crowded", "WaitingForWorker", "{worker-1 it is queued", "{worker-2 it is queued", "is 1 cpu short (1 needed, 0 free)")

	s.Hub.LocalQueue("hub-only", s.Scoped(harness.MainQueue))
	s.Hub.Submit("homeless", harness.InQueue("hub-only"))
	s.Hub.Submit("picky", harness.Annotation(regatta.ClusterSelectorAnnotation, "region=mars"))
	// The answer stays the same when the job has given its quota back.
	for _, stage := range []harness.Condition{harness.True(kueue.WorkloadQuotaReserved), harness.False(kueue.WorkloadQuotaReserved)} {
		s.Hub.AwaitWorkload("picky", stage)
		v.awaitWhy("picky", "NoWorkerCanTakeIt", "{worker-1 the MultiKueueCluster's labels do not match", "--show-labels")
		v.awaitWhy("homeless", "NoWorkerCanTakeIt", fmt.Sprintf("{worker-2 namespace %q is missing, or has no LocalQueue", s.Namespace), "doctor")
	}
}

func TestWhyAPlacedJobDoesNotRun(t *testing.T) {
	s := harness.Full(t)
	s.Workers = s.Workers[:1]
	s.Federate(10, 10)
	v, worker := viewAs(t, s, ""), s.Workers[0]
	s.Hub.Submit("fine")
	s.Hub.Submit("nodeless", func(job *batchv1.Job) { job.Spec.Template.Spec.NodeSelector = map[string]string{"planet": "mars"} })
	s.Hub.Submit("imageless", func(job *batchv1.Job) { job.Spec.Template.Spec.SchedulerName = "none" })
	v.awaitWhy("fine", "Running", `It runs on worker "worker-1", with 1 of 1 Pods running`)
	v.awaitWhy("nodeless", "PodsUnschedulable", "fits no node: 0/", "FailedScheduling", "fix: Change")

	// The sandbox pulls no images, so the test says what a kubelet would.
	v.awaitWhy("imageless", "Starting")
	harness.Eventually(t, "it has a Pod", func() error { return harness.Equal(len(worker.Pods("imageless")), 1) })
	harness.UpdateStatus(worker, &worker.Pods("imageless")[0], func(pod *corev1.Pod) {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: pod.Spec.Containers[0].Name, Image: "bussybox",
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "not found"}},
		}}
	})
	v.awaitWhy("imageless", "ImageNotPulled", `cannot pull image "bussybox": not found`, "pull Secret")

	refusePods(t, worker)
	s.Hub.Submit("refused")
	v.awaitWhy("refused", "PodsRefused", "exceeded quota: none", "FailedCreate", "fix: Change")
}

func refusePods(t *testing.T, worker *harness.Cluster) {
	limit := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "none"}, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("0")}}}
	worker.Create(limit)
	awaitObject(t, worker, limit, "the quota is in force", func() error { return harness.Equal(len(limit.Status.Hard), 1) })
}

func TestWhyWithALostWorker(t *testing.T) {
	s := harness.FullAlone(t, "multiKueue: {workerLostTimeout: 2s}\nregatta: {onWorkerLost: Wait}")
	s.Workers = s.Workers[:2]
	s.Federate(2, 2)
	s.Workers[1].Fill()
	v := viewAs(t, s, "")
	awaitFleet := func(want string) {
		harness.Eventually(t, "the fleet shows it", func() error {
			workers, err := v.Client.Workers(t.Context())
			if err != nil {
				return err
			}
			return harness.Equal(fmt.Sprintf("%s %d %t", workers.Items[0].Health, workers.Items[0].Jobs, len(workers.Items[0].Resources) > 0), want)
		})
	}
	s.Hub.Submit("stranded")
	worker := s.Running("stranded")
	awaitFleet("Healthy 1 true")
	worker.Cut()
	v.awaitWhy("stranded", "WorkerLost", "may still be running it", "declare-gone worker-1")
	v.awaitNoLog("stranded", views.LogOptions{}, apierrors.IsServiceUnavailable, "out of reach")
	awaitFleet("Lost 1 false")
	s.Hub.Submit("late")
	v.awaitWhy("late", "WaitingForWorker", "{worker-1 the hub has no connection}", "Mend the connection")
	worker.Heal()
	v.awaitWhy("stranded", "Running")
}
