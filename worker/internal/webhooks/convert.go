package webhooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/regatta-fleet/regatta/api/kueue/v1beta1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/decode"
	"github.com/regatta-fleet/regatta/worker/internal/conversion"
)

// converter is the conversion webhook. The API server calls it before any
// validating webhook, so unlike controller-runtime's it reads objects with [decode].
type converter struct {
	scheme *runtime.Scheme
}

func newConverter() (converter, error) {
	scheme := runtime.NewScheme()
	return converter{scheme}, errors.Join(v1beta1.AddToScheme(scheme), kueue.AddToScheme(scheme))
}

func (c converter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "the body must be a ConversionReview with a request", http.StatusBadRequest)
		return
	}
	review.Request, review.Response = nil, c.answer(review.Request)
	w.Header().Set("Content-Type", "application/json")
	// Writing fails only once the API server has hung up, and it reports that itself.
	_ = json.NewEncoder(w).Encode(review)
}

func (c converter) answer(req *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse {
	converted := make([]runtime.RawExtension, len(req.Objects))
	for i, obj := range req.Objects {
		var err error
		if converted[i].Object, err = c.convert(obj.Raw, req.DesiredAPIVersion); err != nil {
			return &apiextensionsv1.ConversionResponse{UID: req.UID, Result: metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}}
		}
	}
	return &apiextensionsv1.ConversionResponse{UID: req.UID, ConvertedObjects: converted, Result: metav1.Status{Status: metav1.StatusSuccess}}
}

func (c converter) convert(raw []byte, apiVersion string) (runtime.Object, error) {
	var header struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name string }
	}
	if err := json.Unmarshal(raw, &header); err != nil {
		return nil, err
	}
	from, to := header.GroupVersionKind(), schema.FromAPIVersionAndKind(apiVersion, header.Kind)
	empty, err := c.scheme.New(from)
	if err != nil || from == to || !c.scheme.Recognizes(to) {
		return nil, fmt.Errorf("no conversion leads from %s to %s; install the CRDs of this release of Regatta", from, apiVersion)
	}
	obj, _, fault := decode.Object(raw, empty.DeepCopyObject)
	if fault != nil {
		return nil, fmt.Errorf("%s %q is invalid: %w", header.Kind, path.Join(header.Metadata.Namespace, header.Metadata.Name), fault)
	}
	if obj, err = conversion.Convert(obj); err != nil {
		return nil, err
	}
	obj.GetObjectKind().SetGroupVersionKind(to)
	return obj, nil
}
