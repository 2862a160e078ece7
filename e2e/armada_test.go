package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// newArmadaQueue builds the Queue called Scoped(name), for the Cohort of [newArmadaCohort] and the check Scoped("fleet").
func newArmadaQueue(s *harness.Scene, name, factor string) *armadaapi.Queue {
	return &armadaapi.Queue{
		ObjectMeta: metav1.ObjectMeta{Name: s.Scoped(name), Annotations: map[string]string{
			armadaapi.CohortAnnotation: s.Scoped("armada"), armadaapi.AdmissionCheckAnnotation: s.Scoped("fleet"),
		}},
		Spec: armadaapi.QueueSpec{PriorityFactor: new(resource.MustParse(factor))},
	}
}

func newArmadaCohort(s *harness.Scene, cpus int) *kueue.Cohort {
	return &kueue.Cohort{
		ObjectMeta: metav1.ObjectMeta{Name: s.Scoped("armada")},
		Spec:       kueue.CohortSpec{ResourceGroups: s.Hub.NewClusterQueue("", cpus).Spec.ResourceGroups},
	}
}

func TestArmadaQueuesShareTheFleet(t *testing.T) {
	s := harness.Full(t)
	large, small := newArmadaQueue(s, "large", "1"), newArmadaQueue(s, "small", "3")
	s.MultiKueue("fleet", s.Workers...)
	s.Hub.Create(newArmadaCohort(s, 12), large, small)
	for _, worker := range s.Workers {
		cq := worker.Queue(large.Name, 4)
		worker.LocalQueue(small.Name, cq.Name)
	}
	runs := func(want map[string]int) func() error {
		return func() error {
			got := map[string]int{}
			for _, worker := range s.Workers {
				for _, job := range harness.List(worker, &batchv1.JobList{}).Items {
					if job.DeletionTimestamp == nil && job.Status.Active > 0 {
						got[job.Labels[kueue.QueueLabel]]++
					}
				}
			}
			return harness.Equal(got, want)
		}
	}
	saturate := func(q *armadaapi.Queue) {
		harness.Await[armadaapi.Queue](s.Hub, q.Name, harness.True(armadaapi.Active))
		for i := range 12 {
			s.Hub.Submit(fmt.Sprintf("%s-%d", q.Name, i), harness.InQueue(q.Name), harness.Unschedulable)
		}
	}

	saturate(large)
	harness.Eventually(t, "one busy Queue has the fleet", runs(map[string]int{large.Name: 12}))
	saturate(small)
	settled := runs(map[string]int{large.Name: 9, small.Name: 3})
	harness.Eventually(t, "the Queues have 75% and 25%", settled)
	harness.Consistently(t, "the Queues have 75% and 25%", settled)
}

func TestArmadaQueueFromCreationToDeletion(t *testing.T) {
	s := harness.Full(t)
	q, worker := newArmadaQueue(s, "team", "2"), s.Workers[0]
	inactive := func(name, reason string) {
		t.Helper()
		harness.Await[armadaapi.Queue](s.Hub, name, harness.False(armadaapi.Active, reason))
	}
	expectRefusal(t, s.Hub.TryCreate(newArmadaQueue(s, "greedy", "0.5")), "must be at least 1")

	s.Hub.Create(q)
	inactive(q.Name, armadaapi.ReasonCohortNotFound)
	s.Hub.Create(newArmadaCohort(s, 1))
	inactive(q.Name, armadaapi.ReasonNoAdmissionCheck)
	s.MultiKueue("fleet", worker)
	worker.Queue(q.Name, 1)
	harness.Await[armadaapi.Queue](s.Hub, q.Name, harness.True(armadaapi.Active))

	foreign := s.Hub.Queue("foreign", 1)
	usurper, namesake := newArmadaQueue(s, "foreign", "1"), newArmadaQueue(s, "team", "1")
	namesake.Namespace = corev1.NamespaceDefault
	s.Hub.Create(usurper, namesake)
	inactive(usurper.Name, armadaapi.ReasonNameTaken)
	harness.Eventually(t, "the namesake is turned away", func() error {
		return errors.Join(s.Hub.Client.Get(t.Context(), client.ObjectKeyFromObject(namesake), namesake),
			harness.Meets(namesake, harness.False(armadaapi.Active, armadaapi.ReasonNameTaken)))
	})
	s.Hub.Delete(usurper)
	s.Hub.Delete(namesake)

	s.Hub.Submit("job", harness.InQueue(q.Name))
	s.Running("job")
	preempt := map[string]string{regatta.PreemptAnnotation: "true"}
	for i, ask := range []func(){
		func() { harness.Update(s.Hub, s.Hub.Job("job"), func(job *batchv1.Job) { job.Annotations = preempt }) },
		func() {
			harness.Update(s.Hub, s.Hub.Workload("job"), func(wl *kueue.Workload) { wl.Annotations = preempt })
		},
	} {
		ask()
		harness.Eventually(t, "the job starts again", func() error { return harness.Equal(len(s.Started()), i+2) })
	}
	s.Running("job")

	s.Hub.Delete(q)
	harness.AwaitGone[kueue.LocalQueue](s.Hub, q.Name)
	completeOn(s, worker, "job")
	harness.AwaitGone[kueue.ClusterQueue](s.Hub, q.Name)
	wl := s.Hub.Workload("job")
	if err := errors.Join(
		harness.Equal(wl.Status.SchedulingStats.Evictions, []kueue.WorkloadSchedulingStatsEviction{{Reason: kueue.WorkloadEvictedByPreemption, Count: 2}}),
		harness.Equal(workload.AsksToPreempt(wl) || workload.AsksToPreempt(s.Hub.Job("job")), false),
		harness.Equal(slices.ContainsFunc(harness.Seen[batchv1.Job](worker), func(job *batchv1.Job) bool { return workload.AsksToPreempt(job) }), false),
		harness.Equal(s.Hub.ClusterQueue("foreign").Generation, foreign.Generation),
	); err != nil {
		t.Error(err)
	}
}
