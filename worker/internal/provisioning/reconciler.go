package provisioning

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
)

const (
	// A request that was refused is tried again after refusalPause, since what
	// refused it, such as a ResourceQuota or a webhook, is not watched.
	refusalPause = 10 * time.Second
	cacheLag     = time.Second
)

// reconciler serves one Workload's name, so it also sees to what a deleted Workload left.
type reconciler struct {
	// client and templates wait for our own writes, cache does not, and server has no cache.
	client, templates client.Client
	cache, server     client.Reader

	api       func() *access
	kinds     *jobs.Registry
	completed func(context.Context, *kueue.Workload) ([]kueue.PodSet, error)
}

// A pass is one reconciliation, for which it is settled whether requests are served.
type pass struct {
	*reconciler
	*access
}

func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &pass{r, r.api()}
	if p.access == nil {
		return reconcile.Result{}, nil
	}
	wl, err := reads.Find[kueue.Workload](ctx, r.client, req.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	w, err := p.observe(ctx, req.NamespacedName, wl)
	if err != nil {
		return reconcile.Result{}, err
	}
	plan := decide(wl, w)
	if len(plan.remove) > 0 {
		// Nodes that are given up may take hours to get back.
		if current, err := r.isCurrent(ctx, req.NamespacedName, wl); err != nil {
			return reconcile.Result{}, err
		} else if !current {
			return reconcile.Result{RequeueAfter: cacheLag}, nil
		}
	}
	return p.carryOut(ctx, wl, plan)
}

// isCurrent reports whether the API server agrees with the cache about a Workload.
func (r *reconciler) isCurrent(ctx context.Context, key client.ObjectKey, cached *kueue.Workload) (bool, error) {
	wl, err := reads.Find[kueue.Workload](ctx, r.server, key)
	return !needsNodes(wl) && !needsNodes(cached) || wl != nil && cached != nil && wl.ResourceVersion == cached.ResourceVersion, err
}

func (r *pass) carryOut(ctx context.Context, wl *kueue.Workload, plan plan) (result reconcile.Result, _ error) {
	for _, object := range plan.remove {
		err := r.clientFor(object).Delete(writes.Urgent(ctx), object, client.Preconditions{UID: new(object.GetUID())})
		if writes.IgnoreStale(err) != nil {
			return result, fmt.Errorf("deleting %T %q: %w", object, object.GetName(), err)
		}
	}
	for _, o := range plan.orders {
		switch err := r.place(ctx, o); {
		case apierrors.IsInvalid(err):
			plan.answers = append(plan.answers, o.failed(fmt.Sprintf("Its ProvisioningRequest is not valid: %v", err)))
		case isRefusal(err):
			plan.answers = append(plan.answers, o.pending("Its ProvisioningRequest cannot be created, and is tried again: %v", err))
			result.RequeueAfter = refusalPause
		case err != nil:
			return reconcile.Result{}, fmt.Errorf("creating the request of check %q: %w", o.check, err)
		}
	}
	for _, h := range plan.handOvers {
		owned := h.template.DeepCopy()
		owned.OwnerReferences = controlledBy(h.to, requestKind)
		if err := writes.IgnoreStale(writes.Object(ctx, r.templates, h.template, owned)); err != nil {
			return reconcile.Result{}, fmt.Errorf("handing PodTemplate %q to its request: %w", owned.Name, err)
		}
	}
	if err := writes.IgnoreStale(r.store(ctx, wl, plan.answers)); err != nil {
		return reconcile.Result{}, fmt.Errorf("answering: %w", err)
	}
	for _, template := range plan.restore {
		err := r.templates.Create(ctx, template)
		if client.IgnoreAlreadyExists(err) != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return reconcile.Result{}, fmt.Errorf("making PodTemplate %q again: %w", template.Name, err)
		}
	}
	return result, nil
}

// isRefusal reports whether the API server has given a reason that a person should see.
func isRefusal(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsConflict(err)
}

// place creates an order's objects under the first name that is free.
func (r *pass) place(ctx context.Context, o *order) (err error) {
	for _, name := range o.names() {
		if err = r.create(ctx, o, o.objects(name)); !apierrors.IsAlreadyExists(err) {
			break
		}
	}
	return err
}

func (r *pass) create(ctx context.Context, o *order, objects []client.Object) error {
	for _, object := range objects {
		err := r.clientFor(object).Create(ctx, object)
		if apierrors.IsAlreadyExists(err) {
			switch err := r.server.Get(ctx, client.ObjectKeyFromObject(object), object); {
			case err == nil && o.made(object):
				continue
			case client.IgnoreNotFound(err) != nil:
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *pass) clientFor(object client.Object) client.Client {
	if _, isTemplate := object.(*corev1.PodTemplate); isTemplate {
		return r.templates
	}
	return r.requests
}

func (r *reconciler) store(ctx context.Context, wl *kueue.Workload, answers []kueue.AdmissionCheckState) error {
	if len(answers) == 0 {
		return nil
	}
	answered := wl.DeepCopy()
	// Any answer may admit wl, so those that hold it back must be in first.
	for _, ready := range []bool{false, true} {
		for _, answer := range answers {
			if (answer.State == kueue.CheckStateReady) == ready {
				workload.SetCheck(answered, answer, time.Now())
			}
		}
	}
	return writes.WorkloadStatus(ctx, r.client, wl, answered)
}
