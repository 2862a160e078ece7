package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// completeOn lets the job's Pods succeed, and waits until the hub has the result.
func completeOn(s *harness.Scene, worker *harness.Cluster, job string) *batchv1.Job {
	worker.End(job, 0)
	s.Hub.AwaitWorkload(job, harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded))
	return s.Hub.AwaitJob(job, batchv1.JobComplete)
}

// chargedCPUs returns an error unless the queue's status shows that many CPUs reserved.
func chargedCPUs(c *harness.Cluster, queue string, want int64) func() error {
	return func() error {
		var got int64
		for _, flavor := range c.ClusterQueue(queue).Status.FlavorsReservation {
			got += flavor.Resources[0].Total.Value()
		}
		return harness.Equal(got, want)
	}
}

func TestHubRunsAJobOnOneWorker(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	s.Hub.Submit("job", harness.Pods(2))
	worker := s.Running("job")

	wl := s.Hub.Admitted("job")
	if got := ptr.Deref(wl.Status.ClusterName, ""); got != worker.Name {
		t.Errorf("clusterName is %q, but the job runs on %s", got, worker.Name)
	}
	table, err := s.Hub.Kubectl("get", "workloads")
	header, row, _ := strings.Cut(table, "\n")
	if column := strings.Index(header, "CLUSTER"); err != nil || column < 0 || strings.Index(row, worker.Name) != column {
		t.Errorf("The Cluster column does not show %s: %v\n%s", worker.Name, err, table)
	}
	harness.Eventually(t, "the hub charges the job", chargedCPUs(s.Hub, harness.MainQueue, 2))

	if job := completeOn(s, worker, "job"); job.Status.Succeeded != 2 || job.Status.CompletionTime == nil {
		t.Errorf("The hub's Job ended with %+v", job.Status)
	}
	s.Clean()
	s.RanOn("job", worker)
	harness.Eventually(t, "the hub's quota is free", chargedCPUs(s.Hub, harness.MainQueue, 0))
}

func TestHubRunsAHundredJobsOnceEach(t *testing.T) {
	s := harness.New(t)
	s.Federate(30, 8)
	var names []string
	for i := range 100 {
		names = append(names, s.Hub.Submit(fmt.Sprintf("job-%03d", i), harness.Script("true")).Name)
	}
	// One at a time, since reading all of them again and again would slow what is being waited for.
	for _, name := range names {
		s.Hub.AwaitJob(name, batchv1.JobComplete)
	}
	s.Clean()

	if err := harness.Equal(slices.Sorted(slices.Values(s.Started())), names); err != nil {
		t.Errorf("The names that the Pods wrote down: %v", err)
	}
	used := map[string]int{}
	for _, name := range names {
		runs := s.Runs(name)
		if len(runs) != 1 {
			t.Fatalf("%s ran on %v", name, runs)
		}
		used[runs[0]]++
	}
	if len(used) != len(s.Workers) {
		t.Errorf("Not every worker was used: %v", used)
	}
}

func TestHubRemovesTheLosersOfARace(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	for _, worker := range s.Workers {
		worker.Fill()
	}
	s.Hub.Submit("job")
	for _, worker := range s.Workers {
		worker.Pending("job")
	}
	s.RanOn("job")

	winner := s.Workers[1]
	winner.Free()
	winner.Running("job", 1)
	s.Clean(s.Others(winner)...)
	for _, loser := range s.Others(winner) {
		loser.Free()
	}
	completeOn(s, winner, "job")
	s.Clean()
	for _, loser := range s.Others(winner) {
		if jobs := harness.Seen[batchv1.Job](loser); len(jobs) > 0 {
			t.Errorf("%s lost, and yet got the Job", loser.Name)
		}
	}
}

func TestHubPassesOverFullWorkers(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	for _, worker := range s.Workers {
		worker.Fill()
	}
	for _, roomy := range s.Workers {
		roomy.Free()
		name := "to-" + roomy.Name
		s.Hub.Submit(name, harness.Script("true"))
		s.Hub.AwaitJob(name, batchv1.JobComplete)
		s.RanOn(name, roomy)
		s.Clean()
		roomy.Fill()
	}
}

func TestHubTakesAFailureAsFinal(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	s.Hub.Submit("job")
	worker := s.Running("job")
	worker.End("job", 1)

	if job := s.Hub.AwaitJob("job", batchv1.JobFailed); job.Status.Failed != 1 {
		t.Errorf("The hub's Job ended with %+v", job.Status)
	}
	s.Hub.AwaitWorkload("job", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonFailed))
	s.Clean()
	harness.Consistently(t, "no new copy is made", workersEmpty(s))
	s.RanOn("job", worker)
}

func workersEmpty(s *harness.Scene) func() error {
	return func() (err error) {
		for _, worker := range s.Workers {
			err = errors.Join(err, worker.Empty())
		}
		return err
	}
}

func TestHubHoldsQuotaUntilAStoppedRunIsGone(t *testing.T) {
	setStopPolicy := func(policy kueue.StopPolicy) func(*harness.Scene) {
		return func(s *harness.Scene) {
			harness.Update(s.Hub, s.Hub.ClusterQueue(harness.MainQueue), func(cq *kueue.ClusterQueue) { cq.Spec.StopPolicy = &policy })
		}
	}
	for name, way := range map[string]struct{ stop, resume func(*harness.Scene) }{
		"deletion": {
			stop: func(s *harness.Scene) { s.Hub.Delete(s.Hub.Job("job")) },
			resume: func(s *harness.Scene) {
				s.Clean(s.Hub)
				s.Hub.Submit("job")
			},
		},
		"deactivation": {
			stop: func(s *harness.Scene) { s.Hub.SetActive("job", false) },
			resume: func(s *harness.Scene) {
				s.Hub.AwaitStopped("job")
				s.Hub.SetActive("job", true)
			},
		},
		"eviction": {stop: setStopPolicy(kueue.HoldAndDrain), resume: setStopPolicy(kueue.None)},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Federate(100, 4)
			s.Hub.Submit("job", harness.Pods(2), harness.SlowToStop)
			first := s.Running("job")
			harness.Eventually(t, "the hub charges the job", chargedCPUs(s.Hub, harness.MainQueue, 2))

			way.stop(s)
			awaitTerminating(t, first, "job")
			harness.Consistently(t, "the hub charges Pods that are still stopping", chargedCPUs(s.Hub, harness.MainQueue, 2))
			first.End("job", 143)
			s.Clean()
			harness.Eventually(t, "the hub's quota is free", chargedCPUs(s.Hub, harness.MainQueue, 0))
			s.RanOn("job", first)

			way.resume(s)
			second := s.Running("job")
			if job := completeOn(s, second, "job"); job.Status.Failed != 0 {
				t.Errorf("The stopped Pods count as %d failures", job.Status.Failed)
			}
			s.Clean()
			s.RanOn("job", first, second)
		})
	}
}

// awaitTerminating waits until the job has Pods there, and all of them are being deleted.
func awaitTerminating(t *testing.T, worker *harness.Cluster, job string) {
	t.Helper()
	harness.Eventually(t, "the Pods of "+job+" are told to stop", func() error {
		pods := worker.Pods(job)
		if len(pods) == 0 || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil }) {
			return fmt.Errorf("of %d Pods, not all are being deleted", len(pods))
		}
		return nil
	})
}

func TestHubTellsLongNamesApart(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	names := []string{strings.Repeat("n", 62) + "a", strings.Repeat("n", 62) + "b"}
	for _, name := range names {
		s.Hub.Submit(name)
	}
	workers := []*harness.Cluster{s.Running(names[0]), s.Running(names[1])}
	for i, name := range names {
		completeOn(s, workers[i], name)
		s.RanOn(name, workers[i])
	}
	s.Clean()
}

func TestHubAndJobsOlderThanTheirQueue(t *testing.T) {
	s := harness.New(t)
	worker := s.Workers[0]
	worker.Queue(harness.MainQueue, 4)
	s.Hub.Submit("marked", func(job *batchv1.Job) { job.Spec.ManagedBy = new(kueue.MultiKueueControllerName) })
	s.Hub.Submit("plain")
	s.Hub.Pending("marked")
	s.Hub.Pending("plain")

	s.Hub.Queue(harness.MainQueue, 4, harness.Checks(s.MultiKueue("fleet", worker)))
	completeOn(s, worker, "marked")
	// managedBy cannot be set afterwards, and without it the hub would run the Pods too.
	harness.Eventually(t, "the other Job's Workload says why it cannot be sent", func() error {
		if status := fmt.Sprint(s.Hub.Workload("plain").Status); !strings.Contains(status, "managedBy") {
			return errors.New(status)
		}
		return nil
	})
	s.Clean()
	s.RanOn("marked", worker)
	s.RanOn("plain")
}

func TestHubOffersAJobWithRoomToOneWorker(t *testing.T) {
	s := harness.New(t)
	s.Federate(100, 4)
	s.Hub.Submit("job")
	s.Running("job")
	// A busy machine may make the first worker dawdle, so only the first nomination is certain.
	if got := firstNominees(t, s); len(got) != 1 {
		t.Errorf("The first nominees are %v, want one", got)
	}
}

func firstNominees(t *testing.T, s *harness.Scene) (nominees []string) {
	t.Helper()
	harness.Eventually(t, "a nomination is on record", func() error {
		for _, wl := range harness.Seen[kueue.Workload](s.Hub) {
			if nominees = wl.Status.NominatedClusterNames; len(nominees) > 0 {
				return nil
			}
		}
		return errors.New("there is none")
	})
	return slices.Sorted(slices.Values(nominees))
}

// allAtOnce also sweeps often, so that its tests can share a fleet.
const allAtOnce = "multiKueue: {gcInterval: 1s, dispatcherName: " + config.AllAtOnceDispatcher + "}"

func TestHubOffersAJobToAllAtOnce(t *testing.T) {
	s := harness.Configured(t, allAtOnce)
	s.Federate(100, 4)
	s.Hub.Submit("job")
	winner := s.Running("job")
	if err := harness.Equal(firstNominees(t, s), []string{"worker-1", "worker-2"}); err != nil {
		t.Errorf("The first nominees: %v", err)
	}
	s.Clean(s.Others(winner)...)
	completeOn(s, winner, "job")
	s.RanOn("job", winner)
}

func TestHubSweepsOnlyItsOwnOrphans(t *testing.T) {
	s := harness.Configured(t, allAtOnce)
	s.Federate(100, 4)
	s.Hub.Submit("job")
	worker := s.Running("job")
	wl, job := worker.Workload("job"), worker.Job("job")
	completeOn(s, worker, "job")
	s.Clean()
	s.Hub.Delete(s.Hub.Job("job"))
	s.Clean(s.Hub)

	// These bear the marks of real copies, like creates that landed late.
	marked := func(obj, like client.Object) client.Object {
		obj.SetLabels(maps.Clone(like.GetLabels()))
		obj.SetAnnotations(maps.Clone(like.GetAnnotations()))
		return obj
	}
	otherHubs := marked(s.NewWorkload("of-another-hub", 1), wl)
	otherHubs.GetAnnotations()[regatta.HubAnnotation] = "another"
	otherOrigins := marked(s.NewWorkload("of-another-origin", 1), wl)
	otherOrigins.GetLabels()[kueue.MultiKueueOriginLabel] = "another"
	others := []client.Object{otherHubs, otherOrigins, s.NewWorkload("local", 1)}
	worker.Create(others...)
	worker.Create(marked(s.NewWorkload(wl.Name, 1), wl), marked(s.NewJob("stray"), job))

	harness.AwaitGone[kueue.Workload](worker, wl.Name)
	harness.AwaitGone[batchv1.Job](worker, "stray")
	harness.Throughout(t, 2*time.Second, "what is not the hub's stays", func() (err error) {
		for _, other := range others {
			if now := harness.Get[kueue.Workload](worker, other.GetName()); now == nil || now.DeletionTimestamp != nil {
				err = errors.Join(err, fmt.Errorf("%s was deleted", other.GetName()))
			}
		}
		return err
	})
}
