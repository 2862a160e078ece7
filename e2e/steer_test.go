package e2e

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/steer"
	"github.com/regatta-fleet/regatta/internal/views"
)

// shownJob is a Job as the views show it while it runs.
func shownJob(c *harness.Cluster, name string) views.Job {
	return views.Job{
		ObjectMeta: c.Admitted(name).ObjectMeta,
		Object:     views.Object{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: c.Job(name).UID},
		State:      views.Running,
	}
}

func TestSteeringSparesANamesake(t *testing.T) {
	s := harness.New(t)
	c := s.Workers[0]
	c.Queue(harness.MainQueue, 1)
	class := c.PriorityClass("high", 100)
	c.Submit("train")
	old := shownJob(c, "train")
	if err := steer.Cancel(t.Context(), c.Client, old); err != nil {
		t.Fatal(err)
	}
	harness.AwaitGone[batchv1.Job](c, "train")
	harness.AwaitGone[kueue.Workload](c, old.Name)

	c.Submit("train")
	for action, err := range map[string]error{
		"cancel":       steer.Cancel(t.Context(), c.Client, old),
		"preempt":      steer.Preempt(t.Context(), c.Client, old),
		"reprioritize": steer.Reprioritize(t.Context(), c.Client, old, steer.Priority{Class: class}),
	} {
		if !apierrors.IsConflict(err) {
			t.Errorf("%s: got %v, want a conflict", action, err)
		}
	}
}

func TestSteeringReachesAPrebuiltWorkload(t *testing.T) {
	s := harness.New(t)
	c := s.Workers[0]
	c.Queue(harness.MainQueue, 1)
	class := c.PriorityClass("high", 100)
	wl := c.Ask("prebuilt", 2)
	job := c.Submit("train", harness.CPUs(2), harness.Label(kueue.PrebuiltWorkloadLabel, wl.Name))
	shown := views.Job{ObjectMeta: wl.ObjectMeta, Object: views.Object{APIVersion: "batch/v1", Kind: "Job", Name: job.Name, UID: job.UID}, State: views.Queued}
	if err := steer.Reprioritize(t.Context(), c.Client, shown, steer.Priority{Class: class}); err != nil {
		t.Fatal(err)
	}
	if err := harness.Equal(harness.Get[kueue.Workload](c, wl.Name).Spec.Priority, new(int32(100))); err != nil {
		t.Error(err)
	}
}
