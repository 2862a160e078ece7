package engine

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/topology"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/worker/internal/requests"
)

// tracked is what the loop knows of one Workload.
type tracked struct {
	// object is the last version that the watch showed. The replies to writes are
	// never used, so versions cannot arrive out of order.
	object *kueue.Workload
	// described is what the core was told, or nil if it has no use for the Workload.
	described *admit.Workload
	// write is the decision about object that has yet to show in the watch.
	write *write

	// untold is an explanation that object cannot be made to show. The core is
	// told that it does, or it would ask again without end.
	untold *admit.Pending
	// refusal is why the API server would not store the last decision. While it is
	// set, the Workload neither gets quota nor is preempted.
	refusal  error
	refusals int
}

func (e *Engine) setWorkload(ctx context.Context, wl *kueue.Workload) {
	key := client.ObjectKeyFromObject(wl)
	t := e.workloads[key]
	if t == nil {
		t = &tracked{}
		e.workloads[key] = t
	} else if queues, ok := e.queuesOf(t.object, wl); ok {
		metrics.Transition(t.object, wl, queues, time.Now())
	}
	t.object, t.untold = wl, nil
	e.feed(ctx, t)
	// The write was conditional on the version before. Either this one includes it,
	// or it can never land.
	e.settle(t)
}

func (e *Engine) removeWorkload(wl *kueue.Workload) {
	key := client.ObjectKeyFromObject(wl)
	if t := e.workloads[key]; t != nil {
		delete(e.workloads, key)
		e.core.DeleteWorkload(key)
		e.settle(t)
	}
}

// settle has the core stop assuming t's write, and go by what it was last fed.
func (e *Engine) settle(t *tracked) {
	if t.write != nil {
		e.core.Settle(t.write.Decision)
		t.write = nil
	}
}

// feed tells the core what t is now.
func (e *Engine) feed(ctx context.Context, t *tracked) {
	t.described = e.describe(ctx, t)
	if t.described == nil {
		e.core.DeleteWorkload(client.ObjectKeyFromObject(t.object))
		return
	}
	e.core.SetWorkload(t.described)
}

// describe returns nil for a Workload that neither holds quota nor may want any.
func (e *Engine) describe(ctx context.Context, t *tracked) *admit.Workload {
	wl := t.object
	ready := e.config.WaitForPodsReady
	described := identify(wl, ready != nil && ready.RequeuingStrategy.Timestamp == config.CreationTimestamp)
	var tenantErr error
	described.Tenant, described.Class, tenantErr = e.tenantOf(ctx, wl)
	switch {
	case workload.HoldsQuota(wl):
		described.Reservation = reservationOf(wl)
		described.Reservation.Unstoppable = e.isUnstoppable(t)
		e.describePlacement(ctx, wl, described.Reservation)
		if e.kinds.UnservedOwner(wl) != nil {
			// Nobody would ever report its Pods ready, or time it out, so admission must not wait for that.
			described.Reservation.PodsReady = true
		}
		return described
	case workload.IsFinished(wl), !workload.IsActive(wl), wl.DeletionTimestamp != nil:
		return nil
	case !workload.MayQueue(wl), e.kinds.UnservedOwner(wl) != nil:
		// Whoever holds it back says why, and what Kueue left behind is not written to.
		described.Obstacle = &admit.Pending{}
		return described
	}

	perPod, requestsErr := e.requests.PerPod(ctx, wl)
	required, flavorsErr := workload.RequiredFlavors(wl)
	places, placesErr := topology.RequestsOf(wl.Spec.PodSets)
	if err := cmp.Or(requestsErr, tenantErr, flavorsErr, placesErr); err != nil {
		described.Obstacle = &admit.Pending{Reason: kueue.WorkloadMisconfigured, Message: err.Error()}
	} else {
		described.PodSets = podSetsOf(wl, perPod, required)
		e.describeNodeNeeds(ctx, wl, described.PodSets, places)
	}
	if e.federation != nil {
		described.Class += e.federation.Class(wl)
	}
	if t.refusal != nil {
		described.Obstacle = &admit.Pending{
			Reason:  kueue.WorkloadMisconfigured,
			Message: "The API server refused to store its reservation, which will be tried again: " + t.refusal.Error(),
		}
	}
	described.Reported = reportedBy(wl, described.PodSets)
	if t.untold != nil {
		described.Reported = *t.untold
	}
	return described
}

func (e *Engine) isUnstoppable(t *tracked) bool {
	return t.refusal != nil || e.kinds.Unattended(t.object) || e.federation != nil && !e.federation.Stoppable(t.object)
}

// recheckStoppable catches up with workers that went out of reach or came back.
func (e *Engine) recheckStoppable(ctx context.Context) {
	for _, t := range e.workloads {
		if t.described != nil && t.described.Reservation != nil && t.described.Reservation.Unstoppable != e.isUnstoppable(t) {
			e.feed(ctx, t)
		}
	}
}

// recheckKind catches up with a kind of job that has begun or ceased to be served.
func (e *Engine) recheckKind(ctx context.Context, kind schema.GroupKind) {
	for _, t := range e.workloads {
		if t.described != nil && jobs.KindServedBy(t.object) == kind {
			e.feed(ctx, t)
		}
	}
}

// recountRequests works out anew what waiting Workloads ask for, after a change to
// an object that has a say in it.
func (e *Engine) recountRequests(ctx context.Context, changed client.Object) {
	for _, t := range e.workloads {
		if t.described != nil && (t.described.Reservation == nil || t.described.Tenant.Slice != "") && requests.DependsOn(t.object, changed) {
			e.feed(ctx, t)
		}
	}
}
