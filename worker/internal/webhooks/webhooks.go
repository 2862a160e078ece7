// Package webhooks serves the admission and conversion webhooks of Kueue's own kinds.
//
// It only decodes and answers: the rules are in package validation, and the
// conversions in package conversion. No handler reads from the cluster, so all of
// them work on every replica from the moment that it listens.
//
// Start at [Setup]. The paths are those of manifests/webhooks/queueing.yaml.
package webhooks

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/decode"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/review"
	"github.com/regatta-fleet/regatta/worker/internal/validation"
)

// Setup registers the webhooks with mgr's server.
func Setup(mgr manager.Manager, cfg *config.Configuration, kinds *jobs.Registry) error {
	converter, err := newConverter()
	if err != nil {
		return err
	}
	server := mgr.GetWebhookServer()
	server.Register("/convert", converter)
	for path, handler := range handlers(cfg, kinds) {
		server.Register(path, &admission.Webhook{Handler: handler})
	}
	return nil
}

func handlers(cfg *config.Configuration, kinds *jobs.Registry) map[string]admission.HandlerFunc {
	return map[string]admission.HandlerFunc{
		"/mutate/in-use": addInUseFinalizer,

		"/validate/clusterqueue":      judge(validation.ClusterQueueUnder(cfg)),
		"/validate/cohort":            judge(validation.Cohort),
		"/validate/jobkind":           judge(validation.JobKind),
		"/validate/localqueue":        judge(validation.LocalQueue),
		"/validate/multikueuecluster": judge(validation.MultiKueueCluster),
		"/validate/resourceflavor":    judge(validation.ResourceFlavor),
		"/validate/workload":          judge(validation.WorkloadAmong(kinds)),
		"/validate/workload-status":   judge(validation.WorkloadStatus),

		"/warn/v1beta1-admissioncheck": judge(validation.V1beta1AdmissionCheck),
		"/warn/v1beta1-clusterqueue":   judge(validation.V1beta1ClusterQueue),
	}
}

// judge answers with the verdict of rules, and refuses what cannot be decoded.
func judge[T any](rules func(old, obj *T) validation.Verdict) admission.HandlerFunc {
	return func(_ context.Context, req admission.Request) admission.Response {
		obj, unknown, fault := decode.Object(req.Object.Raw, decode.Blank[T])
		if fault != nil {
			return review.RefuseRequest(req, field.ErrorList{fault})
		}
		var old *T
		if req.Operation == admissionv1.Update {
			// A stored object that cannot be decoded counts as none, so that it can be repaired.
			old, _, _ = decode.Object(req.OldObject.Raw, decode.Blank[T])
		}
		verdict := rules(old, obj)
		if len(verdict.Errors) > 0 {
			return review.RefuseRequest(req, verdict.Errors)
		}
		// The API server warns of unknown fields, but it cannot see into a pod template.
		if req.SubResource == "" {
			for _, problem := range unknown {
				verdict.Warnings = append(verdict.Warnings, fmt.Sprintf("%v: Regatta does not act on it; check its spelling", problem))
			}
		}
		return admission.Allowed("").WithWarnings(verdict.Warnings...)
	}
}

// addInUseFinalizer protects an object from its creation on, which leaves no moment
// in which it could be used and deleted before the controller has seen it.
func addInUseFinalizer(_ context.Context, req admission.Request) admission.Response {
	obj, _, fault := decode.Object(req.Object.Raw, decode.Blank[metav1.PartialObjectMetadata])
	switch {
	case fault != nil:
		return admission.Errored(http.StatusBadRequest, fault)
	case slices.Contains(obj.Finalizers, kueue.ResourceInUseFinalizerName):
		return admission.Allowed("")
	}
	return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/finalizers", append(obj.Finalizers, kueue.ResourceInUseFinalizerName)))
}
