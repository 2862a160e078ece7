package jobwebhook

import (
	"context"
	"encoding/json"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
	"github.com/regatta-fleet/regatta/internal/review"
)

var deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment").GroupKind()

// handedDown are the labels that a Deployment passes on to its Pods.
var handedDown = []string{kueue.QueueLabel, kueue.WorkloadPriorityClassLabel, kueue.MaxExecTimeSecondsLabel}

// mutateDeployment has each Pod of a Deployment queued by itself, so that it serves with as
// many as fit. A change to its labels changes the template, and so replaces the Pods.
func (w *webhooks) mutateDeployment(ctx context.Context, request admission.Request) admission.Response {
	var deployment, old appsv1.Deployment
	if err := json.Unmarshal(request.Object.Raw, &deployment); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if request.OldObject.Raw != nil {
		if err := json.Unmarshal(request.OldObject.Raw, &old); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
	}
	managed, err := w.scope.Manages(ctx, &deployment)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if errs := jobs.NewFaults(malformed(&deployment), malformed(&old)); managed && len(errs) > 0 {
		return review.Refuse(deploymentKind, deployment.Name, errs)
	}

	changed := deployment.DeepCopy()
	template := &changed.Spec.Template.ObjectMeta
	for _, key := range handedDown {
		if value, set := deployment.Labels[key]; set && managed {
			metav1.SetMetaDataLabel(template, key, value)
		} else if was, had := old.Labels[key]; had && !set && template.Labels[key] == was {
			delete(template.Labels, key)
		}
	}
	if template.Labels[kueue.QueueLabel] == "" {
		delete(template.Annotations, kueue.SuspendedByParentAnnotation)
	} else if managed {
		metav1.SetMetaDataAnnotation(template, kueue.SuspendedByParentAnnotation, frameworks.Deployment)
	}
	response, err := patch(&deployment, changed)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return response
}
