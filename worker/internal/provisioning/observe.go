package provisioning

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/reads"
)

func (r *pass) observe(ctx context.Context, key client.ObjectKey, wl *kueue.Workload) (w world, err error) {
	if err := r.observeObjects(ctx, key, &w); err != nil || !needsNodes(wl) {
		return w, err
	}
	w.leftByKueue = r.kinds.UnservedOwner(wl) != nil
	if w.checks, err = r.observeChecks(ctx, wl); err != nil {
		return w, err
	}
	if w.flavors, err = reads.Flavors(ctx, r.cache, wl.Status.Admission); err != nil {
		return w, err
	}
	w.podSets, err = r.completed(ctx, wl)
	return w, err
}

func (r *pass) observeObjects(ctx context.Context, key client.ObjectKey, w *world) error {
	ofWorkload := []client.ListOption{client.InNamespace(key.Namespace), client.MatchingFields{byWorkload: key.Name}}
	var templates corev1.PodTemplateList
	if err := r.templates.List(ctx, &templates, ofWorkload...); err != nil {
		return fmt.Errorf("reading PodTemplates: %w", err)
	}
	for i := range templates.Items {
		w.templates = append(w.templates, &templates.Items[i])
	}
	if r.unserved != "" {
		w.requestsHidden = r.hidden
		return nil
	}

	var requests autoscaling.ProvisioningRequestList
	if err := r.requests.List(ctx, &requests, ofWorkload...); err != nil {
		return fmt.Errorf("reading ProvisioningRequests: %w", err)
	}
	for _, request := range requests.Items {
		w.requests = append(w.requests, &request)
		// A template that Kueue has handed over names no Workload.
		for _, name := range slices.Compact(slices.Sorted(slices.Values(templateNames(&request)))) {
			template, err := reads.Find[corev1.PodTemplate](ctx, r.templates, client.ObjectKey{Namespace: key.Namespace, Name: name})
			if err != nil {
				return err
			}
			if template != nil && owns(&request, template) && madeFor(template) == nil {
				w.templates = append(w.templates, template)
			}
		}
	}
	return nil
}

func (r *pass) observeChecks(ctx context.Context, wl *kueue.Workload) (map[string]settings, error) {
	checks := map[string]settings{}
	for _, entry := range wl.Status.AdmissionChecks {
		check, err := reads.Find[kueue.AdmissionCheck](ctx, r.cache, client.ObjectKey{Name: entry.Name})
		switch {
		case err != nil:
		case check != nil && isOurs(check):
			checks[entry.Name], err = readSettings(ctx, r.cache, check, r.unserved)
		case check == nil && consumedBy(entry) != "":
			// A run outlasts the checks that it passed, and still needs its nodes.
			checks[entry.Name] = settings{}
		}
		if err != nil {
			return nil, err
		}
	}
	return checks, nil
}
