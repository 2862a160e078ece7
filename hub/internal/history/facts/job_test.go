package facts

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/memo"
	"github.com/regatta-fleet/regatta/internal/workload"
)

func at(second int) time.Time { return time.Unix(1_900_000_000+int64(second), 0) }

// A step is one write to a Workload. Step n of a story is made at second n.
type step func(wl *kueue.Workload, now time.Time)

func condition(kind string, status metav1.ConditionStatus, message string) step {
	return func(wl *kueue.Workload, now time.Time) {
		workload.SetCondition(wl, metav1.Condition{Type: kind, Status: status, Reason: "Test", Message: message}, now)
	}
}

func reserve(pods int32, nominees ...string) step {
	return func(wl *kueue.Workload, now time.Time) {
		wl.Status.Admission = &kueue.Admission{ClusterQueue: "fleet", PodSetAssignments: []kueue.PodSetAssignment{{Name: "main", Count: &pods}}}
		wl.Status.NominatedClusterNames = nominees
		condition(kueue.WorkloadQuotaReserved, metav1.ConditionTrue, "")(wl, now)
		condition(kueue.WorkloadEvicted, metav1.ConditionFalse, "")(wl, now)
	}
}

var admit = condition(kueue.WorkloadAdmitted, metav1.ConditionTrue, "")

func place(attempt int, worker string) step {
	return func(wl *kueue.Workload, now time.Time) {
		wl.Status.ClusterName, wl.Status.NominatedClusterNames = &worker, nil
		admit(wl, now)
		condition(regatta.WorkloadPlaced, metav1.ConditionTrue, memo.Write("Placed.", race.Record{Attempt: attempt, Cluster: worker}))(wl, now)
	}
}

func runGone(wl *kueue.Workload, now time.Time) {
	condition(regatta.WorkloadPlaced, metav1.ConditionFalse, workload.Condition(wl, regatta.WorkloadPlaced).Message)(wl, now)
}

func preempt(wl *kueue.Workload, now time.Time) { workload.Preempt(wl, "InClusterQueue", "", now) }
func release(wl *kueue.Workload, now time.Time) { workload.Release(wl, now) }
func remove(wl *kueue.Workload, now time.Time)  { wl.DeletionTimestamp = new(metav1.NewTime(now)) }

func finish(reason string) step {
	return func(wl *kueue.Workload, now time.Time) { workload.Finish(wl, reason, "", now) }
}

// watch plays a story to one who sees it from step from, and returns each fact as it was first reported.
func watch(steps []step, from int, gone bool) (state string, runs, entries []string) {
	wl := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(at(0))}}
	wl.Spec.PodSets = []kueue.PodSet{{Name: "main", Count: 4, Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}},
	}}}}}}
	known := map[string]bool{}
	isNew := func(id ...any) bool {
		defer func() { known[fmt.Sprint(id...)] = true }()
		return !known[fmt.Sprint(id...)]
	}
	second := func(t metav1.Time) int { return int(t.Sub(at(0)).Seconds()) }
	see := func(s Sighting) {
		change := Of(s)
		state = string(change.Job.State)
		for _, run := range change.Runs {
			if run.Ended.IsZero() && isNew("start", run.Number) {
				runs = append(runs, fmt.Sprintf("%d %s with %s", second(run.Started), run.Cluster, run.Requests.Cpu()))
			} else if !run.Ended.IsZero() && isNew("end", run.Number) {
				runs = append(runs, fmt.Sprintf("%d %s", second(run.Ended), run.Reason))
			}
		}
		for _, entry := range change.Entries {
			if isNew(entry.ID) {
				entries = append(entries, strings.TrimSpace(fmt.Sprintf("%d %s %s", second(entry.Time), entry.What, entry.Cluster)))
			}
		}
	}
	var before *kueue.Workload
	for n, write := range slices.Insert(steps, 0, func(*kueue.Workload, time.Time) {}) {
		wl = wl.DeepCopy()
		write(wl, at(n))
		if wl.ResourceVersion = fmt.Sprint(n); n >= from {
			see(Sighting{Workload: wl, Before: before, Now: at(n)})
			// A new leader sees the same version, later.
			see(Sighting{Workload: wl, Now: at(n + 100)})
			before = wl
		}
	}
	if gone {
		see(Sighting{Workload: wl, Before: before, Gone: true, Now: at(len(steps) + 1)})
	}
	return state, runs, entries
}

func TestStories(t *testing.T) {
	twice := []step{reserve(4, "east"), reserve(4, "east", "west"), place(1, "west"), preempt, runGone, release, reserve(2, "east"), place(2, "east"), finish("Succeeded")}
	for name, test := range map[string]struct {
		steps         []step
		from          int
		gone          bool
		state         string
		runs, entries []string
	}{
		"hedged, preempted and run again at half its size": {
			steps: twice, gone: true, state: "Succeeded",
			runs: []string{"3 west with 4", "5 Preempted", "8 east with 2", "9 Succeeded"},
			entries: []string{
				"0 Submitted", "1 Reserved", "1 Offered east", "2 Offered west", "3 Started west", "4 Evicted west", "6 Requeued",
				"7 Reserved", "7 Offered east", "8 Started east", "9 Succeeded east",
			},
		},
		"the same, first seen when it has ended": {
			steps: twice, from: len(twice), state: "Succeeded",
			runs: []string{"9 Succeeded"}, entries: []string{"0 Submitted", "7 Reserved", "8 Started east", "9 Succeeded east"},
		},
		"deleted while it waits": {gone: true, state: "Cancelled", entries: []string{"0 Submitted", "1 Cancelled"}},
		"deleted while it runs": {
			steps: []step{reserve(4), place(1, "east"), remove, runGone}, gone: true, state: "Cancelled",
			runs: []string{"2 east with 4", "4 Cancelled"}, entries: []string{"0 Submitted", "1 Reserved", "2 Started east", "3 Cancelled"},
		},
		"its result beats its deletion": {
			steps: []step{reserve(4), place(1, "east"), remove, finish("Failed")}, gone: true, state: "Failed",
			runs: []string{"2 east with 4", "4 Failed"}, entries: []string{"0 Submitted", "1 Reserved", "2 Started east", "3 Cancelled", "4 Failed east"},
		},
		"run on the hub itself, and preempted on request": {
			steps: []step{reserve(4), admit, func(wl *kueue.Workload, now time.Time) { workload.HeedPreempt(wl, true, "Heeded", now) }, release},
			state: "Queued", runs: []string{"2  with 4", "4 Preempted"},
			entries: []string{"0 Submitted", "1 Reserved", "2 Started", "3 Preempted", "3 Evicted", "4 Requeued"},
		},
		"refused by a worker, reprioritized and deactivated": {
			steps: []step{
				condition(regatta.WorkloadPlaced, metav1.ConditionFalse, memo.Write("", race.Record{RuledOut: map[string]string{"east": "no namespace"}})),
				func(wl *kueue.Workload, _ time.Time) { wl.Spec.Priority = new(int32(5)) },
				func(wl *kueue.Workload, _ time.Time) { wl.Spec.Active = new(false) },
			},
			state: "Deactivated", entries: []string{"0 Submitted", "1 RuledOut east", "2 Reprioritized", "3 Deactivated"},
		},
	} {
		state, runs, entries := watch(slices.Clone(test.steps), test.from, test.gone)
		if diff := cmp.Diff([]any{test.state, test.runs, test.entries}, []any{state, runs, entries}, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
