package jobwebhook

import (
	"context"
	"encoding/json"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// guardSubmitter puts right the submitter of a job or a Workload. It does not refuse
// a wrong one, or "kubectl replace" and a copied manifest would stop working.
func (w *webhooks) guardSubmitter(_ context.Context, request admission.Request) admission.Response {
	object := &metav1.PartialObjectMetadata{}
	if err := json.Unmarshal(request.Object.Raw, object); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	var old *metav1.PartialObjectMetadata
	if len(request.OldObject.Raw) > 0 {
		if err := json.Unmarshal(request.OldObject.Raw, &old); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
	}
	corrected := object.DeepCopy()
	if submitter := w.submitterOf(object, old, request.UserInfo.Username); submitter == "" {
		delete(corrected.Annotations, regatta.SubmitterAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&corrected.ObjectMeta, regatta.SubmitterAnnotation, submitter)
	}
	response, err := patch(object, corrected)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return response
}

// submitterOf returns who submitted an object that user creates (old is nil) or updates.
func (w *webhooks) submitterOf(object, old *metav1.PartialObjectMetadata, user string) string {
	switch {
	case old == nil && w.isHub:
		return user
	case old == nil:
		// A worker takes the word of whoever may send it jobs.
		return object.Annotations[regatta.SubmitterAnnotation]
	case w.isHub && object.Kind != "Workload" && jobs.QueueName(old) == "" && jobs.QueueName(object) != "":
		// While it named no queue, nothing guarded the annotation.
		return user
	}
	return old.Annotations[regatta.SubmitterAnnotation]
}
