package tenants

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sliceworker "github.com/regatta-fleet/regatta/api/kubeslice/networking/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// store makes the objects of that origin on a worker be those of the outpost.
func (o outpost) store(ctx context.Context, remote client.Client, origin string, now time.Time) error {
	ours := client.MatchingLabels{kueue.MultiKueueOriginLabel: origin}
	return errors.Join(
		converge(ctx, remote, ours, &corev1.LimitRangeList{}, o.ranges, func(stored, wanted *corev1.LimitRange) error {
			updated := stored.DeepCopy()
			updated.Spec, updated.Annotations = wanted.Spec, wanted.Annotations
			return writes.Object(ctx, remote, stored, updated)
		}),
		converge(ctx, remote, ours, &corev1.ResourceQuotaList{}, o.quotas, func(stored, wanted *corev1.ResourceQuota) error {
			updated := stored.DeepCopy()
			updated.Spec, updated.Annotations = wanted.Spec, wanted.Annotations
			return writes.Object(ctx, remote, stored, updated)
		}),
		converge(ctx, remote, ours, &sliceworker.SliceResourceQuotaList{}, o.reports, func(stored, wanted *sliceworker.SliceResourceQuota) error {
			updated := stored.DeepCopy()
			updated.Status = *wanted.Status.DeepCopy()
			if updated.Status.ConfigUpdatedOn = stored.Status.ConfigUpdatedOn; updated.Status.ConfigUpdatedOn == 0 ||
				!equality.Semantic.DeepEqual(stored.Status.ResourceQuotaProfile, wanted.Status.ResourceQuotaProfile) {
				updated.Status.ConfigUpdatedOn = now.Unix()
			}
			return writes.Status(ctx, remote, stored, updated)
		}),
	)
}

// converge creates what is wanted and missing, has update mend all that is wanted, and deletes the rest of ours.
func converge[T client.Object](ctx context.Context, remote client.Client, ours client.ListOption, list client.ObjectList, wanted []T, update func(stored, wanted T) error) error {
	if err := remote.List(ctx, list, ours); err != nil {
		return err
	}
	spare := map[client.ObjectKey]T{}
	errs := []error{meta.EachListItem(list, func(item runtime.Object) error {
		spare[client.ObjectKeyFromObject(item.(T))] = item.(T)
		return nil
	})}
	for _, want := range wanted {
		stored, exists := spare[client.ObjectKeyFromObject(want)]
		delete(spare, client.ObjectKeyFromObject(want))
		if !exists {
			stored = want.DeepCopyObject().(T)
			if err := remote.Create(ctx, stored); err != nil {
				errs = append(errs, err)
				continue
			}
		}
		errs = append(errs, writes.IgnoreStale(update(stored, want)))
	}
	// The first error is the one that a condition shows, so the order must not vary.
	for _, key := range slices.SortedFunc(maps.Keys(spare), func(a, b client.ObjectKey) int { return strings.Compare(a.String(), b.String()) }) {
		stored := spare[key]
		errs = append(errs, client.IgnoreNotFound(remote.Delete(ctx, stored, client.Preconditions{UID: new(stored.GetUID())})))
	}
	return errors.Join(errs...)
}

// describe completes "Worker W ..." with the cause and the fix, in words that stay the same while the cause does.
func describe(trouble error) string {
	var status apierrors.APIStatus
	switch {
	case trouble == nil:
		return ""
	case !errors.As(trouble, &status):
		return "does not answer"
	case apierrors.IsAlreadyExists(trouble):
		return fmt.Sprintf("has an object that is not this hub's in the way: %.200s; remove that", status.Status().Message)
	case apierrors.IsForbidden(trouble), apierrors.IsNotFound(trouble):
		return fmt.Sprintf("needs the chart value tenancy.kubeslice.enabled, and the hub's namespace: %.200s", status.Status().Message)
	}
	return fmt.Sprintf("answers: %.200s", status.Status().Message)
}

// Mapper adds to the hub's own kinds the one that only its workers have.
func Mapper(hub meta.RESTMapper) meta.RESTMapper {
	remote := meta.NewDefaultRESTMapper(nil)
	remote.AddSpecific(sliceworker.GroupVersion.WithKind("SliceResourceQuota"),
		sliceworker.GroupVersion.WithResource("sliceresourcequotas"), sliceworker.GroupVersion.WithResource("sliceresourcequota"), meta.RESTScopeNamespace)
	return meta.FirstHitRESTMapper{MultiRESTMapper: meta.MultiRESTMapper{remote, hub}}
}
