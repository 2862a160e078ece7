package load

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// ownWrites are the driver's, for each job: it creates it and completes it.
const ownWrites = 2

// Driver submits Jobs to a federated fleet, and completes each on its worker.
type Driver struct {
	fleet *Fleet
	// fail ends ctx, and with it whatever is being measured.
	ctx  context.Context
	fail context.CancelCauseFunc

	mu                sync.Mutex
	runs              map[string]types.UID
	started, finished map[string]time.Time
}

// Drive watches the fleet's Jobs until ctx ends or the Driver is stopped.
func (f *Fleet) Drive(ctx context.Context) (*Driver, error) {
	d := &Driver{fleet: f, runs: map[string]types.UID{}, started: map[string]time.Time{}, finished: map[string]time.Time{}}
	d.ctx, d.fail = context.WithCancelCause(ctx)
	errs := []error{watch(d.ctx, f.front(), &batchv1.Job{}, &batchv1.JobList{}, d.onHub)}
	for _, worker := range f.workers() {
		errs = append(errs, watch(d.ctx, worker, &batchv1.Job{}, &batchv1.JobList{}, func(job *batchv1.Job) { d.onWorker(worker, job) }))
	}
	return d, errors.Join(errs...)
}

// Stop ends the watches.
func (d *Driver) Stop() { d.fail(nil) }

func watch[T client.Object](ctx context.Context, c cluster, object T, list client.ObjectList, seen func(T)) error {
	informer := jobstore.Feed{Client: c.client, Object: object, List: list, Note: func(string, error) {}}.Start(ctx)
	_, err := informer.AddEventHandler(jobstore.Handler(func(object client.Object, _ bool) { seen(object.(T)) }))
	toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return err
}

func (d *Driver) onHub(job *batchv1.Job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if job.Status.CompletionTime != nil && d.finished[job.Name].IsZero() {
		d.finished[job.Name] = time.Now()
	}
}

func (d *Driver) onWorker(worker cluster, job *batchv1.Job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch run := d.runs[job.Name]; {
	case ptr.Deref(job.Spec.Suspend, false), run == job.UID:
	case run != "":
		d.fail(fmt.Errorf("%s ran twice", job.Name))
	default:
		d.runs[job.Name], d.started[job.Name] = job.UID, time.Now()
		go func() {
			if err := complete(d.ctx, worker, job); err != nil {
				d.fail(fmt.Errorf("completing %s: %w", job.Name, err))
			}
		}()
	}
}

func complete(ctx context.Context, c cluster, job *batchv1.Job) error {
	now, done := metav1.Now(), job.DeepCopy()
	done.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue, LastTransitionTime: now},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: now},
	}}
	return c.client.Status().Patch(ctx, done, client.MergeFrom(job))
}

// run submits that many Jobs, and returns when they were sent, and when the first started and the last finished.
func (d *Driver) run(count int) (sent, started, finished time.Time, err error) {
	earlier := d.finishedJobs()
	nameOf := func(i int) string { return fmt.Sprint("job-", earlier+i) }
	sent = time.Now()
	err = each(d.ctx, count, senders, func(ctx context.Context, i int) error { return d.fleet.front().client.Create(ctx, newJob(nameOf(i))) })
	if err == nil {
		err = until(d.ctx, "the jobs complete", func(context.Context) (bool, error) { return d.finishedJobs() == earlier+count, nil })
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return sent, d.started[nameOf(0)], latest(d.finished), err
}

func (d *Driver) finishedJobs() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.finished)
}

func latest(times map[string]time.Time) time.Time {
	return slices.MaxFunc(slices.AppendSeq([]time.Time{{}}, maps.Values(times)), time.Time.Compare)
}

// Latency returns the median time from submission to the start on a worker, of that many Jobs sent one by one.
func (d *Driver) Latency(count int) (time.Duration, error) {
	// After the clean-up of the job before, this refills a client's default rate limit.
	const pause = 2 * time.Second
	var waits []time.Duration
	for range count {
		sent, started, _, err := d.run(1)
		if err == nil {
			err = d.awaitCleanUp()
		}
		if err != nil {
			return 0, err
		}
		waits = append(waits, started.Sub(sent))
		time.Sleep(pause)
	}
	return median(waits), nil
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

// Burst is what many jobs at once came to.
type Burst struct {
	JobsPerSecond float64
	// The costs are those of one job, until its copies are gone.
	Writes float64
	CPU    time.Duration
	// Took is its share of the time over which those were counted.
	Took time.Duration
}

// Burst submits that many Jobs at once.
func (d *Driver) Burst(count int) (Burst, error) {
	before, err := d.fleet.settle(d.ctx)
	if err != nil {
		return Burst{}, err
	}
	sent, _, finished, err := d.run(count)
	if err == nil {
		err = d.awaitCleanUp()
	}
	if err != nil {
		return Burst{}, err
	}
	after, err := d.fleet.settle(d.ctx)
	return Burst{
		JobsPerSecond: float64(count) / finished.Sub(sent).Seconds(),
		Writes:        (after.writes-before.writes)/float64(count) - ownWrites,
		CPU:           (after.cpu - before.cpu) / time.Duration(count),
		Took:          time.Since(sent) / time.Duration(count),
	}, err
}

func (d *Driver) awaitCleanUp() error {
	for _, worker := range d.fleet.workers() {
		if err := until(d.ctx, worker.Name+" is clean", worker.isClean); err != nil {
			return err
		}
	}
	return nil
}

func (c cluster) isClean(ctx context.Context) (bool, error) {
	var (
		jobs      batchv1.JobList
		workloads kueue.WorkloadList
	)
	err := errors.Join(c.client.List(ctx, &jobs, client.Limit(1)), c.client.List(ctx, &workloads, client.Limit(1)))
	return len(jobs.Items)+len(workloads.Items) == 0, err
}
