package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
)

func setupPolicies(mgr manager.Manager) error {
	r := &policyReconciler{client: mgr.GetClient()}
	return builder.ControllerManagedBy(mgr).
		For(&regatta.DispatchPolicy{}).
		Watches(&kueue.MultiKueueConfig{}, &handler.EnqueueRequestForObject{}).
		Watches(&kueue.MultiKueueCluster{}, reads.Every(r.client, &regatta.DispatchPolicyList{}), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Complete(reconcile.AsReconciler(r.client, r))
}

// policyReconciler shows what each DispatchPolicy comes to, so that a misspelt name or label is seen.
type policyReconciler struct{ client client.Client }

func (r *policyReconciler) Reconcile(ctx context.Context, policy *regatta.DispatchPolicy) (reconcile.Result, error) {
	fleet, err := fleetNamed(ctx, r.client, policy.Name)
	if err != nil {
		return reconcile.Result{}, err
	}
	active := metav1.Condition{
		Type: regatta.DispatchPolicyActive, ObservedGeneration: policy.Generation,
		Status: metav1.ConditionTrue, Reason: kueue.AdmissionCheckActiveReasonActive, Message: fleet.roster(),
	}
	if fleet.Problem != "" {
		active.Status, active.Reason, active.Message = metav1.ConditionFalse, kueue.AdmissionCheckActiveReasonBadConfig, fleet.Problem
	}
	updated := policy.DeepCopy()
	meta.SetStatusCondition(&updated.Status.Conditions, active)
	return reconcile.Result{}, writes.IgnoreStale(writes.Status(ctx, r.client, policy, updated))
}

// roster lists the members by tier.
func (f Fleet) roster() string {
	inTier := func(tier int) string {
		names := slices.DeleteFunc(slices.Clone(f.Members), func(name string) bool { return f.Tiers[name] != tier })
		return fmt.Sprintf("%.1500s", strings.Join(names, ", "))
	}
	var parts []string
	for i, tier := range f.Policy.Tiers {
		parts = append(parts, tier.Name+": "+cmp.Or(inTier(i), "none"))
	}
	switch rest := inTier(len(f.Policy.Tiers)); {
	case len(parts) == 0:
		return rest
	case rest != "":
		parts = append(parts, "after the last tier: "+rest)
	}
	return strings.Join(parts, "; ")
}
