package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// errNameTaken means that a part of a job cannot be created, because a part of another has its name.
var errNameTaken = errors.New("another Pod there is already called")

var livePods = fields.AndSelectors(
	fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
	fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)),
)

// look reads the copy, then the job, then its Pods. In that order, whatever could
// start the next of them was already found gone.
func (d *Dispatcher) look(ctx context.Context, worker client.Client, seen *observation) (*race.Sighting, error) {
	var (
		sighting race.Sighting
		err      error
	)
	if sighting.Copy, err = getWorkload(ctx, worker, seen.key); err != nil {
		return nil, err
	}
	ref, named := seen.jobName()
	if !named {
		return &sighting, nil
	}
	kind := d.kinds.Lookup(ref.Kind)
	if kind == nil {
		return nil, fmt.Errorf("the hub no longer serves the kind %s", ref.Kind)
	}
	if sighting.Job, err = jobstore.Uncached(d.kinds, worker, client.MatchingLabels{kueue.MultiKueueOriginLabel: d.hub.Origin}).Get(ctx, ref); err != nil {
		return nil, err
	}

	pods, of := &metav1.PartialObjectMetadataList{}, jobs.PodsOf(kind, ref.Name, seen.key.Name)
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	err = worker.List(ctx, pods, client.InNamespace(seen.key.Namespace),
		client.MatchingLabelsSelector{Selector: of.Selector}, client.MatchingFieldsSelector{Selector: livePods})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	for i := range pods.Items {
		if of.Includes(&pods.Items[i]) {
			sighting.Pods = append(sighting.Pods, podOf(&pods.Items[i]))
		}
	}
	return &sighting, nil
}

// lookAtNamesake follows a create of part that failed with exists, to show what is in the way.
func (d *Dispatcher) lookAtNamesake(ctx context.Context, worker client.Client, seen *observation, part jobs.Object, exists error) (*race.Sighting, error) {
	sighting, err := d.look(ctx, worker, seen)
	if err != nil {
		return nil, err
	}
	_, isPod := part.(*corev1.Pod)
	if !isPod || sighting.Job != nil && slices.ContainsFunc(sighting.Job.Parts(), func(other jobs.Object) bool { return other.GetName() == part.GetName() }) {
		return sighting, exists
	}
	// No look would ever show it, since it belongs to another group, or to none.
	return nil, fmt.Errorf("%w %q", errNameTaken, part.GetName())
}

// jobName returns the job to look for. There is none if the Workload has lost its owner
// and no worker shows a job for it.
func (o *observation) jobName() (jobs.Ref, bool) {
	if i := slices.IndexFunc(o.Sites, func(site race.Site) bool { return site.Job != nil }); !o.Served && i >= 0 {
		return jobs.RefTo(o.Sites[i].Job), true
	}
	return o.owner, o.Served
}

func podOf(object metav1.Object) race.Pod {
	pod := race.Pod{Name: object.GetName()}
	if owner := metav1.GetControllerOf(object); owner != nil {
		pod.Owner = owner.UID
	}
	if due := object.GetDeletionTimestamp(); due != nil {
		pod.Due = due.Time
	}
	return pod
}
