// Package checks serves the AdmissionChecks whose controller is MultiKueue's: it
// finds the workers and the DispatchPolicy behind one, and says whether it can be used.
//
// Start at [Resolve]. Dispatch, the automated quota and the doctor all ask it, so they
// agree on a queue's workers. A policy that cannot be read yields none, and never a guess.
package checks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// Setup adds to mgr the controllers that keep the Active condition of each check and policy.
func Setup(mgr manager.Manager) error {
	r := &reconciler{client: mgr.GetClient()}
	everyCheck := reads.Every(r.client, &kueue.AdmissionCheckList{})
	return errors.Join(setupPolicies(mgr), builder.ControllerManagedBy(mgr).Named("multikueue-check").
		For(&kueue.AdmissionCheck{}).
		Watches(&kueue.MultiKueueConfig{}, everyCheck).
		Watches(&regatta.DispatchPolicy{}, everyCheck).
		Watches(&kueue.MultiKueueCluster{}, everyCheck).
		Complete(reconcile.AsReconciler(r.client, r)))
}

type reconciler struct{ client client.Client }

func (r *reconciler) Reconcile(ctx context.Context, check *kueue.AdmissionCheck) (reconcile.Result, error) {
	if check.Spec.ControllerName != kueue.MultiKueueControllerName {
		return reconcile.Result{}, nil
	}
	fleet, err := Resolve(ctx, r.client, check)
	if err != nil {
		return reconcile.Result{}, err
	}
	var clusters kueue.MultiKueueClusterList
	if err := r.client.List(ctx, &clusters); err != nil {
		return reconcile.Result{}, err
	}

	active := activity(fleet.Members, fleet.Problem, clusters.Items)
	active.Type, active.ObservedGeneration = kueue.AdmissionCheckActive, check.Generation
	updated := check.DeepCopy()
	meta.SetStatusCondition(&updated.Status.Conditions, active)
	return reconcile.Result{}, writes.IgnoreStale(writes.Status(ctx, r.client, check, updated))
}

func activity(members []string, problem string, clusters []kueue.MultiKueueCluster) metav1.Condition {
	if problem != "" {
		return metav1.Condition{Status: metav1.ConditionFalse, Reason: kueue.AdmissionCheckActiveReasonBadConfig, Message: problem}
	}
	active := map[string]bool{}
	for i := range clusters {
		active[clusters[i].Name] = meta.IsStatusConditionTrue(clusters[i].Status.Conditions, kueue.MultiKueueClusterActive)
	}
	var unusable []string
	for _, name := range members {
		switch isActive, exists := active[name]; {
		case !exists:
			unusable = append(unusable, fmt.Sprintf("%q does not exist", name))
		case !isActive:
			unusable = append(unusable, fmt.Sprintf("%q is not active", name))
		}
	}

	detail := fmt.Sprintf("MultiKueueCluster %s. See kubectl describe multikueueclusters.", strings.Join(unusable, ", "))
	switch len(unusable) {
	case len(members):
		return metav1.Condition{
			Status: metav1.ConditionFalse, Reason: kueue.AdmissionCheckActiveReasonNoUsableClusters, Message: "No worker can be used: " + detail,
		}
	case 0:
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: kueue.AdmissionCheckActiveReasonActive, Message: "All its workers are active."}
	}
	return metav1.Condition{
		Status: metav1.ConditionTrue, Reason: kueue.AdmissionCheckActiveReasonSomeActiveClusters, Message: "Some workers cannot be used: " + detail,
	}
}
