package jobwebhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// refuseUnheld answers for an object that newly names a queue. If nothing has held it
// back, it would run at once and be charged to nobody.
func (w *webhooks) refuseUnheld(ctx context.Context, request admission.Request) admission.Response {
	gvk := schema.GroupVersionKind(request.Kind)
	var object metav1.PartialObjectMetadata
	if err := json.Unmarshal(request.Object.Raw, &object); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if jobs.QueueName(&object) == "" || w.kinds.External(gvk.GroupKind()) || w.deployments && gvk.GroupKind() == deploymentKind {
		return admission.Allowed("")
	}
	switch managed, err := w.scope.Manages(ctx, &object); {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case !managed:
		// It may have inherited the label. It is its parent that gets queued or refused.
		return admission.Allowed("")
	}

	remedy := "Switch it on in integrations.frameworks or define it with a JobKind"
	switch entry, defined := w.kinds.Entry(gvk.GroupKind()); {
	case !defined:
	case entry.Kind.GVK() != gvk && entry.State != jobs.Served:
		remedy = fmt.Sprintf("Submit it as %s", entry.Kind.GVK().GroupVersion())
	case request.Operation != admissionv1.Create:
		return admission.Allowed("")
	default:
		if job, err := decode(entry.Kind, request.Object); err == nil && job.Suspended() || entry.Kind.GVK() != gvk {
			return admission.Allowed("")
		}
		return admission.Denied(fmt.Sprintf("Regatta is only just starting to queue the kind %s, and has not held this one back. Try again.", gvk.Kind))
	}
	return admission.Denied(fmt.Sprintf(
		"Regatta does not queue the kind %s, so this one would run outside the quota of queue %q. %s, or remove the label %s to run it unqueued.",
		gvk.Kind, jobs.QueueName(&object), remedy, kueue.QueueLabel))
}
