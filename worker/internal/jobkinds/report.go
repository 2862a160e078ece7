package jobkinds

import (
	"context"
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// reporter does the writes that follow from the catalog. They are few, so it has one request for all.
type reporter struct {
	client  client.Client
	cache   client.Reader
	catalog *catalog
	rules   *webhookRules
}

func setupReports(mgr manager.Manager, c *catalog, rules *webhookRules) error {
	all := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })
	return builder.ControllerManagedBy(mgr).Named("jobkind").
		Watches(&regatta.JobKind{}, all).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, all).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, all).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			c.store.Kinds().Watch(func(schema.GroupKind) { queue.Add(reconcile.Request{}) })
			return nil
		})).
		Complete(&reporter{client: mgr.GetClient(), cache: mgr.GetCache(), catalog: c, rules: rules})
}

func (r *reporter) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	var list regatta.JobKindList
	if err := r.client.List(ctx, &list); err != nil {
		return reconcile.Result{}, err
	}
	standings := map[*regatta.JobKind]jobs.Entry{}
	for i := range list.Items {
		if entry, known := r.catalog.standing(&list.Items[i]); known {
			standings[&list.Items[i]] = entry
		}
	}
	// A kind is said to be served only once its jobs are held.
	if err := r.rules.install(ctx, r.cache); err != nil || len(list.Items) == 0 {
		return reconcile.Result{}, writes.IgnoreStale(err)
	}
	var errs []error
	for stored, entry := range standings {
		errs = append(errs, writes.IgnoreStale(r.report(ctx, stored, entry)))
	}
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: surveyInterval}, nil
}

func (r *reporter) report(ctx context.Context, stored *regatta.JobKind, entry jobs.Entry) error {
	updated := stored.DeepCopy()
	served := metav1.Condition{Type: regatta.JobKindServed, Status: metav1.ConditionFalse, Reason: entry.Reason, Message: entry.Why, ObservedGeneration: stored.Generation}
	if entry.State == jobs.Served {
		served.Status, served.Reason, served.Message = metav1.ConditionTrue, regatta.JobKindReasonServed, "Its jobs are queued."
	}

	if stored.DeletionTimestamp == nil {
		controllerutil.AddFinalizer(updated, kueue.ResourceInUseFinalizerName)
	} else if inUse, err := r.inUse(ctx, stored); err != nil {
		return err
	} else if !inUse {
		controllerutil.RemoveFinalizer(updated, kueue.ResourceInUseFinalizerName)
	} else if entry.State == jobs.Served {
		served.Reason, served.Message = regatta.JobKindReasonInUse, fmt.Sprintf("It is deleted, and stays until each queued %s has finished or is gone.", stored.Spec.Kind)
	}
	if len(updated.Finalizers) != len(stored.Finalizers) {
		return writes.Object(ctx, r.client, stored, updated)
	}
	meta.SetStatusCondition(&updated.Status.Conditions, served)
	return writes.Status(ctx, r.client, stored, updated)
}

func (r *reporter) inUse(ctx context.Context, stored *regatta.JobKind) (bool, error) {
	kind := schema.GroupKind{Group: schema.ParseGroupResource(stored.Name).Group, Kind: stored.Spec.Kind}
	if entry, defined := r.catalog.store.Kinds().Entry(kind); !defined || entry.GroupResource().String() != stored.Name {
		// Those jobs do not depend on this definition.
		return false, nil
	}
	workloads, err := jobstore.WorkloadsOfKind(ctx, r.cache, kind)
	return slices.ContainsFunc(workloads, func(wl *kueue.Workload) bool { return !workload.IsFinished(wl) }), err
}
