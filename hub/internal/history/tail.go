package history

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/hub/internal/runs"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

const (
	// tailDeadline bounds the reading of one run's tail, its turn included.
	tailDeadline = 3 * time.Second
	// headStart is all that the deletion of an unfinished run waits, since another job may need its quota.
	headStart = 100 * time.Millisecond

	// tailsAtOnce is for each worker, so that a slow one costs the others nothing.
	tailsAtOnce = 16
	// A kubelet that limits a log cuts its end, so more is read than is kept.
	mostLogBytesRead = 1 << 20
)

// KeepTail takes the exit code and the last lines of a run whose copy is about to be deleted.
func (h *History) KeepTail(ctx context.Context, worker *fleet.Connection, hub race.Hub, remote jobs.Job, workload types.UID) {
	if h == nil || workload == "" || worker.PodsHidden() {
		return
	}
	// The Workload itself may be gone by now.
	served := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{
		Namespace: remote.Object().GetNamespace(), Name: race.WorkloadNameOf(remote.Object()), UID: workload,
	}}
	h.listener.keep(ctx, ending{worker: worker, remote: remote, workload: workload, find: func(ctx context.Context) ([]corev1.Pod, openLog, error) {
		run, err := runs.Find(ctx, worker, hub, served)
		if run == nil {
			return nil, nil, err
		}
		return run.Pods, run.Log, nil
	}})
}

// ending is a run whose copy is about to be deleted.
type ending struct {
	worker   *fleet.Connection
	remote   jobs.Job
	workload types.UID
	// find asks the worker for its Pods.
	find func(context.Context) ([]corev1.Pod, openLog, error)
}

type openLog func(context.Context, *corev1.Pod, *corev1.PodLogOptions) (io.ReadCloser, error)

// listener reads the tails of runs.
type listener struct {
	recorder *recorder
	lines    int64
	// heard keeps a deletion that is retried from asking again.
	heard *lru.Cache

	mu      sync.Mutex
	queuing map[*fleet.Connection]*turns
}

type turns struct {
	taken chan struct{}
	users int
}

type hearing struct {
	remote types.UID
	final  bool
}

func newListener(r *recorder, lines int32) *listener {
	return &listener{recorder: r, lines: int64(lines), heard: lru.New(4096), queuing: map[*fleet.Connection]*turns{}}
}

func (l *listener) keep(ctx context.Context, run ending) {
	remote := run.remote
	key := hearing{remote.Object().GetUID(), remote.Outcome().Final}
	if _, heard := l.heard.Get(key); heard || !facts.MayHavePods(remote) {
		return
	}
	l.heard.Add(key, nil)

	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(ctx, tailDeadline)
		defer cancel()
		tail, err := l.read(ctx, run)
		if err != nil {
			l.recorder.log.V(1).Info("The history lacks the log of a run", "job", jobs.RefTo(remote).String(), "cause", err.Error())
			l.recorder.drop(metrics.HistoryNoLog)
		}
		if tail.Pod != "" {
			tail.Namespace, tail.Run, tail.At = remote.Object().GetNamespace(), int64(jobs.Attempt(remote.Object())), time.Now()
			l.recorder.add(store.Change{UID: run.workload, Tails: []store.Tail{tail}}, false)
		}
	}()
	patience := headStart
	if key.final {
		// It holds no quota any more.
		patience = tailDeadline
	}
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// read returns as much as it got, even with an error.
func (l *listener) read(ctx context.Context, run ending) (store.Tail, error) {
	leave, err := l.enter(ctx, run.worker)
	defer leave()
	if err != nil {
		return store.Tail{}, err
	}
	pods, open, err := run.find(ctx)
	tail, previous, found := facts.Speaker(pods, run.remote.Outcome().Result == jobs.Succeeded)
	if err != nil || !found || l.lines == 0 {
		return tail, err
	}
	pod := &pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == tail.Pod })]
	stream, err := open(ctx, pod, &corev1.PodLogOptions{
		Container: tail.Container, Previous: previous, TailLines: &l.lines, LimitBytes: new(int64(mostLogBytesRead)),
	})
	if err != nil {
		if apierrors.IsBadRequest(err) {
			// The container never ran, and so printed nothing.
			return tail, nil
		}
		return tail, err
	}
	defer stream.Close()
	log, err := io.ReadAll(io.LimitReader(stream, mostLogBytesRead))
	tail.Log = string(log[max(0, len(log)-store.MaxLogBytes):])
	return tail, err
}

// enter waits for a turn with that worker. The caller must leave, even after an error.
func (l *listener) enter(ctx context.Context, from *fleet.Connection) (leave func(), err error) {
	l.mu.Lock()
	t := l.queuing[from]
	if t == nil {
		t = &turns{taken: make(chan struct{}, tailsAtOnce)}
		l.queuing[from] = t
	}
	t.users++
	l.mu.Unlock()

	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return func() {
		if err == nil {
			<-t.taken
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if t.users--; t.users == 0 {
			delete(l.queuing, from)
		}
	}, err
}
