// Package tenants looks after the objects that define a hub's quota trees and slices. It
// checks them, writes their status, and keeps on each worker what a slice needs there.
//
// Start at [Setup]. Nothing here enforces a budget: the admission core and placement do,
// from the same objects, so they never wait for this package.
package tenants

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/review"
	"github.com/regatta-fleet/regatta/internal/tenancy"
)

// usageLag is how long a change in usage waits for others to share its write.
const usageLag = time.Second

// Setup adds to mgr what each API that is switched on needs.
func Setup(mgr manager.Manager, cfg *config.Configuration, budgets *tenancy.Reader, workers *fleet.Fleet) error {
	apis, server := cfg.Regatta.Tenancy, mgr.GetWebhookServer()
	server.Register("/validate/quotasubtree", &admission.Webhook{Handler: review.Judge(
		func(_ context.Context, subtree *mcad.QuotaSubtree) (field.ErrorList, []string, error) {
			errs, warnings := budget.JudgeSubtree(subtree, apis.MCAD.Namespaces)
			return errs, warnings, nil
		})})
	server.Register("/validate/sliceresourcequotaconfig", &admission.Webhook{Handler: review.Judge(
		func(ctx context.Context, slice *kubeslice.SliceResourceQuotaConfig) (field.ErrorList, []string, error) {
			others, err := otherSlices(ctx, mgr.GetAPIReader(), slice)
			return budget.JudgeSlice(slice, others), nil, err
		})})
	var errs []error
	if apis.MCAD.Enabled {
		errs = append(errs, setupTrees(mgr, apis.MCAD, budgets))
	}
	if apis.KubeSlice.Enabled {
		errs = append(errs, setupSlices(mgr, cfg, budgets, workers))
	}
	return errors.Join(errs...)
}

func otherSlices(ctx context.Context, reader client.Reader, own *kubeslice.SliceResourceQuotaConfig) (*budget.Slices, error) {
	var (
		list   kubeslice.SliceResourceQuotaConfigList
		others []*kubeslice.SliceResourceQuotaConfig
	)
	err := reader.List(ctx, &list)
	for i := range list.Items {
		if client.ObjectKeyFromObject(&list.Items[i]) != client.ObjectKeyFromObject(own) {
			others = append(others, &list.Items[i])
		}
	}
	return budget.NewSlices(others), err
}

// soon asks for requests a little after each change, so that a burst of changes costs one pass.
func soon(requests func(context.Context, client.Object) []reconcile.Request) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	add := func(ctx context.Context, q queue, objects ...client.Object) {
		for _, object := range objects {
			for _, request := range requests(ctx, object) {
				q.AddAfter(request, usageLag)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, q, e.Object) },
	}
}

// workloads returns the cached ones that are wanted, which must not be changed.
func workloads(ctx context.Context, cache client.Reader, wanted func(*kueue.Workload) bool) ([]kueue.Workload, error) {
	var list kueue.WorkloadList
	err := cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return slices.DeleteFunc(list.Items, func(wl kueue.Workload) bool { return !wanted(&wl) }), err
}
