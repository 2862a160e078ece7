package plugin

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/regatta-fleet/regatta/internal/views"
)

// page is a list of jobs, each given as NAME=STATE.
func page(more bool, jobs ...string) *views.JobList {
	list := &views.JobList{TypeMeta: views.Kind("QueuedJobList"), More: more}
	for _, job := range jobs {
		name, state, _ := strings.Cut(job, "=")
		list.Items = append(list.Items, views.Job{
			TypeMeta: views.Kind("QueuedJob"), ObjectMeta: metav1.ObjectMeta{UID: types.UID(name)},
			Object: views.Object{APIVersion: "batch/v1", Kind: "Job", Name: name}, Queue: "main", State: views.State(state),
		})
	}
	return list
}

// against runs a command line on a hub that gives these answers in turn, and interrupts it if it asks for more.
// A nil answer is that of an API server whose views are down.
func against(t *testing.T, line string, answers ...*views.JobList) (stdout, stderr string, code int) {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var asked atomic.Int32
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch i := int(asked.Add(1)) - 1; {
		case i >= len(answers):
			interrupt()
			<-r.Context().Done()
		case answers[i] == nil:
			http.Error(w, "service unavailable", http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", "application/json")
			if err := json.NewEncoder(w).Encode(answers[i]); err != nil {
				t.Error(err)
			}
		}
	}))
	defer hub.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	code = Run(ctx, append(strings.Fields("kubectl-regatta "+line), "--kubeconfig", kubeconfig, "--server", hub.URL, "-n", "team"), streams)
	return out.String(), errOut.String(), code
}

func TestJobsReadsEveryPageAndListsEachJobOnce(t *testing.T) {
	stdout, stderr, _ := against(t, "jobs -o name", page(true, "a", "b"), page(false, "b", "c"))
	expectText(t, stdout+stderr, "job.batch/a\njob.batch/b\njob.batch/c\n")
}

func TestAnOwnersNameStaysOneWordForAShell(t *testing.T) {
	jobs := page(false, "a job/other", "$(date)", "train-1.b")
	stdout, _, _ := against(t, "jobs -o name", jobs)
	expectText(t, stdout, "job.batch/a+job%2Fother\njob.batch/%24%28date%29\njob.batch/train-1.b\n")

	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(jobs); err != nil {
			t.Error(err)
		}
	}))
	defer hub.Close()
	streams, _, offered, _ := genericiooptions.NewTestIOStreams()
	Run(t.Context(), []string{completer, "why", "--kubeconfig", saved(t, ""), "--server", hub.URL, "-n", "team", ""}, streams)
	expectText(t, offered.String(), "job/train-1.b\n:4\n")
}

func TestHistoryRefusesATimeToCome(t *testing.T) {
	if _, stderr, code := against(t, "history --until=-8h"); code != 1 || !strings.Contains(stderr, "--until cannot be negative") {
		t.Errorf("got %d, %q", code, stderr)
	}
}

func TestViewsThatAreDownAreExplained(t *testing.T) {
	_, stderr, code := against(t, "jobs", nil)
	if code != 1 || !strings.Contains(stderr, "kubectl describe apiservice v1alpha1.views.regatta-fleet.io") {
		t.Errorf("got %d, %q", code, stderr)
	}
}

func TestWatchOutlivesARestartOfTheHub(t *testing.T) {
	t.Parallel()
	stdout, stderr, code := against(t, "jobs --watch", page(false, "a=Queued", "b=Running", "c=Queued"), nil, nil, page(false, "a=Running", "c=Queued"))
	var got []string
	for line := range strings.Lines(stdout) {
		got = append(got, strings.Fields(line)[0]+"="+strings.Fields(line)[3])
	}
	expectText(t, strings.Join(got, " "), "NAME=STATE job/a=Queued job/b=Running job/c=Queued job/a=Running job/b=<unlisted>")
	if code != 130 || strings.Count(stderr, "\n") != 1 || !strings.HasPrefix(stderr, "Warning: still trying") {
		t.Errorf("got %d, %q", code, stderr)
	}
}

func TestWatchPrintsOneObjectForEachChange(t *testing.T) {
	t.Parallel()
	stdout, _, _ := against(t, "jobs -w -o jsonpath={.object.name}={.state};", page(false, "a=Queued", "b=Queued"), page(false, "a=Running"))
	expectText(t, stdout, "a=Queued;b=Queued;a=Running;")
}
