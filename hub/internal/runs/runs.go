// Package runs reads what a job's run has on its worker: Pods, their logs, and events.
//
// Start at [Find]. Labels and names only narrow the search. A Pod counts as the
// job's if its chain of controllers leads, by UID, to the copy that this hub sent.
package runs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// deepest is the longest chain of controllers that is followed. A TrainJob's has three.
const deepest = 5

var (
	// ErrReplaced means that the Pod's name has passed to another Pod.
	ErrReplaced = errors.New("the Pod is gone")
	// ErrHidden means that the worker does not let the hub see that kind of job.
	ErrHidden = errors.New("the job's kind is hidden")
)

// Run is a job's copy on one worker.
type Run struct {
	// Pods are in order of name.
	Pods []corev1.Pod

	connection *fleet.Connection
	namespace  string
	// proven says of each object that was looked at whether it is the job, or is controlled by it.
	proven map[types.UID]bool
	// controllers are the proven objects but the Pods.
	controllers []types.UID
}

// Find returns wl's run on that worker, or nil if the worker has no job of this hub's for it.
func Find(ctx context.Context, connection *fleet.Connection, hub race.Hub, wl *kueue.Workload) (*Run, error) {
	if connection.Hides(jobs.KindServedBy(wl)) {
		return nil, ErrHidden
	}
	job := connection.JobFor(client.ObjectKeyFromObject(wl))
	if job == nil || hub.ClaimOn(job.Object(), wl) != race.Ours {
		return nil, nil
	}
	r := &Run{connection: connection, namespace: wl.Namespace, proven: map[types.UID]bool{}}
	for _, part := range job.Parts() {
		r.proven[part.GetUID()] = hub.ClaimOn(part, wl) == race.Ours
	}
	if job.Kind() != jobs.Pod {
		r.controllers = []types.UID{job.Object().GetUID()}
	}
	of := jobs.PodsOf(job.Kind(), jobs.RefTo(job).Name, wl.Name)
	err := connection.Read(ctx, func(ctx context.Context, worker client.Reader) error {
		var pods corev1.PodList
		if err := worker.List(ctx, &pods, client.InNamespace(wl.Namespace), client.MatchingLabelsSelector{Selector: of.Selector}); err != nil {
			return err
		}
		for i := range pods.Items {
			pod := &pods.Items[i]
			if !of.Includes(pod) {
				continue
			}
			ours, err := r.prove(ctx, worker, pod, deepest)
			if err != nil {
				return err
			}
			if ours {
				r.Pods = append(r.Pods, *pod)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(r.Pods, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return r, nil
}

// prove reports whether object is the job's. What the hub may not read proves nothing.
func (r *Run) prove(ctx context.Context, worker client.Reader, object metav1.Object, depth int) (bool, error) {
	owner := metav1.GetControllerOfNoCopy(object)
	if r.proven[object.GetUID()] || owner == nil || depth == 0 {
		return r.proven[object.GetUID()], nil
	}
	if ours, known := r.proven[owner.UID]; known {
		return ours, nil
	}
	r.proven[owner.UID] = false
	parent := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind}}
	err := worker.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: owner.Name}, parent)
	switch {
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err), meta.IsNoMatchError(err), err == nil && parent.UID != owner.UID:
		return false, nil
	case err != nil:
		return false, err
	}
	ours, err := r.prove(ctx, worker, parent, depth-1)
	r.proven[owner.UID] = ours
	if ours {
		r.controllers = append(r.controllers, owner.UID)
	}
	return ours, err
}

// Log opens the log of one of the run's Pods.
func (r *Run) Log(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	key := client.ObjectKeyFromObject(pod)
	log, err := r.connection.Log(ctx, key, options)
	if err != nil {
		return nil, err
	}
	// A log is asked for by name alone. If the Pod still has that, it had it all along.
	err = r.connection.Read(ctx, func(ctx context.Context, worker client.Reader) error {
		var now corev1.Pod
		if err := worker.Get(ctx, key, &now); client.IgnoreNotFound(err) != nil || now.UID == pod.UID {
			return err
		}
		return ErrReplaced
	})
	if err != nil {
		log.Close()
		return nil, err
	}
	return log, nil
}

// Events returns what the worker has said of the run and of some of its Pods.
func (r *Run) Events(ctx context.Context, pods []corev1.Pod) ([]corev1.Event, error) {
	const mostControllers = 5
	var all []corev1.Event
	err := r.connection.Read(ctx, func(ctx context.Context, worker client.Reader) error {
		about, err := r.refusedControllers(ctx, worker)
		if err != nil {
			return err
		}
		for _, uid := range r.controllers {
			if !slices.Contains(about, uid) {
				about = append(about, uid)
			}
		}
		about = about[:min(len(about), mostControllers)]
		for i := range pods {
			about = append(about, pods[i].UID)
		}
		for _, uid := range about {
			var events corev1.EventList
			if err := worker.List(ctx, &events, client.InNamespace(r.namespace), client.MatchingFields{"involvedObject.uid": string(uid)}); err != nil {
				return err
			}
			all = append(all, events.Items...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// refusedControllers returns the run's controllers that could not create a Pod. No Pod may lead to them.
func (r *Run) refusedControllers(ctx context.Context, worker client.Reader) (refused []types.UID, err error) {
	const most = 100
	var events corev1.EventList
	if err := worker.List(ctx, &events, client.InNamespace(r.namespace), client.MatchingFields{"reason": "FailedCreate"}, client.Limit(most)); err != nil {
		return nil, err
	}
	for i := range events.Items {
		by := events.Items[i].InvolvedObject
		unborn := &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{APIVersion: by.APIVersion, Kind: by.Kind, Name: by.Name, UID: by.UID, Controller: new(true)}}}
		// Anyone may write an event, so one that names nothing readable is no error.
		if ours, _ := r.prove(ctx, worker, unborn, deepest); ours && !slices.Contains(refused, by.UID) {
			refused = append(refused, by.UID)
		}
	}
	return refused, nil
}
