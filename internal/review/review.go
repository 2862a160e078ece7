// Package review words the answers of validating webhooks, so that a refusal reads as
// the API server's own do.
//
// Start at [Judge].
package review

import (
	"context"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/regatta-fleet/regatta/internal/decode"
)

// Judge answers with the faults and warnings that rules find in the object to be
// written, and refuses one that cannot be decoded.
func Judge[T any](rules func(context.Context, *T) (field.ErrorList, []string, error)) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		object, _, fault := decode.Object(request.Object.Raw, decode.Blank[T])
		if fault != nil {
			return RefuseRequest(request, field.ErrorList{fault})
		}
		faults, warnings, err := rules(ctx, object)
		switch {
		case err != nil:
			return admission.Errored(http.StatusInternalServerError, err)
		case len(faults) > 0:
			return RefuseRequest(request, faults)
		}
		return admission.Allowed("").WithWarnings(warnings...)
	}
}

// Refuse answers that the named object is invalid.
func Refuse(kind schema.GroupKind, name string, faults field.ErrorList) admission.Response {
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &apierrors.NewInvalid(kind, name, faults).ErrStatus}}
}

// RefuseRequest is [Refuse] for the object that request names.
func RefuseRequest(request admission.Request, faults field.ErrorList) admission.Response {
	return Refuse(schema.GroupVersionKind(request.Kind).GroupKind(), request.Name, faults)
}
