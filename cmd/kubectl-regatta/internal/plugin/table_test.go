package plugin

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) metav1.Time { return metav1.NewTime(noon.Add(-d)) }

func cpus(flavor, used, quota string) views.Resource {
	return views.Resource{Flavor: flavor, Name: corev1.ResourceCPU, Used: resource.MustParse(used), Quota: resource.MustParse(quota)}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func written(t *testing.T, rows [][]string) string {
	t.Helper()
	var text strings.Builder
	if err := new(grid).write(&text, rows); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 模型 ├─":       "naïve 模型 ├─",
		"two\nlines\there":  "two lines here",
		"\x1b[2J\r\a":       `\x1b[2J\r\a`,
		"\u009b2J\x7f":      `\u009b2J\x7f`,
		"\x9b2J":            "\ufffd2J",
		"a\u202eb\u2028end": `a\u202eb\u2028end`,
	} {
		if got := printable(text); got != want {
			t.Errorf("printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNothingFromTheHubControlsTheTerminal(t *testing.T) {
	const bad = "\x1b]0;title\a\r\u009b"
	meta := metav1.ObjectMeta{Name: bad, Namespace: bad, Labels: map[string]string{bad: bad}}
	job := views.Job{ObjectMeta: meta, Object: views.Object{Kind: bad, Name: bad}, User: bad, Queue: bad, Message: bad, State: views.Running, Cluster: bad}
	var text strings.Builder
	if err := describe(&text, &views.Why{
		Job: job, Reason: bad, Cause: bad, Fix: bad,
		Workers: []views.Verdict{{Worker: bad, Verdict: bad}},
		Pods:    []views.Pod{{Name: bad, Node: bad, Trouble: bad}},
		Events:  []views.Event{{Object: bad, Type: bad, Reason: bad, Message: bad}},
	}, true, noon); err != nil {
		t.Fatal(err)
	}
	text.WriteString(written(t, jobsTable([]views.Job{job}, true, noon).rows))
	text.WriteString(written(t, clustersTable([]views.Worker{{ObjectMeta: meta, Message: bad, Resources: []views.Resource{cpus(bad, "1", "1")}}}, noon).rows))
	text.WriteString(written(t, queuesTable([]views.Queue{{ObjectMeta: meta, Inactive: bad}}, noon).rows))
	e := &env{}
	e.ErrOut = &text
	e.warn(bad)
	e.report(notQueued(target{name: bad}, &meta, bad))
	if strings.ContainsFunc(text.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		t.Errorf("got %q", text.String())
	}
}

func TestClustersTable(t *testing.T) {
	table := clustersTable([]views.Worker{
		{
			ObjectMeta: metav1.ObjectMeta{Name: "east", CreationTimestamp: ago(72 * time.Hour)}, Health: views.Healthy, Maintenance: "Draining", Jobs: 2,
			Resources: []views.Resource{cpus("spot", "5", "4"), cpus("own", "500m", "2")},
		},
		{ObjectMeta: metav1.ObjectMeta{Name: "west", CreationTimestamp: ago(-time.Minute)}, Health: views.Unreachable, Message: "refused"},
	}, noon)
	expectText(t, written(t, table.rows), `
east   Healthy,Draining   2   cpu=5500m/6   cpu=1500m   3d   own(cpu=500m/2),spot(cpu=5/4)   <none>   <none>
west   Unreachable        0   <unknown>     <unknown>   0s   <none>                          <none>   refused
`)
}

func TestQueueTree(t *testing.T) {
	queue := func(name, parent string) views.Queue {
		name, isCohort := strings.CutSuffix(name, "/")
		return views.Queue{ObjectMeta: metav1.ObjectMeta{Name: name}, IsCohort: isCohort, Cohort: parent}
	}
	all := []views.Queue{
		queue("org/", ""), queue("lab/", "org"), queue("a", "lab"), queue("b", "lab"), queue("org", "org"),
		queue("hen/", "egg"), queue("egg/", "hen"), queue("alone", ""),
	}
	for name, c := range map[string]struct {
		names []string
		want  string
	}{
		"all, with a cycle and a namesake": {nil, "org/\n├─lab/\n│ ├─a\n│ └─b\n└─org\nhen/\n└─egg/\nalone\n"},
		"parts":                            {[]string{"alone", "lab"}, "lab/\n├─a\n└─b\nalone\n"},
	} {
		t.Run(name, func(t *testing.T) {
			kept, err := beneath(all, c.names)
			if err != nil {
				t.Fatal(err)
			}
			var tree strings.Builder
			for _, row := range queuesTable(kept, noon).rows {
				tree.WriteString(row[0] + "\n")
			}
			expectText(t, tree.String(), c.want)
		})
	}
}

func TestDescribe(t *testing.T) {
	var text strings.Builder
	if err := describe(&text, &views.Why{
		Job: views.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team"}, Object: views.Object{APIVersion: "batch/v1", Kind: "Job", Name: "train"},
			Queue: "main", ClusterQueue: "gpus", State: views.Queued, Since: ago(5 * time.Minute), Cluster: "its-last-worker",
		},
		Reason: "Quota", Cause: "It is 2 CPUs short.", Position: &views.Position{Place: 2, Of: 7},
		Events: []views.Event{{Object: "pod/a", Type: "Warning", Reason: "Failed", Message: "no\nimage", LastSeen: ago(time.Second), Count: 3}},
	}, true, noon); err != nil {
		t.Fatal(err)
	}
	expectText(t, text.String(), `
Job:        job/train in team
State:      Queued for 5m
Queue:      main (ClusterQueue gpus), place 2 of 7
Priority:   0
Reason:     Quota
Cause:      It is 2 CPUs short.

LAST SEEN   TYPE      REASON   OBJECT   MESSAGE
1s (x3)     Warning   Failed   pod/a    no image
`)
}

func TestARecordLeavesOutHeadersOnRequest(t *testing.T) {
	record := &views.Record{Timeline: []views.Entry{{What: views.JobSubmitted}}}
	for _, headers := range []bool{true, false} {
		var text strings.Builder
		if err := describeRecord(&text, record, headers, noon); err != nil {
			t.Fatal(err)
		}
		if got := text.String(); strings.Contains(got, "WHAT") != headers || !strings.Contains(got, "Submitted") {
			t.Errorf("With headers=%t it wrote:\n%s", headers, got)
		}
	}
}
