package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

var (
	complete = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	finished = batchv1.JobStatus{Ready: new(int32(0)), Succeeded: 1, Conditions: complete}
	stopped  = batchv1.JobStatus{Ready: new(int32(1)), Active: 1}
)

func silent(ctx context.Context, _ *corev1.Pod, _ *corev1.PodLogOptions) (io.ReadCloser, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// end returns how long the deletion of a copy was held up, and whether its worker was asked.
func (r *rig) end(worker *fleet.Connection, uid types.UID, status batchv1.JobStatus, open openLog) (took time.Duration, asked bool) {
	remote, err := jobs.Batch.Read(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{UID: uid}, Status: status})
	r.expect("Reading the Job", err, nil)
	began, calls := time.Now(), make(chan struct{}, 1)
	r.listener.keep(r.t.Context(), ending{worker: worker, remote: remote, workload: uid, find: func(context.Context) ([]corev1.Pod, openLog, error) {
		calls <- struct{}{}
		return []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "pod"}, Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}},
		}}}}, open, nil
	}})
	return time.Since(began), len(calls) > 0
}

func TestATailHoldsUpADeletionOnlySoLong(t *testing.T) {
	long := func(context.Context, *corev1.Pod, *corev1.PodLogOptions) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(strings.Repeat("x", 3*store.MaxLogBytes))), nil
	}
	refused := func(context.Context, *corev1.Pod, *corev1.PodLogOptions) (io.ReadCloser, error) {
		return nil, errors.New("no")
	}
	for name, test := range map[string]struct {
		status batchv1.JobStatus
		open   openLog
		want   string
	}{
		"a long log":                    {finished, long, "0s, asked: true, kept: [16384], dropped: 0"},
		"a refused log":                 {finished, refused, "0s, asked: true, kept: [0], dropped: 1"},
		"a silent kubelet":              {finished, silent, "3s, asked: true, kept: [0], dropped: 1"},
		"the same, with quota to free":  {stopped, silent, "100ms, asked: true, kept: [0], dropped: 1"},
		"a job that never started":      {batchv1.JobStatus{Ready: new(int32(0))}, long, "0s, asked: false, kept: [], dropped: 0"},
		"one that was told it was done": {batchv1.JobStatus{Succeeded: 1, Conditions: complete}, long, "0s, asked: false, kept: [], dropped: 0"},
	} {
		inRig(t, func(r *rig) {
			r.db.down.Store(true)
			took, asked := r.end(nil, "a", test.status, test.open)
			r.pass(time.Minute)
			var kept []int
			changes, _ := r.recorder.backlog.oldest(1)
			for _, change := range changes {
				kept = append(kept, len(change.Tails[0].Log))
			}
			r.expect(name, fmt.Sprintf("%s, asked: %t, kept: %v, dropped: %d", took, asked, kept, r.recorder.unstoredLosses()), test.want)
			_, asked = r.end(nil, "a", test.status, test.open)
			r.expect(name+", asked again", asked, false)
		})
	}
}

func TestASilentWorkerCostsAnotherNothing(t *testing.T) {
	inRig(t, func(r *rig) {
		var deletions sync.WaitGroup
		sick := &fleet.Connection{}
		for n := range 3 * tailsAtOnce {
			deletions.Go(func() {
				took, _ := r.end(sick, types.UID(fmt.Sprint(n)), finished, silent)
				r.expect("The wait at the sick worker", took, tailDeadline)
			})
		}
		r.pass(time.Second)
		took, asked := r.end(&fleet.Connection{}, "other", finished, func(context.Context, *corev1.Pod, *corev1.PodLogOptions) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("fine")), nil
		})
		r.expect("At the other", []any{took, asked}, []any{time.Duration(0), true})
		deletions.Wait()
		r.pass(time.Second)
		r.expect("The workers remembered", len(r.listener.queuing), 0)
	})
}
