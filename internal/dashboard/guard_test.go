package dashboard

import (
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/regatta-fleet/regatta/internal/views"
)

func TestLocalAnswersOnlyItsUser(t *testing.T) {
	hub := newHub(t)
	serve(hub, viewsRoot+"/workers", views.List[views.Worker]{})
	handler, root := Local(hub.config, "")
	_, otherRoot := Local(hub.config, "")
	for address, want := range map[string]int{
		"127.0.0.1:8080" + root + "api/workers":             http.StatusOK,
		"localhost:9000" + root + "api/workers":             http.StatusOK,
		"127.0.0.1:8080" + strings.TrimSuffix(root, "/"):    http.StatusFound,
		"127.0.0.1:8080/":                                   http.StatusUnauthorized,
		"127.0.0.1:8080/api/workers":                        http.StatusUnauthorized,
		"127.0.0.1:8080" + otherRoot + "api/workers":        http.StatusUnauthorized,
		"127.0.0.1:8080" + root[:10] + "/api/workers":       http.StatusUnauthorized,
		"rebound.example:8080" + root + "api/workers":       http.StatusMisdirectedRequest,
		"localhost.example:8080" + root + "api/workers":     http.StatusMisdirectedRequest,
		"127.0.0.1.example.com:8080" + root + "api/workers": http.StatusMisdirectedRequest,
	} {
		response := send(handler, http.MethodGet, "http://"+address)
		if calls := hub.taken(); response.Code != want || (len(calls) > 0) != (want == http.StatusOK) {
			t.Errorf("%s: got %d after %d calls to the hub, want %d", address, response.Code, len(calls), want)
		}
		if want >= http.StatusBadRequest && strings.Contains(response.Body.String(), strings.Trim(root, "/")) {
			t.Errorf("%s: the refusal gives the secret away", address)
		}
		if got := response.Header().Get("Content-Security-Policy"); !strings.Contains(got, "frame-ancestors 'none'") {
			t.Errorf("%s: the policy is %q", address, got)
		}
	}
}

func TestOtherSitesReachNothing(t *testing.T) {
	hub := newHub(t)
	hub.serveTrain()
	proxied, err := Proxied(hub.config)
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range [][]string{
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:8081"}, {"Origin", "null"},
	} {
		for method, path := range map[string]string{"GET": "api/jobs/team/job-train", "POST": "api/jobs/team/job-train/cancel?uid=w1"} {
			local := hub.ask(method+" "+path, header...)
			shared := send(proxied, method, "http://jobs.example.com/"+path, header[0], header[1], "Authorization", "Bearer ann")
			if calls := hub.taken(); local.Code != http.StatusForbidden || shared.Code != http.StatusForbidden || len(calls) > 0 {
				t.Errorf("%s with %v: got %d and %d after %d calls to the hub", method, header, local.Code, shared.Code, len(calls))
			}
		}
	}
	if response := hub.ask("GET jobs", "Sec-Fetch-Site", "cross-site"); response.Code != http.StatusOK {
		t.Errorf("A link from another site leads to %d", response.Code)
	}
}

func TestProxiedActsOnlyWithTheRequestsToken(t *testing.T) {
	hub := newHub(t)
	hub.serveTrain()
	hub.config.Impersonate.UserName = "admin"
	handler, err := Proxied(hub.config)
	if err != nil {
		t.Fatal(err)
	}
	const address = "http://jobs.example.com/api/jobs/team/job-train/yaml"
	for _, authorization := range []string{"", "Bearer", "Bearer ", "Basic YTpi", "Bearer a b"} {
		if response := send(handler, http.MethodGet, address, "Authorization", authorization); response.Code != http.StatusUnauthorized || len(hub.taken()) > 0 {
			t.Errorf("With %q, the answer is %d, or the hub was called", authorization, response.Code)
		}
	}
	for _, token := range []string{"ann", "bob"} {
		decoded[text](t, send(handler, http.MethodGet, address, "Authorization", "bearer "+token, "Impersonate-User", "admin", "Cookie", "session=1"))
		for _, call := range hub.taken() {
			if call.header.Get("Authorization") != "Bearer "+token || call.header.Get("Impersonate-User")+call.header.Get("Cookie") != "" {
				t.Errorf("For %s, %s was called with %v", token, call.path, call.header)
			}
		}
	}
	if response := send(handler, http.MethodGet, "http://jobs.example.com/healthz"); response.Code != http.StatusOK {
		t.Errorf("The probe gets %d", response.Code)
	}
	if _, err := Proxied(&rest.Config{Host: strings.Replace(hub.config.Host, "https", "http", 1)}); err == nil {
		t.Error("It would send tokens unencrypted")
	}
}

func TestNothingElseReachesTheHub(t *testing.T) {
	hub := newHub(t)
	for request, want := range map[string]int{
		"GET api/v1/secrets":                                                   http.StatusNotFound,
		"GET apis/batch/v1/jobs":                                               http.StatusNotFound,
		"GET api/jobs/team/job-train/exec":                                     http.StatusNotFound,
		"GET assets/styles":                                                    http.StatusNotFound,
		"GET assets/..%2Fpages.go":                                             http.StatusNotFound,
		"GET api/jobs/team/job-train/cancel?uid=w1":                            http.StatusMethodNotAllowed,
		"DELETE api/jobs/team/job-train":                                       http.StatusMethodNotAllowed,
		"GET api/jobs/team/..%2Fsecrets":                                       http.StatusBadRequest,
		"GET api/jobs?namespace=../secrets":                                    http.StatusBadRequest,
		"GET api/jobs/team/job-train?uid=..":                                   http.StatusBadRequest,
		"GET api/jobs?state=Sunk":                                              http.StatusBadRequest,
		"POST api/jobs/team/job-train/cancel":                                  http.StatusBadRequest,
		"POST api/jobs/team/job-train/reprioritize?uid=w1":                     http.StatusBadRequest,
		"POST api/jobs/team/job-train/reprioritize?uid=w1&class=a/b":           http.StatusBadRequest,
		"POST api/jobs/team/job-train/reprioritize?uid=w1&class=a&priority=1":  http.StatusBadRequest,
		"POST api/jobs/team/job-train/reprioritize?uid=w1&priority=2147483648": http.StatusBadRequest,
	} {
		if response, calls := hub.ask(request), hub.taken(); response.Code != want || len(calls) > 0 {
			t.Errorf("%s: got %d after %d calls to the hub, want %d", request, response.Code, len(calls), want)
		}
	}
}

func TestAssetsAreServedAndSelfContained(t *testing.T) {
	hub, count := newHub(t), 0
	unwanted := regexp.MustCompile(`https?://|innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(`)
	err := fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		count++
		response := hub.ask("GET " + name)
		if response.Code != http.StatusOK || response.Header().Get("Content-Type") == "" {
			t.Errorf("%s: got %d with %v", name, response.Code, response.Header())
		}
		if found := unwanted.FindString(strings.ReplaceAll(response.Body.String(), "http://www.w3.org/2000/svg", "")); found != "" {
			t.Errorf("%s has %q", name, found)
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Errorf("Found %d files: %v", count, err)
	}
}
