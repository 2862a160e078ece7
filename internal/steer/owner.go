package steer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	builtin "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// checkOwner refuses an object that does not point back at job's Workload. Whoever may
// write a Workload can name anything as its owner, and we act with somebody else's rights.
func checkOwner(ctx context.Context, c client.Reader, job views.Job, object client.Object) error {
	if owns, err := pointsBack(ctx, c, job, object); owns || err != nil {
		return err
	}
	return conflict("Workload %s/%s names %s as its owner, but that is not its job, so nothing was changed; to remove the Workload, use kubectl delete",
		job.Namespace, job.Name, describe(job))
}

func pointsBack(ctx context.Context, c client.Reader, job views.Job, object client.Object) (bool, error) {
	kind := kindOf(job.Object)
	isJob, isPod := kind == jobs.Batch.GVK(), kind == jobs.Pod.GVK()
	switch {
	case isWorkload(job.Object):
		return object.GetUID() == job.UID, nil
	case object.GetNamespace() != job.Namespace, builtin.Scheme.IsGroupRegistered(kind.Group) && !isJob && !isPod:
		// A Deployment, for one, has a queue label and is no job.
		return false, nil
	case jobs.PrebuiltName(object) != "":
		return jobs.PrebuiltName(object) == job.Name, nil
	case jobs.QueueName(object) != "":
		return true, nil
	case jobs.WorkloadNameFor(kind, object) != job.Name:
		return false, nil
	case isPod:
		return object.GetLabels()[kueue.ManagedLabel] == "true", nil
	case isJob, jobs.QueuedWhole(kind.GroupKind()):
		return true, nil
	}
	// Anybody can work out that name, so it counts only for a kind of job.
	return isDeclared(ctx, c, kind.GroupKind())
}

func isDeclared(ctx context.Context, c client.Reader, kind schema.GroupKind) (bool, error) {
	var declared regatta.JobKindList
	if err := c.List(ctx, &declared); apierrors.IsForbidden(err) {
		return false, fmt.Errorf("%s has no queue label, and only its JobKind can show that it is a job: %w", kind.Kind, err)
	} else if err != nil {
		return false, err
	}
	return slices.ContainsFunc(declared.Items, func(one regatta.JobKind) bool {
		_, group, _ := strings.Cut(one.Name, ".")
		return group == kind.Group && one.Spec.Kind == kind.Kind
	}), nil
}
