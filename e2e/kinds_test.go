//go:build extended

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

func TestExtendedKinds(t *testing.T) {
	t.Parallel()
	for _, kind := range jobKinds {
		t.Run(kind.name, func(t *testing.T) {
			s := harness.Kinds(t)
			s.Federate(100, 4)
			kind.provide(t, s, s.Clusters()...)

			runsOnce(t, s, kind)
			if !kind.endless {
				failing := kind.newJob(t, s, "failing").submit(s.Hub).placed().run()
				failing.end(kueue.WorkloadFinishedReasonFailed)
				failing.remove()
			}
			survivesEviction(t, s, kind)

			for _, pod := range harness.Seen[corev1.Pod](s.Hub) {
				if pod.Spec.NodeName != "" {
					t.Fatalf("Pod %s ran on the hub.", pod.Name)
				}
			}
		})
	}
}

// runsOnce takes a job that has an owner and a time to live to its end.
func runsOnce(t *testing.T, s *harness.Scene, kind jobKind) {
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "owner"}}
	s.Hub.Create(owner)
	job := kind.newJob(t, s, "once").ownedBy(owner).submit(s.Hub).placed()
	first := job.remote.GetUID()
	if owners := job.remote.GetOwnerReferences(); len(owners) > 0 {
		t.Errorf("The copy has the owners %v.", owners)
	}
	// Ray's CRD fills in a zero.
	if ttl := job.setting(job.remote, "ttlSecondsAfterFinished"); ttl != nil && (kind.name != "RayJob" || ttl != int64(0)) {
		t.Errorf("The copy has a time to live of %v.", ttl)
	}
	if got := job.setting(job.remote, "managedBy"); got == kueue.MultiKueueControllerName {
		t.Errorf("The copy is managed by %v.", got)
	}
	if got := job.setting(job.objects[0], "managedBy"); kind.policy != "" && !kind.held && got != kueue.MultiKueueControllerName {
		t.Errorf("The hub's job is managed by %v.", got)
	}

	if job.run().started(); job.remote.GetUID() != first {
		t.Error("The copy was made again.")
	}
	if kind.played == nil {
		harness.Eventually(t, "each Pod has started", func() error { return harness.Equal(len(s.Started()), kind.pods) })
		harness.Eventually(t, "the hub's views find each Pod", func() error {
			why, err := viewAs(t, s, "").Why(t.Context(), s.Namespace, job.workloadOn(s.Hub).Name)
			if err != nil {
				return err
			}
			return harness.Equal(len(why.Pods), len(job.podsAre(corev1.PodRunning)))
		})
	}
	if !kind.endless {
		job.end(kueue.WorkloadFinishedReasonSucceeded)
	}
	job.remove()
	if got := len(s.Started()); kind.played == nil && got != kind.pods {
		t.Errorf("%d processes ran for %d Pods.", got, kind.pods)
	}
}

// survivesEviction evicts a job that is starting and one that runs, and deletes the latter in its second run.
func survivesEviction(t *testing.T, s *harness.Scene, kind jobKind) {
	setStopPolicy := func(policy kueue.StopPolicy) {
		harness.Update(s.Hub, s.Hub.ClusterQueue(harness.MainQueue), func(cq *kueue.ClusterQueue) { cq.Spec.StopPolicy = &policy })
	}
	evict := func(job *kindJob) {
		setStopPolicy(kueue.HoldAndDrain)
		job.workloadOn(s.Hub, harness.False(kueue.WorkloadQuotaReserved))
		job.released()
	}

	starting := kind.newJob(t, s, "starting", harness.Unschedulable).submit(s.Hub).placed().begin()
	evict(starting)
	starting.remove()
	setStopPolicy(kueue.None)

	running := kind.newJob(t, s, "running").submit(s.Hub).placed().run()
	evict(running)
	setStopPolicy(kueue.None)
	running.placed().run().remove()
}

func TestExtendedKindsOlderThanTheirQueueAreToldWhyTheyStay(t *testing.T) {
	s := harness.Kinds(t)
	job := jobSetKind.newJob(t, s, "early").submit(s.Hub)
	job.workloadOn(s.Hub)
	s.Federate(100, 4)
	job.explains("spec.managedBy")
	if pods := harness.Seen[corev1.Pod](s.Hub); len(pods) > 0 {
		t.Errorf("The hub has had Pod %s.", pods[0].Name)
	}
	s.Clean()
	s.Hub.Delete(job.objects[0])
}

func TestExtendedKindsPassOverAWorkerThatLacksTheirCRD(t *testing.T) {
	s := harness.Kinds(t)
	s.Federate(100, 4)
	able, lacking := s.Workers[0], s.Workers[1]
	able.Fill()

	s.Hub.Create(mpiJobKind.newJob(t, s, "mpi").objects[0])
	s.Hub.AwaitWorkload("mpi")
	s.Hub.Create(jobSetKind.newJob(t, s, "jobset").objects[0])
	if got := *s.Hub.Admitted("jobset").Status.ClusterName; got != lacking.Name {
		t.Errorf("The JobSet went to %s.", got)
	}

	able.Free()
	mpi := s.Hub.Admitted("mpi")
	if got := *mpi.Status.ClusterName; got != able.Name {
		t.Errorf("The MPIJob went to %s.", got)
	}
	if slices.ContainsFunc(harness.Seen[kueue.Workload](lacking), func(wl *kueue.Workload) bool { return wl.Name == mpi.Name }) {
		t.Errorf("%s was offered the MPIJob.", lacking.Name)
	}
	s.Hub.Delete(mpiJobKind.newJob(t, s, "mpi").objects[0])
	s.Hub.Delete(jobSetKind.newJob(t, s, "jobset").objects[0])
}

func TestExtendedKindsAreToldWhatRefusesTheirChildrensPods(t *testing.T) {
	s := harness.Kinds(t)
	s.Workers = s.Workers[:1]
	s.Federate(100, 4)
	refusePods(t, s.Workers[0])
	s.Hub.Create(jobSetKind.newJob(t, s, "jobset").objects[0])
	viewAs(t, s, "").awaitWhy("jobset", "PodsRefused", "exceeded quota: none")
}

func TestExtendedKindsLeaveARayJobItsCluster(t *testing.T) {
	s := harness.Kinds(t)
	s.Federate(100, 4)
	rayJobKind.provide(t, s, s.Clusters()...)
	job := rayJobKind.newJob(t, s, "ray").submit(s.Hub).placed()

	// KubeRay gives the cluster all the labels and annotations of its job.
	child := parseObjects(t, "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: ray-abcde}}")[0]
	child.Object["spec"], _, _ = unstructured.NestedFieldCopy(job.remote.Object, "spec", "rayClusterSpec")
	child.SetLabels(job.remote.GetLabels())
	child.SetAnnotations(job.remote.GetAnnotations())
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(job.remote, job.remote.GroupVersionKind())})
	job.worker.Create(child)
	created := child.GetResourceVersion()
	if job.setting(child, "suspend") == true {
		t.Error("The cluster was suspended.")
	}

	job.run()
	harness.Consistently(t, "the cluster is left alone", func() error {
		if err := job.worker.Client.Get(t.Context(), client.ObjectKeyFromObject(child), child); err != nil {
			return err
		}
		return harness.Equal(child.GetResourceVersion(), created)
	})
	job.workloadOn(job.worker)
	job.end(kueue.WorkloadFinishedReasonSucceeded)
}

func TestExtendedKindsKeepATrainJobRunningWhenItsRuntimeChanges(t *testing.T) {
	s := harness.Kinds(t)
	s.Federate(100, 4)
	job := trainJobKind.newJob(t, s, "train")
	trainJobKind.provide(t, s, s.Workers...)
	// The job waits for a runtime that comes later.
	job.submit(s.Hub)
	harness.Eventually(t, "the job says what it lacks", func() error {
		return harness.Equal(slices.ContainsFunc(s.Hub.Events("train"), func(e corev1.Event) bool { return strings.Contains(e.Message, `"plain" does not exist`) }), true)
	})
	trainJobKind.provide(t, s, s.Hub)
	before := job.placed().run().remote.GetUID()

	edit := `[{"op": "add", "path": "/spec/template/spec/replicatedJobs/0/template/spec/template/spec/containers/0/image", "value": "newer"}]`
	for _, c := range s.Clusters() {
		runtime := trainJobKind.fill(t, s, trainJobKind.needs, "needed")[0]
		runtime.SetNamespace(s.Namespace)
		if err := c.Client.Patch(t.Context(), runtime, client.RawPatch(types.JSONPatchType, []byte(edit))); err != nil {
			t.Fatal(err)
		}
	}
	// A new status has both controllers look at the job again.
	if job.begin().run().started(); job.remote.GetUID() != before {
		t.Error("The job was started again.")
	}
	job.end(kueue.WorkloadFinishedReasonSucceeded)
}

// TestExtendedKindsOnOneCluster covers the stop that a hub never asks for, since it deletes its copies.
func TestExtendedKindsOnOneCluster(t *testing.T) {
	t.Parallel()
	for _, kind := range jobKinds {
		if kind.policy == "" {
			continue
		}
		t.Run(kind.name, func(t *testing.T) {
			s := harness.Kinds(t)
			c := s.Workers[0]
			c.Queue(harness.MainQueue, 4)
			kind.provide(t, s, c)
			job := kind.newJob(t, s, "local").submit(c)
			job.worker = c
			run := func() {
				if job.started(); kind.played != nil {
					job.play(kind.played.running)
				} else {
					job.podsAre(corev1.PodRunning)
				}
			}
			marked := func(want bool) func() error {
				return func() error {
					text, _ := (&unstructured.Unstructured{Object: job.on(c)[0].Object["spec"].(map[string]any)}).MarshalJSON()
					return harness.Equal(strings.Contains(string(text), kueue.PodSetLabel), want)
				}
			}

			run()
			harness.Eventually(t, "the start reaches the Pods", marked(true))
			wl := job.workloadOn(c)
			c.SetActive(wl.Name, false)
			if kind.played != nil {
				harness.Eventually(t, "the job is suspended", func() error { return harness.Equal(job.setting(&job.on(c)[0], "suspend"), any(true)) })
				job.workloadOn(c, harness.True(kueue.WorkloadQuotaReserved))
				job.play(kind.played.suspended)
			}
			job.workloadOn(c, harness.False(kueue.WorkloadQuotaReserved))
			harness.Eventually(t, "the start is undone", marked(false))

			c.SetActive(wl.Name, true)
			run()
			if again := job.workloadOn(c, harness.True(kueue.WorkloadAdmitted)); again.UID != wl.UID {
				t.Error("The job was given another Workload.")
			}
			c.Delete(job.objects[0])
		})
	}
}
