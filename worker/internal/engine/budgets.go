package engine

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/budget"
)

// budgets is what the loop knows of the tenants' budgets.
type budgets struct {
	trees *budget.Trees
	// inForce says that there are some, and stale that they may have changed since the last pass.
	inForce, stale bool
	// objects has the last version of each that defines them.
	objects map[string]client.Object
	// sliceLabels has the slice that a namespace names.
	sliceLabels map[string]string
}

// budgetInputs notes the changes that are more than a status.
func (e *Engine) budgetInputs() (all []input) {
	key := func(object client.Object) string { return string(object.GetUID()) }
	for _, kind := range e.tenants.Watched() {
		all = append(all, input{kind, func(object client.Object) {
			old := e.budgets.objects[key(object)]
			e.budgets.objects[key(object)], e.budgets.stale = object, e.budgets.stale || old == nil || !sameBudget(old, object)
		}, func(object client.Object) {
			delete(e.budgets.objects, key(object))
			e.budgets.stale = true
		}})
	}
	return all
}

func sameBudget(old, updated client.Object) bool {
	// Its status is no subresource, and so counts towards its generation.
	if a, isSubtree := old.(*mcad.QuotaSubtree); isSubtree {
		b := updated.(*mcad.QuotaSubtree)
		return a.Labels[mcad.TreeLabel] == b.Labels[mcad.TreeLabel] && equality.Semantic.DeepEqual(a.Spec, b.Spec)
	}
	return old.GetGeneration() == updated.GetGeneration()
}

// refreshBudgets gives the core the budgets as they are now, and says anew who each Workload is to them.
func (e *Engine) refreshBudgets(ctx context.Context) error {
	if !e.budgets.stale {
		return nil
	}
	trees, err := e.tenants.Trees(ctx)
	if err != nil {
		return err
	}
	slices, err := e.tenants.Slices(ctx)
	if err != nil {
		return err
	}
	var ledgers []func() admit.Ledger
	if len(trees.All()) > 0 {
		ledgers = append(ledgers, trees.Ledger)
	}
	if !slices.Empty() {
		workers, err := e.tenants.Workers(ctx)
		if err != nil {
			return err
		}
		ledgers = append(ledgers, slices.Ledger(workers))
	}
	e.budgets.trees, e.budgets.inForce, e.budgets.stale = trees, ledgers != nil, false
	e.core.SetBudgets(ledgers)
	for _, t := range e.workloads {
		if t.described != nil {
			e.feed(ctx, t)
		}
	}
	return nil
}

// tenantOf returns who wl is to the budgets, and a text that differs where they would treat two Workloads differently.
func (e *Engine) tenantOf(ctx context.Context, wl *kueue.Workload) (tenant admit.Tenant, class string, err error) {
	if !e.budgets.inForce {
		return tenant, "", nil
	}
	slice, perPod, err := e.tenants.PerPod(ctx, wl)
	if tenant.Labels, tenant.PerPod = wl.Labels, perPod; slice != nil {
		tenant.Slice, class = slice.Name, wl.Namespace
	}
	leaves := []string{tenant.Slice, class}
	for _, tree := range e.budgets.trees.All() {
		leaves = append(leaves, tree.LeafName(wl.Labels))
	}
	return tenant, fmt.Sprint(leaves, perPod), err
}
