package history

import (
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
	"github.com/regatta-fleet/regatta/internal/views"
)

func TestWitness(t *testing.T) {
	deactivate := func(user, version string, dryRun bool) admissionv1.AdmissionRequest {
		const spec = `"},"spec":{"active":`
		return admissionv1.AdmissionRequest{
			Operation: admissionv1.Update, Kind: metav1.GroupVersionKind{Group: kueue.Group, Kind: "Workload"},
			UserInfo: authenticationv1.UserInfo{Username: user}, DryRun: &dryRun,
			OldObject: runtime.RawExtension{Raw: []byte(`{"metadata":{"uid":"a","resourceVersion":"` + version + spec + `true}}`)},
			Object:    runtime.RawExtension{Raw: []byte(`{"metadata":{"uid":"a","resourceVersion":"` + version + spec + `false}}`)},
		}
	}
	for name, test := range map[string]struct {
		requests []admissionv1.AdmissionRequest
		after    time.Duration
		want     string
	}{
		"the last to ask":                {requests: []admissionv1.AdmissionRequest{deactivate("eve", "7", false), deactivate("ann", "7", false)}, want: "ann"},
		"not a dry run":                  {requests: []admissionv1.AdmissionRequest{deactivate("ann", "7", false), deactivate("eve", "7", true)}, want: "ann"},
		"not one about another version":  {requests: []admissionv1.AdmissionRequest{deactivate("eve", "6", false)}},
		"not one that came to nothing":   {requests: []admissionv1.AdmissionRequest{deactivate("eve", "7", false)}, after: 2 * wishLife},
		"what cannot be read is allowed": {requests: []admissionv1.AdmissionRequest{{Operation: admissionv1.Delete}}},
	} {
		var w witness
		for _, request := range test.requests {
			if !w.Handle(t.Context(), admission.Request{AdmissionRequest: request}).Allowed {
				t.Errorf("%s: a request was refused", name)
			}
		}
		causes := facts.Causes(views.JobDeactivated, &metav1.ObjectMeta{UID: "a", ResourceVersion: "7"})
		got, _ := w.whoAsked(causes, time.Now().Add(test.after))
		if again, _ := w.whoAsked(causes, time.Now()); got != test.want || again != "" {
			t.Errorf("%s: got %q and then %q, want %q once", name, got, again, test.want)
		}
	}
}
