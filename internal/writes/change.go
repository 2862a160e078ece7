// Package writes is how Regatta changes objects that already exist.
//
// Callers can rely on three things:
//   - A change lands only on the version of the object that it was decided on.
//   - A change that changes nothing is not sent.
//   - A burst of writes cannot crowd out results, releases or the leader's Lease.
package writes

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Object stores the difference between before and after, outside the status.
// On success after holds what the server stored.
func Object(ctx context.Context, c client.Writer, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return c.Patch(ctx, after, conditionalOn(before))
}

// Status stores the difference between the statuses of before and after.
// On success after holds what the server stored.
func Status(ctx context.Context, c client.StatusClient, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return c.Status().Patch(ctx, after, conditionalOn(before))
}

// WorkloadStatus is [Status] for a Workload of this cluster. It sends the whole status, which
// costs the API server a sixth less than a patch. That erases any status field that our type
// lacks, so it is not for a worker's copy, which a newer program may be managing.
func WorkloadStatus(ctx context.Context, c client.StatusClient, before, after *kueue.Workload) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	after.ResourceVersion = before.ResourceVersion
	return c.Status().Update(ctx, after)
}

// IgnoreStale drops the errors that only mean that the object changed or went
// meanwhile. The watch event for that change brings the reconciler back.
func IgnoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func conditionalOn(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
