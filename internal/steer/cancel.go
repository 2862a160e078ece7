package steer

import (
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const (
	cancelTries = 10

	// A Job's default is to orphan what it owns, which would leave its Workload in the queue.
	inBackground = client.PropagationPolicy(metav1.DeletePropagationBackground)
)

// Cancel deletes a job that has not ended. The hub then stops its run.
func Cancel(ctx context.Context, c client.Client, job views.Job) error {
	if job.State.Final() {
		return alreadyEnded(job, string(job.State))
	}
	for range cancelTries {
		parts, err := partsOf(ctx, c, job)
		if err != nil {
			return err
		}
		if err := checkUnfinished(ctx, c, job, parts); err != nil {
			return err
		}
		// A group cannot end before a Pod that is alive, so that Pod's version guards them all.
		guard := parts[max(slices.IndexFunc(parts, isLivePod), 0)]
		err = c.Delete(ctx, guard, inBackground, client.Preconditions{UID: new(guard.GetUID()), ResourceVersion: new(guard.GetResourceVersion())})
		if apierrors.IsConflict(err) {
			continue
		}
		for _, part := range parts {
			if part != guard && client.IgnoreNotFound(err) == nil {
				err = c.Delete(ctx, part, inBackground, client.Preconditions{UID: new(part.GetUID())})
			}
		}
		return client.IgnoreNotFound(err)
	}
	return conflict("%s keeps changing, so it was not cancelled; try again", describe(job))
}

// checkUnfinished goes by what is stored, since the state that was shown came from a cache.
func checkUnfinished(ctx context.Context, c client.Reader, job views.Job, parts []client.Object) error {
	var kind jobs.Kind
	switch parts[0].(type) {
	case *batchv1.Job:
		kind = jobs.Batch
	case *corev1.Pod:
		kind = jobs.Pod
	}
	if kind != nil {
		objects := make([]jobs.Object, len(parts))
		for i, part := range parts {
			objects[i] = part
		}
		read, err := kind.Read(objects...)
		switch {
		case err != nil:
			return apierrors.NewInternalError(err)
		case read.Outcome().Result == jobs.Succeeded:
			return alreadyEnded(job, string(views.Succeeded))
		case read.Outcome().Decided():
			return alreadyEnded(job, string(views.Failed))
		case !job.Object.PodGroup:
			return nil
		}
	}
	// Only its Workload speaks for another kind, or for a group that has lost some of its Pods.
	object, err := get(ctx, c, job, workloadOf(job))
	if wl, found := object.(*kueue.Workload); found && workload.IsFinished(wl) {
		return alreadyEnded(job, workload.Condition(wl, kueue.WorkloadFinished).Reason)
	}
	return err
}

func isLivePod(part client.Object) bool {
	pod, isPod := part.(*corev1.Pod)
	return isPod && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func alreadyEnded(job views.Job, how string) error {
	return conflict("%s has already ended (%s); to remove it, use kubectl delete", describe(job), how)
}
