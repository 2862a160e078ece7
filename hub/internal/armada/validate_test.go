package armada

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// The API server lets any exponent through, and one of nine digits takes minutes to parse.
func TestAPriorityFactorIsRefusedByName(t *testing.T) {
	for factor, allowed := range map[string]bool{"2": true, "1e3": true, "500m": false, "1e99999": false, "1e-999999999": false} {
		var request admission.Request
		request.Object.Raw = fmt.Appendf(nil, `{"metadata": {"name": "q"}, "spec": {"priorityFactor": %q}}`, factor)
		response := reviewQueue(t.Context(), request)
		if response.Allowed != allowed || !allowed && !strings.Contains(response.Result.Message, "spec.priorityFactor") {
			t.Errorf("With %s: %v", factor, response.Result)
		}
	}
}
