package engine

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
)

// Changes lists the queues and cohorts whose stored status may be out of date.
type Changes struct {
	admit.Changes
	// Reconfigured is whether more than Workloads and statuses changed. Only then
	// can a queue have become active or inactive.
	Reconfigured bool
}

// Listen has the loop call listener, which must not block, with every change.
// Call it before the manager starts.
func (e *Engine) Listen(listener func(Changes)) { e.listeners = append(e.listeners, listener) }

func (e *Engine) announce() {
	for _, changed := range []admit.Changes{e.core.Changed(), e.touched} {
		for _, listener := range e.listeners {
			listener(Changes{changed, e.reconfigured})
		}
	}
	e.touched, e.reconfigured = admit.Changes{}, false
}

// A ClusterQueueReport is the core's view of a ClusterQueue.
type ClusterQueueReport struct {
	admit.ClusterQueueStatus
	// InUse is whether any Workload holds quota in it, or is about to.
	InUse bool
}

// ClusterQueue reports on cq. It returns nil if the core has another generation of
// it; a change is then announced once the core has the newest.
func (e *Engine) ClusterQueue(ctx context.Context, cq *kueue.ClusterQueue) (*ClusterQueueReport, error) {
	return ask(ctx, e, func() *ClusterQueueReport {
		status, ok := e.core.ClusterQueueStatus(cq.Name)
		if !ok || !sameGeneration(e.clusterQueues[cq.Name], cq) {
			return nil
		}
		return &ClusterQueueReport{status, e.core.Holds(cq.Name)}
	})
}

// LocalQueue is [Engine.ClusterQueue] for a LocalQueue.
func (e *Engine) LocalQueue(ctx context.Context, lq *kueue.LocalQueue) (*admit.LocalQueueStatus, error) {
	key := types.NamespacedName{Namespace: lq.Namespace, Name: lq.Name}
	return ask(ctx, e, func() *admit.LocalQueueStatus {
		status, ok := e.core.LocalQueueStatus(key)
		if !ok || !sameGeneration(e.localQueues[key], lq) {
			return nil
		}
		return &status
	})
}

// Cohort returns the status that cohort should have, or nil if the core does not
// know it yet.
func (e *Engine) Cohort(ctx context.Context, cohort *kueue.Cohort) (*kueue.CohortStatus, error) {
	return ask(ctx, e, func() *kueue.CohortStatus {
		status, ok := e.core.CohortStatus(cohort.Name)
		if !ok {
			return nil
		}
		return &status
	})
}

// Waiting returns the Workloads that wait in a ClusterQueue, in order, or nil if there is no such queue.
func (e *Engine) Waiting(ctx context.Context, clusterQueue string) ([]*admit.Workload, error) {
	return ask(ctx, e, func() []*admit.Workload { return e.core.Waiting(clusterQueue) })
}

// Standing says why and where a Workload waits for quota.
func (e *Engine) Standing(ctx context.Context, workload types.NamespacedName) (admit.Standing, error) {
	return ask(ctx, e, func() admit.Standing { return e.core.Standing(workload) })
}

func sameGeneration(a, b metav1.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration()
}

// ask has the loop answer a question between two passes.
func ask[T any](ctx context.Context, e *Engine, question func() T) (T, error) {
	answer := make(chan T, 1)
	select {
	case e.questions <- func() { answer <- question() }:
		return <-answer, nil
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
