package engine

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

// An input is a kind that decisions depend on, and what the loop does with its objects.
type input struct {
	kind        client.Object
	set, remove func(client.Object)
}

func inputOf[T client.Object](kind T, set, remove func(T)) input {
	return input{kind, func(o client.Object) { set(o.(T)) }, func(o client.Object) { remove(o.(T)) }}
}

// inputs lists all that the loop always watches. Workloads come last, so that a rebuild
// looks at each of them once.
func (e *Engine) inputs(ctx context.Context) []input {
	all := []input{
		inputOf(&corev1.Namespace{},
			e.setNamespace,
			func(ns *corev1.Namespace) { e.core.DeleteNamespace(ns.Name) }),
		inputOf(&kueue.ResourceFlavor{}, e.setFlavor, e.removeFlavor),
		inputOf(&kueue.Topology{}, e.setTopology, e.removeTopology),
		inputOf(&kueue.AdmissionCheck{}, e.setCheck, e.removeCheck),
		inputOf(&kueue.Cohort{}, e.setCohort, e.removeCohort),
		inputOf(&kueue.ClusterQueue{}, e.setClusterQueue, e.removeClusterQueue),
		inputOf(&kueue.LocalQueue{}, e.setLocalQueue, e.removeLocalQueue),
	}
	all = append(all, e.budgetInputs()...)
	recount := func(changed client.Object) { e.recountRequests(ctx, changed) }
	for _, kind := range e.requests.Watched() {
		all = append(all, input{kind, recount, recount})
	}
	return append(all, inputOf(&kueue.Workload{},
		func(wl *kueue.Workload) { e.setWorkload(ctx, wl) }, e.removeWorkload))
}

// handler passes a watch's events to the loop.
func (in input) handler(to *inbox) toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(added any) { to.post(func() { in.set(added.(client.Object)) }) },
		UpdateFunc: func(old, updated any) {
			before, after := old.(client.Object), updated.(client.Object)
			switch {
			case before.GetUID() != after.GetUID():
				// A watch that was interrupted shows a namesake as an update.
				to.post(func() { in.remove(before); in.set(after) })
			case before.GetResourceVersion() != after.GetResourceVersion():
				to.post(func() { in.set(after) })
			}
		},
		DeleteFunc: func(deleted any) {
			if missed, ok := deleted.(toolscache.DeletedFinalStateUnknown); ok {
				deleted = missed.Obj
			}
			to.post(func() { in.remove(deleted.(client.Object)) })
		},
	}
}

func (e *Engine) setNamespace(ns *corev1.Namespace) {
	e.core.SetNamespace(ns.Name, ns.Labels)
	if slice := ns.Labels[kubeslice.SliceLabel]; slice != e.budgets.sliceLabels[ns.Name] {
		e.budgets.sliceLabels[ns.Name], e.budgets.stale = slice, true
	}
}

func (e *Engine) setFlavor(flavor *kueue.ResourceFlavor) {
	e.reconfigured = true
	e.core.SetFlavor(flavor)
}

func (e *Engine) removeFlavor(flavor *kueue.ResourceFlavor) {
	e.reconfigured = true
	e.core.DeleteFlavor(flavor.Name)
}

func (e *Engine) setTopology(topology *kueue.Topology) {
	e.reconfigured = true
	e.core.SetTopology(topology)
}

func (e *Engine) removeTopology(topology *kueue.Topology) {
	e.reconfigured = true
	e.core.DeleteTopology(topology.Name)
}

func (e *Engine) setCheck(check *kueue.AdmissionCheck) {
	e.reconfigured = true
	e.core.SetAdmissionCheck(check)
}

func (e *Engine) removeCheck(check *kueue.AdmissionCheck) {
	e.reconfigured = true
	e.core.DeleteAdmissionCheck(check.Name)
}

func (e *Engine) setCohort(cohort *kueue.Cohort) {
	old := e.cohorts[cohort.Name]
	e.reconfigured = e.reconfigured || old == nil || old.Generation != cohort.Generation
	e.touched.Cohorts = append(e.touched.Cohorts, cohort.Name)
	e.cohorts[cohort.Name] = cohort
	e.core.SetCohort(cohort)
	if old != nil && old.Spec.ParentName != cohort.Spec.ParentName {
		e.forgetIfUnused(old.Spec.ParentName)
	}
}

func (e *Engine) removeCohort(cohort *kueue.Cohort) {
	e.reconfigured = true
	delete(e.cohorts, cohort.Name)
	e.core.DeleteCohort(cohort.Name)
	e.forgetIfUnused(cohort.Name)
	e.forgetIfUnused(cohort.Spec.ParentName)
}

func (e *Engine) setClusterQueue(cq *kueue.ClusterQueue) {
	old := e.clusterQueues[cq.Name]
	e.reconfigured = e.reconfigured || old == nil || old.Generation != cq.Generation
	e.touched.ClusterQueues = append(e.touched.ClusterQueues, cq.Name)
	e.clusterQueues[cq.Name] = cq
	e.core.SetClusterQueue(cq)
	if old != nil && old.Spec.CohortName != cq.Spec.CohortName {
		e.forgetIfUnused(old.Spec.CohortName)
	}
}

func (e *Engine) removeClusterQueue(cq *kueue.ClusterQueue) {
	e.reconfigured = true
	delete(e.clusterQueues, cq.Name)
	e.core.DeleteClusterQueue(cq.Name)
	metrics.ForgetClusterQueue(cq.Name)
	e.forgetIfUnused(cq.Spec.CohortName)
}

func (e *Engine) setLocalQueue(lq *kueue.LocalQueue) {
	key := client.ObjectKeyFromObject(lq)
	old := e.localQueues[key]
	e.reconfigured = e.reconfigured || old == nil || old.Generation != lq.Generation
	e.touched.LocalQueues = append(e.touched.LocalQueues, key)
	e.localQueues[key] = lq
	e.core.SetLocalQueue(lq)
	if e.isMeasured(old) && !e.isMeasured(lq) {
		metrics.ForgetLocalQueue(key)
	}
}

func (e *Engine) removeLocalQueue(lq *kueue.LocalQueue) {
	key := client.ObjectKeyFromObject(lq)
	delete(e.localQueues, key)
	e.core.DeleteLocalQueue(key)
	metrics.ForgetLocalQueue(key)
}
