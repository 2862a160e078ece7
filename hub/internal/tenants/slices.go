package tenants

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// resync is how soon a change on a worker is noticed, such as a new namespace. The hub has no watch for those.
const resync = 10 * time.Second

// sliceKeeper reconciles workers by name, and reports on the slices' configs how that went.
type sliceKeeper struct {
	client               client.Client
	cache                client.Reader
	budgets              *tenancy.Reader
	fleet                *fleet.Fleet
	origin, ownNamespace string

	mu sync.Mutex
	// troubles has the outcome of each worker's last pass, which is "" if it went well.
	troubles map[string]string
	// bare has the workers that are known to hold nothing of any slice.
	bare map[string]bool
}

func setupSlices(mgr manager.Manager, cfg *config.Configuration, budgets *tenancy.Reader, workers *fleet.Fleet) error {
	k := &sliceKeeper{
		client: mgr.GetClient(), cache: mgr.GetCache(), budgets: budgets, fleet: workers,
		origin: cfg.MultiKueue.Origin, ownNamespace: cfg.Namespace, troubles: map[string]string{}, bare: map[string]bool{},
	}
	everyWorker := reads.Every(k.cache, &kueue.MultiKueueClusterList{})
	return builder.ControllerManagedBy(mgr).Named("slices").
		For(&kueue.MultiKueueCluster{}).
		Watches(&kubeslice.SliceResourceQuotaConfig{}, everyWorker, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Namespace{}, everyWorker, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&kueue.Workload{}, soon(k.workerOf)).
		Complete(k)
}

func (k *sliceKeeper) workerOf(ctx context.Context, object client.Object) []reconcile.Request {
	wl := object.(*kueue.Workload)
	if !workload.RunsRemotely(wl) {
		return nil
	}
	if slice, _ := k.budgets.SliceOf(ctx, wl.Namespace); slice == nil {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: race.RecordOf(wl).Cluster}}}
}

func (k *sliceKeeper) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	worker := request.Name
	all, err := k.budgets.Slices(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	k.mu.Lock()
	idle := all.Empty() && k.bare[worker]
	k.mu.Unlock()
	if idle {
		return reconcile.Result{}, nil
	}

	var trouble error
	connection := k.fleet.State(worker).Connection
	if connection != nil {
		trouble = connection.Do(ctx, func(ctx context.Context, remote client.Client) error { return k.keep(ctx, remote, worker, all) })
	}
	k.note(worker, connection != nil, all.Empty(), trouble)
	// With no slice left, only a clean-up that may yet succeed is worth another pass.
	done := all.Empty() && (trouble == nil || apierrors.IsForbidden(trouble) || apierrors.IsNotFound(trouble))
	if err := k.report(ctx, all); err != nil || connection == nil || done {
		// Its MultiKueueCluster changes when it is connected again.
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: resync}, nil
}

// keep brings one worker in line with the slices.
func (k *sliceKeeper) keep(ctx context.Context, remote client.Client, worker string, all *budget.Slices) error {
	s := site{worker: worker, origin: k.origin, ownNamespace: k.ownNamespace, slices: all.All(), sliceOf: map[string]*budget.Slice{}}
	namespaces := &metav1.PartialObjectMetadataList{}
	namespaces.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	if err := remote.List(ctx, namespaces); err != nil {
		return err
	}
	for _, namespace := range namespaces.Items {
		slice, err := k.budgets.SliceOf(ctx, namespace.Name)
		if err != nil {
			return err
		}
		if slice != nil && namespace.DeletionTimestamp == nil {
			s.sliceOf[namespace.Name] = slice
		}
	}
	placed, err := workloads(ctx, k.cache, func(wl *kueue.Workload) bool { return !all.Empty() && race.RunsOn(wl, worker) })
	if err != nil {
		return err
	}
	for i := range placed {
		if run, err := k.budgets.Member(ctx, &placed[i]); err != nil {
			return err
		} else if run != nil {
			s.runs = append(s.runs, run)
		}
	}
	return s.outpost().store(ctx, remote, k.origin, time.Now())
}

func (k *sliceKeeper) note(worker string, reached, noSlices bool, trouble error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.bare[worker] = reached && noSlices && trouble == nil
	delete(k.troubles, worker)
	if reached {
		k.troubles[worker] = describe(trouble)
	}
}

// report says on each config whether the workers that are in reach have its objects.
func (k *sliceKeeper) report(ctx context.Context, all *budget.Slices) error {
	k.mu.Lock()
	troubles := maps.Clone(k.troubles)
	k.mu.Unlock()
	applied := metav1.Condition{Type: kubeslice.Applied, Status: metav1.ConditionTrue, Reason: "Applied", Message: "The hub enforces it, and each worker in reach has its objects."}
	var faults []string
	for _, worker := range slices.Sorted(maps.Keys(troubles)) {
		if troubles[worker] != "" {
			faults = append(faults, fmt.Sprintf("Worker %q %s.", worker, troubles[worker]))
		}
	}
	if len(faults) > 0 {
		applied.Status, applied.Reason = metav1.ConditionFalse, "WorkerRefuses"
		applied.Message = "The hub enforces its bounds, but defaults and ResourceQuotas may be missing. " + strings.Join(faults[:min(len(faults), 10)], " ")
	}

	var errs []error
	for _, slice := range all.All() {
		var stored kubeslice.SliceResourceQuotaConfig
		err := k.client.Get(ctx, client.ObjectKeyFromObject(slice), &stored)
		if updated := stored.DeepCopy(); err == nil {
			applied.ObservedGeneration = slice.Generation
			meta.SetStatusCondition(&updated.Status.Conditions, applied)
			err = writes.Status(ctx, k.client, &stored, updated)
		}
		errs = append(errs, writes.IgnoreStale(err))
	}
	return errors.Join(errs...)
}
