package dispatch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// errUnconfirmed means that the hub's API server did not bear out its cache.
var errUnconfirmed = errors.New("the hub Workload is not as it was observed")

// send makes call in the background, and asks for another decision when it ends.
func (d *Dispatcher) send(ctx context.Context, seen *observation, call race.Call) {
	d.mu.Lock()
	seen.Memory.Began(call, time.Now())
	d.mu.Unlock()

	// The connection bounds the call, which outlives this reconciliation.
	ctx = context.WithoutCancel(ctx)
	if call.Verb != race.Offer {
		// Every other call frees quota, or puts to use what is already reserved.
		ctx = writes.Urgent(ctx)
	}
	go func() {
		if remote, served := seen.removes(call); remote != nil {
			// The checks that make a deletion safe come after this, so they are as fresh as ever.
			d.BeforeRemoval(ctx, seen.connections[call.Worker], d.hub, remote, served)
		}
		var sighting atomic.Pointer[race.Sighting]
		err := seen.connections[call.Worker].Do(ctx, func(ctx context.Context, worker client.Client) error {
			found, err := d.perform(ctx, worker, seen, call)
			sighting.Store(found)
			return err
		})
		result := resultOf(call, sighting.Load(), err)
		seen.count(call, result)
		if result.Reply == race.Faulted && !errors.Is(err, context.Canceled) {
			log.FromContext(ctx).Info("A call to a worker failed and will be retried", "worker", call.Worker, "call", call.Verb.String(), "cause", err.Error())
		}

		d.mu.Lock()
		seen.Memory.Ended(call, result, time.Now())
		if book := d.ledger.Book(call.Worker); book != nil && result.Reply == race.Faulted {
			book.Faulted()
		}
		d.mu.Unlock()
		d.enqueue(seen.key)
	}()
}

// removes returns the job of which call deletes all that is left, if any, and the hub Workload that it served.
func (o *observation) removes(call race.Call) (jobs.Job, types.UID) {
	at := slices.IndexFunc(o.Sites, func(site race.Site) bool { return site.Name == call.Worker })
	if !call.Verb.Deletes() || at < 0 || o.Sites[at].Job == nil {
		return nil, ""
	}
	remote := o.Sites[at].Job
	left := slices.DeleteFunc(slices.Clone(remote.Parts()), func(part jobs.Object) bool { return part.GetDeletionTimestamp() != nil })
	if len(left) != 1+len(call.Rest) || !slices.ContainsFunc(left, func(part jobs.Object) bool { return part.GetUID() == call.Object.GetUID() }) {
		return nil, ""
	}
	if o.Hub.ClaimOn(call.Object, o.Workload) == race.Ours {
		return remote, o.Workload.UID
	}
	return remote, types.UID(call.Object.GetAnnotations()[regatta.HubUIDAnnotation])
}

func (d *Dispatcher) perform(ctx context.Context, worker client.Client, seen *observation, call race.Call) (*race.Sighting, error) {
	if call.Verify && !d.confirmed(ctx, seen) {
		return nil, errUnconfirmed
	}
	if call.Verb == race.Look {
		return d.look(ctx, worker, seen)
	}
	if err := layGroundwork(ctx, worker, call.Groundwork); err != nil {
		return nil, err
	}
	for _, part := range append([]jobs.Object{call.Object}, call.Rest...) {
		switch err := write(ctx, worker, call, part); {
		case apierrors.IsAlreadyExists(err):
			return d.lookAtNamesake(ctx, worker, seen, part, err)
		case err != nil:
			return nil, err
		}
	}
	return nil, nil
}

// write makes call's request for one of its objects.
func write(ctx context.Context, worker client.Client, call race.Call, part jobs.Object) error {
	// A client decodes its reply into the object, which here may be a cache's.
	object, _ := part.DeepCopyObject().(client.Object)
	switch call.Verb {
	case race.Offer, race.Launch:
		return worker.Create(ctx, object)
	case race.Amend:
		return writes.Object(ctx, worker, object, call.Edited)
	case race.SetGate:
		return writes.Status(ctx, worker, object, call.Edited)
	default:
		only, propagation := client.Preconditions{UID: new(object.GetUID())}, metav1.DeletePropagationBackground
		if call.Verb != race.Discard {
			only.ResourceVersion = new(object.GetResourceVersion())
		}
		if call.Verb == race.Stop {
			propagation = metav1.DeletePropagationForeground
		}
		return worker.Delete(ctx, object, only, client.PropagationPolicy(propagation))
	}
}

// layGroundwork creates those of objects that do not exist, and leaves the rest as they are.
func layGroundwork(ctx context.Context, worker client.Client, objects []jobs.Object) error {
	for _, object := range objects {
		switch err := client.IgnoreAlreadyExists(worker.Create(ctx, object)); {
		case apierrors.IsForbidden(err):
			return fmt.Errorf("the hub may not prepare its namespace; see the chart value hubAccess.createNamespaces: %w", err)
		case err != nil:
			return err
		}
	}
	return nil
}

// confirmed reports whether the hub's API server has the Workload, and the parts of its job, as they were seen.
func (d *Dispatcher) confirmed(ctx context.Context, seen *observation) bool {
	stored, err := getWorkload(ctx, d.uncached, seen.key)
	if err != nil || stored == nil || seen.Workload == nil {
		return err == nil && stored == seen.Workload
	}
	if stored.ResourceVersion != seen.Workload.ResourceVersion || !seen.owner.Group || seen.Job == nil {
		return stored.ResourceVersion == seen.Workload.ResourceVersion
	}
	job, err := d.jobs.Uncached().Get(ctx, seen.owner)
	return err == nil && job != nil && slices.EqualFunc(job.Parts(), seen.Job.Parts(), func(a, b jobs.Object) bool { return a.GetUID() == b.GetUID() })
}

func resultOf(call race.Call, sighting *race.Sighting, err error) race.Result {
	var status apierrors.APIStatus
	creates := call.Verb == race.Offer || call.Verb == race.Launch
	switch {
	case err == nil:
		return race.Result{Reply: race.Done, Sighting: sighting}
	case errors.Is(err, errNameTaken):
		return race.Result{Reply: race.Denied, Denial: err.Error()}
	case errors.Is(err, errUnconfirmed), apierrors.IsAlreadyExists(err), apierrors.IsConflict(err), apierrors.IsNotFound(err) && !creates:
		return race.Result{Reply: race.Outdated, Sighting: sighting}
	case creates && errors.As(err, &status) && slices.Contains(denials, status.Status().Code):
		return race.Result{Reply: race.Denied, Denial: err.Error()}
	}
	return race.Result{Reply: race.Faulted}
}

// denials are the answers to a create that are about the object, not the worker.
// Not found means its namespace.
var denials = []int32{
	http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
}

func (o *observation) count(call race.Call, result race.Result) {
	metrics.CalledWorker(call.Worker, call.Verb.String(), result.Reply.String())
	switch {
	case result.Reply != race.Done:
	case call.Verb == race.Offer:
		metrics.Dispatched(o.clusterQueue(), call.Worker)
	case call.Verb.Deletes() && o.Hub.ClaimOn(call.Object, o.Workload) == race.Orphaned:
		metrics.Swept(call.Worker)
	}
}
