package queues

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// The more queues are busy, the longer each waits, or their statuses would crowd out admissions.
const (
	// busyPerDelay is how many may be busy before the delay grows.
	busyPerDelay = 10
	// mostDelays keeps a ClusterQueue's status within the lag that a hub allows for.
	mostDelays = 3
)

// A trigger is a source of requests that the engine's loop can feed without waiting.
type trigger struct {
	pace
	queue atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
}

func newTrigger(delay time.Duration) *trigger { return &trigger{pace: pace{delay: delay}} }

// Start implements source.Source.
func (t *trigger) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	t.queue.Store(&queue)
	return nil
}

// pull is called by the engine's loop alone.
func (t *trigger) pull(key types.NamespacedName, atOnce bool) {
	switch queue := t.queue.Load(); {
	case queue == nil:
		// The controller has yet to start, and then looks at every object.
	case atOnce:
		(*queue).Add(reconcile.Request{NamespacedName: key})
	default:
		// Of several delays for one key, the one that ends first holds.
		(*queue).AddAfter(reconcile.Request{NamespacedName: key}, t.delayFor(key, time.Now()))
	}
}

// pace says how long a queue's changed counters wait for company.
type pace struct {
	delay time.Duration

	// changedAt has the queues that are busy, as of sweptAt.
	changedAt map[types.NamespacedName]time.Time
	sweptAt   time.Time
}

func (p *pace) delayFor(key types.NamespacedName, now time.Time) time.Duration {
	if p.changedAt == nil {
		p.changedAt = map[types.NamespacedName]time.Time{}
	}
	if now.Sub(p.sweptAt) >= p.delay {
		maps.DeleteFunc(p.changedAt, func(_ types.NamespacedName, at time.Time) bool { return now.Sub(at) >= p.delay })
		p.sweptAt = now
	}
	p.changedAt[key] = now
	return min(max(p.delay, p.delay*time.Duration(len(p.changedAt))/busyPerDelay), p.delay*mostDelays)
}
