package load

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Admissions returns how many Workloads a second a single cluster admits, when that many wait
// in queues that have no quota and each queue is then given enough for all of its own.
func (f *Fleet) Admissions(ctx context.Context, queues, count int) (float64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, all := f.front(), make([]*kueue.ClusterQueue, queues)
	for i := range all {
		all[i] = newQueue(fmt.Sprint("queue-", i), 0)
	}
	var (
		mu       sync.Mutex
		admitted = map[string]time.Time{}
	)
	err := errors.Join(c.open(ctx, all...), each(ctx, count, senders, func(ctx context.Context, i int) error {
		return c.client.Create(ctx, newWorkload(fmt.Sprint("workload-", i), all[i%queues].Name))
	}), watch(ctx, c, &kueue.Workload{}, &kueue.WorkloadList{}, func(wl *kueue.Workload) {
		mu.Lock()
		defer mu.Unlock()
		if workload.IsAdmitted(wl) && admitted[wl.Name].IsZero() {
			admitted[wl.Name] = time.Now()
		}
	}))
	if err != nil {
		return 0, err
	}
	if _, err := f.settle(ctx); err != nil {
		return 0, err
	}

	began := time.Now()
	err = each(ctx, queues, queues, func(ctx context.Context, i int) error {
		return c.client.Patch(ctx, newQueue(all[i].Name, count), client.MergeFrom(newQueue(all[i].Name, 0)))
	})
	if err != nil {
		return 0, err
	}
	var last time.Time
	err = until(ctx, "all are admitted", func(context.Context) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		last = latest(admitted)
		return len(admitted) == count, nil
	})
	return float64(count) / last.Sub(began).Seconds(), err
}

// Backlog is what waiting jobs cost a hub.
type Backlog struct {
	// CPU is that of each job that was added, until it says why it waits.
	CPU time.Duration
	// Memory is the hub controller's resident bytes with all of them: before a restart or after, whichever is more.
	Memory float64
	// Restart lasts from the start of a new controller until it decides.
	Restart time.Duration
}

// Backlog adds Jobs to a fleet in which none completes, from a count of before up to one of after.
func (f *Fleet) Backlog(ctx context.Context, before, after int) (Backlog, error) {
	hub := f.front()
	first, err := f.settle(ctx)
	if err != nil {
		return Backlog{}, err
	}
	err = each(ctx, after-before, senders, func(ctx context.Context, i int) error {
		return hub.client.Create(ctx, newJob(fmt.Sprint("waiting-", before+i)))
	})
	if err != nil {
		return Backlog{}, err
	}
	err = until(ctx, "the hub has queued them", func(ctx context.Context) (bool, error) {
		var cq kueue.ClusterQueue
		err := hub.client.Get(ctx, client.ObjectKey{Name: name}, &cq)
		return int(cq.Status.PendingWorkloads+cq.Status.ReservingWorkloads) == after, err
	})
	if err != nil {
		return Backlog{}, err
	}
	last, err := f.settle(ctx)
	if err != nil {
		return Backlog{}, err
	}
	hub.Controller.Kill()
	began := time.Now()
	if err := hub.Controller.Start(ctx); err != nil {
		return Backlog{}, err
	}
	restart := time.Since(began)
	restarted, err := f.settle(ctx)
	return Backlog{CPU: (last.cpu - first.cpu) / time.Duration(after-before), Memory: max(last.memory, restarted.memory), Restart: restart}, err
}

// Idle returns the resident bytes of the hub's controller, and the part of a core that it uses, over that period.
func (f *Fleet) Idle(ctx context.Context, period time.Duration) (memory, cores float64, err error) {
	before, _, err := f.front().process(ctx)
	if err != nil {
		return 0, 0, err
	}
	time.Sleep(period)
	after, memory, err := f.front().process(ctx)
	return memory, (after - before).Seconds() / period.Seconds(), err
}
