package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

const (
	// A burst of decisions must leave room for the writes that start their jobs,
	// and a backlog of explanations must not delay a decision.
	decisionsInFlight    = 8
	explanationsInFlight = 4

	// writeTimeout is less than the time that a manager allows for shutting down.
	writeTimeout = 20 * time.Second
	// doubtLasts is how long a write that got no answer may still land: the API
	// server's own limit for a request.
	doubtLasts = time.Minute
)

// A write is a decision on its way to the API server.
type write struct {
	admit.Decision
	decidedAt time.Time
	subject   *tracked
	lane      *lane

	failures int
	// inDoubtUntil is when the last unanswered attempt can no longer land.
	inDoubtUntil time.Time
}

// settled reports whether w's Workload has changed or gone since, so that nothing
// depends on w any more.
func (w *write) settled() bool { return w.subject.write != w }

// A lane sends writes in order, a few at a time.
type lane struct {
	waiting []*write
	free    int
}

// room returns how many more writes l could send at once.
func (l *lane) room() int { return max(0, l.free-len(l.waiting)) }

func (e *Engine) enqueue(d admit.Decision, now time.Time) {
	w := &write{Decision: d, decidedAt: now, subject: e.workloads[d.Workload.Key], lane: &e.decisions}
	if d.Wait != nil {
		w.lane = &e.explanations
	}
	w.subject.write = w
	w.lane.waiting = append(w.lane.waiting, w)
}

// send starts as many of l's writes as it has room for.
func (e *Engine) send(ctx context.Context, l *lane) {
	for l.free > 0 && len(l.waiting) > 0 && ctx.Err() == nil {
		w := l.waiting[0]
		l.waiting[0], l.waiting = nil, l.waiting[1:]
		if w.settled() {
			continue
		}
		l.free--
		e.sending.Go(func() {
			changed, err := e.store(ctx, w.Decision, w.decidedAt)
			e.inbox.post(func() {
				l.free++
				e.conclude(ctx, w, changed, err)
			})
		})
	}
}

// store makes one attempt at a decision, off the loop, and reports whether that
// made a new version of the Workload.
func (e *Engine) store(ctx context.Context, d admit.Decision, now time.Time) (changed bool, err error) {
	// Hanging up at shutdown would leave the write to land behind a successor's back.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()

	before := d.Workload.Object
	after := before.DeepCopy()
	var abandon func()
	switch {
	case d.Reserve != nil:
		workload.Reserve(after, d.Reserve.DeepCopy(), d.ClusterQueue, now)
		if e.federation != nil {
			abandon = e.federation.Reserving(after)
		}
	case d.Preempt != nil:
		ctx = writes.Urgent(ctx)
		workload.Preempt(after, d.Preempt.Reason, d.Preempt.Message, now)
	case d.Revise != nil:
		revise(after, d.Revise, now)
	default:
		workload.SetPending(after, workload.Pending{
			Reason:   d.Wait.Reason,
			Message:  d.Wait.Message,
			Requests: totalsOf(d.Workload.PodSets),
			Gated:    d.Wait.BlockedOnGates,
		}, d.ClusterQueue, now)
	}

	if err := writes.WorkloadStatus(ctx, e.client, before, after); err != nil {
		if abandon != nil {
			abandon()
		}
		return false, err
	}
	if d.Preempt != nil {
		metrics.Preempted(d.Preempt.ClusterQueue, d.Preempt.Reason)
	}
	return after.ResourceVersion != before.ResourceVersion, nil
}

// conclude acts on the result of one attempt at w.
func (e *Engine) conclude(ctx context.Context, w *write, changed bool, err error) {
	stale := err != nil && writes.IgnoreStale(err) == nil
	switch {
	case w.settled():
	case changed, stale:
		// There is a newer version, and the watch will settle w when it brings it.
	case err == nil, isRefusal(err) && time.Now().After(w.inDoubtUntil):
		e.giveUp(ctx, w, err)
	default:
		// The attempts are conditional on one version, so at most one of them lands.
		if !isRefusal(err) {
			w.inDoubtUntil = time.Now().Add(doubtLasts)
		}
		e.log.Error(err, "Cannot store a decision, and will try again", "workload", w.Workload.Key)
		e.inbox.postAfter(backOff(w.failures, 100*time.Millisecond, 10*time.Second), func() {
			w.lane.waiting = append(w.lane.waiting, w)
		})
		w.failures++
	}
}

// giveUp undoes a write that the API server refused, or that changed nothing. Its
// Workload must then neither keep quota from others nor be tried again at once.
func (e *Engine) giveUp(ctx context.Context, w *write, err error) {
	t := w.subject
	if err != nil {
		e.log.Error(err, "The API server refused a decision", "workload", w.Workload.Key)
	}
	if w.Wait != nil {
		t.untold = w.Wait
	} else {
		t.refusal = cmp.Or(err, errUndone)
		e.inbox.postAfter(backOff(t.refusals, time.Second, time.Minute), func() {
			t.refusal = nil
			if e.workloads[w.Workload.Key] == t {
				e.feed(ctx, t)
			}
		})
		t.refusals++
	}
	e.feed(ctx, t)
	e.settle(t)
}

// errUndone explains a decision that was accepted, yet left its Workload as it was.
var errUndone = errors.New("a mutating webhook or policy undid the change")

// isRefusal reports whether err proves that the write was not made, and suggests
// that the same write would fail again.
func isRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err)
}

// backOff doubles first for each earlier failure, up to limit.
func backOff(failures int, first, limit time.Duration) time.Duration {
	return min(first<<min(failures, 16), limit)
}
