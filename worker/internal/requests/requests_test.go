package requests

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Watching a kind that is not served would keep the whole controller from starting.
func TestClusterWithoutTheDeviceAPI(t *testing.T) {
	for name, groups := range map[string]string{
		"no such group":   `[]`,
		"only as v1beta1": `[{"name":"resource.k8s.io","versions":[{"groupVersion":"resource.k8s.io/v1beta1","version":"v1beta1"}]}]`,
	} {
		t.Run(name, func(t *testing.T) {
			discovery := http.NewServeMux()
			for path, reply := range map[string]string{"/api": `{"versions":["v1"]}`, "/apis": `{"groups":` + groups + `}`} {
				discovery.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "application/json")
					_, _ = io.WriteString(w, reply)
				})
			}
			server := httptest.NewServer(discovery)
			defer server.Close()
			old, err := cluster.New(&rest.Config{Host: server.URL})
			if err != nil {
				t.Fatal(err)
			}

			r, err := New(old, config.Resources{DeviceClassMappings: []config.DeviceClassMapping{{Name: "gpus", DeviceClassNames: []string{"gpu"}}}}, nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, kind := range r.Watched() {
				if _, ok := kind.(*resourcev1.ResourceClaimTemplate); ok {
					t.Error("ResourceClaimTemplates are watched")
				}
			}
			claiming := &corev1.PodSpec{ResourceClaims: []corev1.PodResourceClaim{{Name: "c", ResourceClaimTemplateName: new("gpu")}}}
			if _, err := r.charge(t.Context(), "team", claiming, nil, workload.PodRequests); err == nil || !strings.Contains(err.Error(), "resource.k8s.io/v1") {
				t.Errorf("a claim got the error %v, want one that names the missing API", err)
			}
		})
	}
}
