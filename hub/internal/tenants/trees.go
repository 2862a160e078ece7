package tenants

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// Reasons of a QuotaSubtree's Active condition, besides those of a [budget.Fault].
const (
	reasonActive        = "Active"
	reasonIgnored       = "Ignored"
	reasonNoDefaultLeaf = "NoDefaultLeaf"
)

// treeReporter writes the status of every QuotaSubtree, under one request.
type treeReporter struct {
	client     client.Client
	cache      client.Reader
	events     events.EventRecorder
	budgets    *tenancy.Reader
	namespaces []string
}

func setupTrees(mgr manager.Manager, cfg config.MCAD, budgets *tenancy.Reader) error {
	all := func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} }
	return builder.ControllerManagedBy(mgr).Named("quota-trees").
		Watches(&mcad.QuotaSubtree{}, handler.EnqueueRequestsFromMapFunc(all)).
		Watches(&kueue.Workload{}, soon(all)).
		Complete(&treeReporter{client: mgr.GetClient(), cache: mgr.GetCache(), events: mgr.GetEventRecorder("regatta"), budgets: budgets, namespaces: cfg.Namespaces})
}

func (r *treeReporter) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	var subtrees mcad.QuotaSubtreeList
	if err := r.client.List(ctx, &subtrees); err != nil || len(subtrees.Items) == 0 {
		return reconcile.Result{}, err
	}
	trees, err := r.budgets.Trees(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	holders, err := workloads(ctx, r.cache, workload.HoldsQuota)
	if err != nil {
		return reconcile.Result{}, err
	}
	var uses []budget.Use
	for i := range holders {
		uses = append(uses, budget.Use{Labels: holders[i].Labels, Usage: workload.Usage(&holders[i])})
	}

	var errs []error
	for i := range subtrees.Items {
		stored, updated := &subtrees.Items[i], subtrees.Items[i].DeepCopy()
		active, news := showSubtree(updated, trees, uses, r.namespaces)
		err := writes.Object(ctx, r.client, stored, updated)
		// MCAD's own CRD drops the condition, and the same news must not then be told at each pass.
		if err == nil && news && active.Reason != reasonActive && updated.ResourceVersion != stored.ResourceVersion {
			r.events.Eventf(stored, nil, corev1.EventTypeWarning, active.Reason, "BuildTree", "%.1000s", active.Message)
		}
		errs = append(errs, writes.IgnoreStale(err))
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// showSubtree fills in subtree's status, and returns its condition and whether that has changed.
func showSubtree(subtree *mcad.QuotaSubtree, trees *budget.Trees, uses []budget.Use, namespaces []string) (metav1.Condition, bool) {
	status := &mcad.QuotaSubtreeStatus{Children: []mcad.Allocation{}, TotalAllocation: mcad.Allocation{Name: subtree.Name, Namespace: subtree.Namespace}}
	if subtree.Status != nil {
		status.Conditions = subtree.Status.Conditions
	}
	subtree.Status = status

	active := metav1.Condition{Type: mcad.Active, Status: metav1.ConditionFalse, Reason: reasonIgnored}
	tree, faults := trees.Named(subtree.Labels[mcad.TreeLabel]), trees.Faults(subtree.UID)
	if tree == nil || !slices.Contains(namespaces, subtree.Namespace) {
		active.Message = fmt.Sprintf("It has no effect. A QuotaSubtree needs the label %q, and must be in one of the namespaces %s.",
			mcad.TreeLabel, strings.Join(namespaces, ", "))
		return active, meta.SetStatusCondition(&status.Conditions, active)
	}
	status.Children, status.TotalAllocation.Allocated = tree.Status(subtree, uses)
	var warning string
	if !tree.HasLeaf(mcad.DefaultLeaf) {
		warning = fmt.Sprintf("Tree %q has no leaf %q, so every job without the label %[1]s waits, in every namespace.", tree.Name, mcad.DefaultLeaf)
	}
	switch {
	case len(faults) > 0:
		active.Reason = faults[0].Reason
		for _, fault := range faults[:min(len(faults), 10)] {
			active.Message = strings.TrimSpace(active.Message + " " + fault.Message)
		}
		active.Message = strings.TrimSpace(active.Message + " " + warning)
	case warning != "":
		active.Status, active.Reason, active.Message = metav1.ConditionTrue, reasonNoDefaultLeaf, warning
	default:
		active.Status, active.Reason, active.Message = metav1.ConditionTrue, reasonActive, "Its nodes are in their tree."
	}
	return active, meta.SetStatusCondition(&status.Conditions, active)
}
