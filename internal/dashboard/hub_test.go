package dashboard

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/regatta-fleet/regatta/internal/views"
)

const (
	viewsRoot = "/apis/views.regatta-fleet.io/v1alpha1"
	inTeam    = viewsRoot + "/namespaces/team"
	trainPath = "/apis/batch/v1/namespaces/team/jobs/train"
)

var train = views.Job{
	ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "job-train", UID: "w1"},
	Object:     views.Object{APIVersion: "batch/v1", Kind: "Job", Name: "train", UID: "j1"},
	State:      views.Running,
}

// fakeHub is an API server that serves what a test gives it, and notes each call.
type fakeHub struct {
	*http.ServeMux
	config *rest.Config

	mu    sync.Mutex
	calls []hubCall
}

type hubCall struct {
	method, path, body string
	header             http.Header
}

func newHub(t *testing.T) *fakeHub {
	hub := &fakeHub{ServeMux: http.NewServeMux()}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		hub.mu.Lock()
		hub.calls = append(hub.calls, hubCall{r.Method, r.URL.Path, string(body), r.Header.Clone()})
		hub.mu.Unlock()
		hub.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	hub.config = &rest.Config{Host: server.URL, BearerToken: "own", QPS: -1, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
	return hub
}

func serve[T any](hub *fakeHub, pattern string, answer T) {
	hub.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, answer) })
}

func (hub *fakeHub) refuse(pattern string, code int, reason metav1.StatusReason) {
	hub.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, code, metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Reason: reason, Message: "the hub says " + string(reason),
		})
	})
}

// serveTrain gives the hub one running Job.
func (hub *fakeHub) serveTrain() {
	serve(hub, inTeam+"/queuedjobs/job-train/why", views.Why{Job: train})
	serve(hub, "/api", metav1.APIVersions{})
	serve(hub, "/apis", metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: "batch", Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "batch/v1", Version: "v1"}}}}})
	serve(hub, "/apis/batch/v1", metav1.APIResourceList{GroupVersion: "batch/v1", APIResources: []metav1.APIResource{{Name: "jobs", Kind: "Job", Namespaced: true}}})
	hub.HandleFunc(trainPath, func(w http.ResponseWriter, r *http.Request) {
		kind := metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}
		if strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
			kind = metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata"}
		}
		writeJSON(w, http.StatusOK, metav1.PartialObjectMetadata{TypeMeta: kind, ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: "train", UID: "j1", Labels: map[string]string{"kueue.x-k8s.io/queue-name": "main"},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubectl"}},
		}})
	})
}

// taken returns the calls since it was last asked.
func (hub *fakeHub) taken() []hubCall {
	hub.mu.Lock()
	defer hub.mu.Unlock()
	calls := hub.calls
	hub.calls = nil
	return calls
}

// ask sends a request, as in "GET api/jobs", to a local dashboard of the hub. Headers are pairs of name and value.
func (hub *fakeHub) ask(request string, headers ...string) *httptest.ResponseRecorder {
	handler, root := Local(hub.config, "team")
	method, path, _ := strings.Cut(request, " ")
	return send(handler, method, "http://127.0.0.1:8080"+root+path, headers...)
}

func send(handler http.Handler, method, address string, headers ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(response, request)
	return response
}

func decoded[T any](t *testing.T, response *httptest.ResponseRecorder) (answer T) {
	t.Helper()
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil || response.Code != http.StatusOK {
		t.Fatalf("The answer is %d %s: %v", response.Code, response.Body, err)
	}
	return answer
}
