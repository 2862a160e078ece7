package dashboard

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

// serveList answers with one job of that name, and with counts unless they were narrowed to a state or a page.
func (hub *fakeHub) serveList(path, name string) {
	hub.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		list := views.JobList{Items: []views.Job{{Object: views.Object{Name: name}}}}
		if q := r.URL.Query(); q.Has("groupBy") && !q.Has("state") && !q.Has("offset") {
			list = views.JobList{Groups: []views.Group{{States: map[views.State]int{views.Failed: 7}}}}
		}
		writeJSON(w, http.StatusOK, list)
	})
}

func TestJobsComeFromTheHistoryOrSayWhyNot(t *testing.T) {
	for name, test := range map[string]struct {
		recording    views.Recording
		refusal      metav1.StatusReason
		code         int
		from, notice string
	}{
		"current":     {recording: views.Recording{State: views.RecordingCurrent}, from: "history"},
		"behind":      {recording: views.Recording{State: views.RecordingBehind, Message: "It lags."}, from: "history", notice: "It lags."},
		"off":         {recording: views.Recording{State: views.RecordingOff}, from: "live", notice: historyOff},
		"unavailable": {recording: views.Recording{State: views.RecordingUnavailable, Message: "It is away."}, from: "live", notice: "It is away."},
		"not served":  {from: "live", notice: historyOff},
		"forbidden": {
			recording: views.Recording{State: views.RecordingCurrent}, refusal: metav1.StatusReasonForbidden, code: 403,
			from: "live", notice: "You may not read the history.",
		},
		"just failed": {
			recording: views.Recording{State: views.RecordingCurrent}, refusal: metav1.StatusReasonServiceUnavailable, code: 503,
			from: "live", notice: "The history cannot be read: the hub says ServiceUnavailable.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			hub := newHub(t)
			hub.serveList(inTeam+"/queuedjobs", "live")
			if test.recording.State != "" {
				serve(hub, inTeam+"/recording", test.recording)
			}
			if test.code == 0 {
				hub.serveList(inTeam+"/history", "history")
			} else {
				hub.refuse(inTeam+"/history", test.code, test.refusal)
			}
			page := decoded[jobPage](t, hub.ask("GET api/jobs?namespace=team&state=Running&offset=50"))
			if page.Items[0].Object.Name != test.from || page.History != (test.from == "history") || page.Notice != test.notice || page.Counts[views.Failed] != 7 {
				t.Errorf("The page is %+v", page)
			}
		})
	}
}

func TestLiveGroupsArePaged(t *testing.T) {
	hub := newHub(t)
	serve(hub, viewsRoot+"/queuedjobs", views.JobList{Groups: []views.Group{{Value: "a"}, {Value: "b"}, {Value: "c"}}})
	for offset, want := range map[string]string{"0": "ab+", "2": "c", "4": ""} {
		page, got := decoded[jobPage](t, hub.ask("GET api/jobs?groupBy=queue&limit=2&offset="+offset)), ""
		for _, group := range page.Groups {
			got += group.Value
		}
		if page.More {
			got += "+"
		}
		if got != want {
			t.Errorf("From %s, the groups are %q, want %q", offset, got, want)
		}
	}
}

func TestAJobIsNeverTakenForItsNamesake(t *testing.T) {
	hub := newHub(t)
	hub.serveTrain()
	serve(hub, inTeam+"/recording", views.Recording{State: views.RecordingCurrent})
	serve(hub, inTeam+"/history/w0", views.Record{Job: views.Job{State: views.Failed}})
	hub.refuse(inTeam+"/history/", http.StatusNotFound, metav1.StatusReasonNotFound)

	if past := decoded[jobDetail](t, hub.ask("GET api/jobs/team/job-train?uid=w0")); past.Why != nil || past.Job.State != views.Failed {
		t.Errorf("The earlier job is %+v", past)
	}
	if live := decoded[jobDetail](t, hub.ask("GET api/jobs/team/job-train?uid=w1")); live.Why == nil || live.Job.State != views.Running {
		t.Errorf("The job that is ahead of its record is %+v", live)
	}
	for _, request := range []string{"GET api/jobs/team/job-train?uid=w9", "GET api/jobs/team/job-train/yaml?uid=w0", "POST api/jobs/team/job-train/cancel?uid=w0"} {
		if response := hub.ask(request); response.Code != http.StatusNotFound {
			t.Errorf("%s: got %d", request, response.Code)
		}
	}
	if calls := hub.taken(); slices.ContainsFunc(calls, func(call hubCall) bool { return call.path == trainPath }) {
		t.Errorf("The later Job was touched: %v", calls)
	}
}

func TestActionsWriteTheJob(t *testing.T) {
	hub := newHub(t)
	hub.serveTrain()
	for action, want := range map[string]hubCall{
		"cancel":  {method: http.MethodDelete, body: "j1"},
		"preempt": {method: http.MethodPatch, body: "regatta-fleet.io/preempt"},
	} {
		decoded[done](t, hub.ask("POST api/jobs/team/job-train/"+action+"?uid=w1", "Sec-Fetch-Site", "same-origin"))
		calls := hub.taken()
		if last := calls[len(calls)-1]; last.method != want.method || last.path != trainPath || !strings.Contains(last.body, want.body) {
			t.Errorf("%s ended with %v", action, last)
		}
	}
}

func TestManifestLeavesOutManagedFields(t *testing.T) {
	hub := newHub(t)
	hub.serveTrain()
	const want = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  labels:\n    kueue.x-k8s.io/queue-name: main\n  name: train\n  namespace: team\n  uid: j1\n"
	if got := decoded[text](t, hub.ask("GET api/jobs/team/job-train/yaml")).Text; got != want {
		t.Errorf("The manifest is:\n%s", got)
	}
}

func TestALongLogIsCutOnThePageAndWholeInTheDownload(t *testing.T) {
	hub, log := newHub(t), "<html>"+strings.Repeat("x", 3*shownBytes)+"the end"
	hub.HandleFunc(inTeam+"/queuedjobs/job-train/log", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, log) })
	if shown := decoded[text](t, hub.ask("GET api/jobs/team/job-train/log")); !shown.Cut || shown.Text != log[len(log)-shownBytes:] {
		t.Errorf("The page gets %d bytes, with cut %t", len(shown.Text), shown.Cut)
	}
	download := hub.ask("GET api/jobs/team/job-train/log.txt")
	if header := download.Header(); download.Body.String() != log || !strings.HasPrefix(header.Get("Content-Type"), "text/plain") || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment") {
		t.Errorf("The download has %d bytes, with %v", download.Body.Len(), header)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	hub := newHub(t)
	hub.refuse(viewsRoot+"/workers", http.StatusForbidden, metav1.StatusReasonForbidden)
	hub.HandleFunc(viewsRoot+"/backlogs", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no endpoints", http.StatusServiceUnavailable)
	})
	for request, want := range map[string]struct {
		code    int
		message string
	}{
		"GET api/workers": {http.StatusForbidden, "the hub says Forbidden"},
		"GET api/queues":  {http.StatusServiceUnavailable, "kubectl describe apiservice"},
		"GET api/jobs":    {http.StatusBadGateway, "has views switched on"},
	} {
		if response := hub.ask(request); response.Code != want.code || !strings.Contains(response.Body.String(), want.message) {
			t.Errorf("%s: got %d %s", request, response.Code, response.Body)
		}
	}
}
