package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/views"
)

// suite is what both databases must pass. Each case gets an empty one, with its tables.
var suite = map[string]func(rig){
	"a record comes back whole, however often it is written": testRecord,
	"the latest word stands":                                 testLatestWord,
	"runs end once":                                          testRuns,
	"filters, orders and pages":                              testQueries,
	"groups":                                                 testGroups,
	"a scope binds every view":                               testScope,
	"usage":                                                  testUsage,
	"the last to ask is the one who did it":                  testAudit,
	"jobs that went unseen":                                  testVanish,
	"pruning":                                                testPrune,
	"any text can be stored":                                 testText,
}

func runSuite(t *testing.T, open func(*testing.T) *Store) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) {
			r := rig{t, open(t)}
			defer r.Close()
			if err := r.Prepare(t.Context(), false); !errors.Is(err, ErrOutdated) {
				t.Fatalf("An empty database that may not be migrated gave %v", err)
			}
			r.must(errors.Join(r.Prepare(t.Context(), true), r.Prepare(t.Context(), false)))
			test(r)
		})
	}
}

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) *Store {
		s, err := SQLite(filepath.Join(t.TempDir(), "an odd ?name#.db"))
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func TestNoErrorQuotesTheURL(t *testing.T) {
	closed, err := loopback.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer closed.Release()
	for url, want := range map[string]string{
		"postgres://me:sesame@" + closed.Address() + "/sesame":                 "cannot be reached",
		"postgres://me:sesame%zz@" + closed.Address() + "/db":                  "percent-encode",
		"postgres://me:sesame@" + closed.Address() + "/db?sslmode=sesame":      "percent-encode",
		"host=127.0.0.1 port=sesame password='sesame":                          "percent-encode",
		"postgres://me:sesame@" + closed.Address() + "?connect_timeout=sesame": "percent-encode",
		"\n": "holds no URL",
	} {
		file := filepath.Join(t.TempDir(), "url")
		if err := os.WriteFile(file, []byte(url), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := PostgreSQL(file).Prepare(t.Context(), true); err == nil || strings.Contains(err.Error(), "sesame") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want it to say %q", url, err, want)
		}
	}
}

type rig struct {
	t *testing.T
	*Store
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) write(changes ...Change) {
	r.t.Helper()
	r.must(r.Write(r.t.Context(), Batch{Changes: changes}))
}

func (r rig) expect(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r rig) record(uid types.UID) *views.Record {
	r.t.Helper()
	record, err := r.Record(r.t.Context(), Scope{}, uid)
	r.must(err)
	return record
}

// names lists a page, with a "+" if more follow.
func (r rig) names(scope Scope, q views.Query) string {
	r.t.Helper()
	list, err := r.Jobs(r.t.Context(), scope, q)
	r.must(err)
	var names []string
	for _, job := range list.Items {
		names = append(names, job.Object.Name)
	}
	if list.More {
		names = append(names, "+")
	}
	return strings.Join(names, " ")
}

func hour(n int) metav1.Time { return metav1.Unix(1_900_000_000+int64(n)*3600, 0) }

var twoCPUs = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("512Mi")}

// job is submitted at hour 0, and seen in that state at the given hour.
func job(name string, state views.State, at int, edits ...func(*Job)) Change {
	j := &Job{Version: fmt.Sprint(at), Seen: hour(at).Time, Job: views.Job{
		TypeMeta:   views.Kind("QueuedJob"),
		ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: "job-" + name, UID: types.UID(name), CreationTimestamp: hour(0)},
		Object:     views.Object{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: "object"},
		User:       "ann", Queue: "main", ClusterQueue: "fleet", Requests: twoCPUs, State: state, Since: hour(at), Cluster: "east",
	}}
	for _, edit := range edits {
		edit(j)
	}
	return Change{UID: j.UID, Job: j}
}

// run lasts if it has no reason.
func (c Change) run(number int64, cluster string, from, until int, reason string) Change {
	run := Run{Number: number, Run: views.Run{Cluster: cluster, Started: hour(from), Requests: twoCPUs, Reason: reason}}
	if reason != "" {
		run.Ended = hour(until)
	}
	c.Runs = append(c.Runs, run)
	return c
}

func entry(id string, at int, what views.Happening, user string) Entry {
	e := Entry{ID: id, Seen: hour(at).Time, Entry: views.Entry{Time: hour(at), What: what, User: user}}
	if user != "" {
		e.Asked = hour(at).Time
	}
	return e
}

func testRecord(r rig) {
	change := job("a", views.Failed, 3, func(j *Job) { j.Priority, j.Evictions, j.Message, j.Object.PodGroup = -5, 1, "Oops.", true }).
		run(1, "west", 1, 2, "Preempted").run(2, "east", 2, 3, "Failed")
	second, third := entry("z", 1, views.JobReserved, ""), entry("y", 1, views.JobStarted, "")
	third.Seen = third.Seen.Add(1)
	change.Entries = []Entry{third, second, entry("x", 0, views.JobSubmitted, "ann")}
	r.write(Change{UID: "a", Tails: []Tail{{Namespace: "lab", Run: 2, At: hour(3).Time, Pod: "a-1", Container: "main", ExitCode: new(int32(7)), Log: "last\n"}}})
	r.write(change)
	r.write(change, change)
	r.write(Change{UID: "a", Tails: []Tail{{Namespace: "shop", Run: 2, At: hour(4).Time, Log: "forged"}}})

	last := change.Runs[1].Run
	last.Pod, last.Container, last.ExitCode, last.Log = "a-1", "main", new(int32(7)), "last\n"
	r.expect("The record", r.record("a"), &views.Record{
		TypeMeta: views.Kind("Record"), ObjectMeta: change.Job.ObjectMeta, Job: change.Job.Job,
		Runs:     []views.Run{change.Runs[0].Run, last},
		Timeline: []views.Entry{change.Entries[2].Entry, second.Entry, third.Entry},
	})
	r.expect("The jobs", r.names(Scope{}, views.Query{}), "a")
	r.expect("Another's record", r.record("b"), (*views.Record)(nil))
}

func testLatestWord(r rig) {
	r.write(job("a", views.Running, 2, func(j *Job) { j.Guard = "lab/main" }), job("a", views.Queued, 1).run(9, "east", 1, 0, ""))
	r.expect("After an older word", []any{r.record("a").Job.State, len(r.record("a").Runs)}, []any{views.Running, 0})
	r.write(job("a", views.Succeeded, 1, func(j *Job) { j.ClusterQueue = "" }))
	r.expect("After an outcome by a slow clock", r.record("a").Job.State, views.Succeeded)
	r.expect("The ClusterQueue once it is gone", r.record("a").Job.ClusterQueue, "fleet")
	r.expect("Without its guard", r.names(Scope{Guarded: true}, views.Query{}), "")
	r.write(job("a", views.Queued, 3, func(j *Job) { j.Queue = "open" }))
	r.expect("After a restore, in another queue", r.names(Scope{Guarded: true}, views.Query{States: []views.State{views.Queued}}), "a")
}

func testRuns(r rig) {
	runs := func() (lines []string) {
		for _, run := range r.record("a").Runs {
			length := "lasts"
			if !run.Ended.IsZero() {
				length = run.Ended.Sub(run.Started.Time).String() + " " + run.Reason
			}
			lines = append(lines, run.Cluster+" "+length)
		}
		return lines
	}
	r.write(job("a", views.Running, 1).run(1, "east", 1, 0, ""))
	r.write(job("a", views.Queued, 3).run(1, "east", 3, 3, "Preempted"), job("a", views.Cancelled, 4).run(1, "east", 3, 3, "Cancelled"))
	r.expect("The first start and end", runs(), []string{"east 2h0m0s Preempted"})
	r.write(job("a", views.Running, 5).run(1, "east", 5, 0, ""))
	r.expect("Taken up again", runs(), []string{"east lasts"})
	r.write(job("a", views.Succeeded, 9).run(2, "west", 7, 9, "Succeeded"))
	r.expect("An end that nobody saw", runs(), []string{"east 6h0m0s Unknown", "west 2h0m0s Succeeded"})
}

func (r rig) writeFour() {
	r.write(
		job("a", views.Failed, 9, func(j *Job) { j.CreationTimestamp, j.Priority = hour(1), 5 }).run(1, "east", 1, 2, "Failed"),
		job("b-x", views.Running, 9, func(j *Job) { j.CreationTimestamp, j.User, j.Cluster = hour(2), "bob", "west" }).
			run(1, "east", 2, 4, "Preempted").run(2, "west", 6, 0, ""),
		job("c_x", views.Queued, 9, func(j *Job) {
			j.CreationTimestamp, j.Namespace, j.Cluster, j.Object.APIVersion, j.Object.Kind = hour(2), "shop", "", "v1", "Pod"
		}),
		job("d", views.Failed, 9, func(j *Job) { j.CreationTimestamp, j.Queue, j.Guard = hour(3), "secret", "lab/secret" }).run(1, "east", 3, 4, "Failed"),
	)
}

func testQueries(r rig) {
	r.writeFour()
	for _, test := range []struct {
		q    views.Query
		want string
	}{
		{views.Query{}, "d c_x b-x a"},
		{views.Query{Ascending: true}, "a b-x c_x d"},
		{views.Query{Limit: 2}, "d c_x +"},
		{views.Query{Limit: 2, Offset: 2}, "b-x a"},
		{views.Query{Offset: 9}, ""},
		{views.Query{Sort: views.ByPriority}, "a d c_x b-x"},
		{views.Query{Sort: views.ByUser, Ascending: true}, "a c_x d b-x"},
		{views.Query{Kind: "Job.batch"}, "d b-x a"},
		{views.Query{Kind: "Pod"}, "c_x"},
		{views.Query{Name: "a"}, "a"},
		{views.Query{Search: "X"}, "c_x b-x"},
		{views.Query{Search: "_"}, "c_x"},
		{views.Query{Search: `%\`}, ""},
		{views.Query{Queue: "secret"}, "d"},
		{views.Query{Cluster: "east", User: "ann"}, "d a"},
		{views.Query{User: "' OR ''='\x00\xff"}, ""},
		{views.Query{States: []views.State{views.Queued, views.Running}}, "c_x b-x"},
		{views.Query{After: hour(2).Time, Before: hour(3).Time}, "c_x b-x"},
	} {
		r.expect(test.q.Values().Encode(), r.names(Scope{}, test.q), test.want)
	}
	if _, err := r.Jobs(r.t.Context(), Scope{}, views.Query{Sort: "1; DROP TABLE jobs"}); err == nil {
		r.t.Error("An unknown field was sorted by")
	}
}

func (r rig) groups(scope Scope, q views.Query) []views.Group {
	list, err := r.Jobs(r.t.Context(), scope, q)
	r.must(err)
	return list.Groups
}

func testGroups(r rig) {
	r.writeFour()
	r.expect("By cluster", r.groups(Scope{}, views.Query{GroupBy: views.ByCluster}), []views.Group{
		{Value: "", States: map[views.State]int{views.Queued: 1}},
		{Value: "east", States: map[views.State]int{views.Failed: 2}},
		{Value: "west", States: map[views.State]int{views.Running: 1}},
	})
	r.expect("Filtered, by user", r.groups(Scope{}, views.Query{GroupBy: views.ByUser, Queue: "main", Limit: 1}), []views.Group{
		{Value: "ann", States: map[views.State]int{views.Queued: 1, views.Failed: 1}},
	})
}

func testScope(r rig) {
	r.writeFour()
	r.write(job("e", views.Queued, 1, func(j *Job) { j.Namespace, j.Guard = "shop", "shop/till" }))
	guards, err := r.Guards(r.t.Context())
	r.must(err)
	r.expect("The guards", guards, []string{"lab/secret", "shop/till"})
	r.expect("With one guard", r.names(Scope{Guarded: true, Guards: guards[:1]}, views.Query{}), "d c_x b-x a")

	scope := Scope{Namespace: "lab", Guarded: true}
	r.expect("The jobs", r.names(scope, views.Query{}), "b-x a")
	r.expect("The groups", r.groups(scope, views.Query{GroupBy: views.ByQueue}), []views.Group{
		{Value: "main", States: map[views.State]int{views.Running: 1, views.Failed: 1}},
	})
	usage, err := r.Usage(r.t.Context(), scope, views.UsageQuery{}, hour(10).Time)
	r.must(err)
	r.expect("The usage", usage, []views.Usage{held("lab/main", 3, 7)})
	for _, uid := range []types.UID{"c_x", "d"} {
		record, err := r.Record(r.t.Context(), scope, uid)
		r.must(err)
		r.expect("The record of "+string(uid), record, (*views.Record)(nil))
	}
}

func held(value string, runs int, hours float64) views.Usage {
	return views.Usage{Value: value, Runs: runs, Hours: map[corev1.ResourceName]float64{corev1.ResourceCPU: 2 * hours, corev1.ResourceMemory: hours / 2}}
}

func testUsage(r rig) {
	r.writeFour()
	for _, test := range []struct {
		q    views.UsageQuery
		want []views.Usage
	}{
		{views.UsageQuery{}, []views.Usage{held("lab/main", 3, 7), held("lab/secret", 1, 1)}},
		{views.UsageQuery{By: views.ByNamespace}, []views.Usage{held("lab", 4, 8)}},
		{views.UsageQuery{By: views.ByUser}, []views.Usage{held("ann", 2, 2), held("bob", 2, 6)}},
		{views.UsageQuery{By: views.ByCluster}, []views.Usage{held("east", 3, 4), held("west", 1, 4)}},
		{views.UsageQuery{By: views.ByUser, After: hour(3).Time, Before: hour(7).Time}, []views.Usage{held("ann", 1, 1), held("bob", 2, 2)}},
		{views.UsageQuery{After: hour(8).Time, Before: hour(99).Time}, []views.Usage{held("lab/main", 1, 2)}},
		{views.UsageQuery{After: hour(11).Time}, nil},
	} {
		got, err := r.Usage(r.t.Context(), Scope{}, test.q, hour(10).Time)
		r.must(err)
		r.expect(test.q.Values().Encode(), got, test.want)
	}
}

func testAudit(r rig) {
	nameless, refused, accepted := entry("1", 1, views.WorkerCordoned, ""), entry("1", 2, views.WorkerCordoned, "eve"), entry("1", 3, views.WorkerCordoned, "ann")
	r.write(Change{Entries: []Entry{nameless, accepted, refused, nameless, entry("2", 4, views.WorkerUncordoned, "bob")}})
	r.write(Change{UID: "a", Entries: []Entry{entry("1", 5, views.JobCancelled, "cat")}})
	audit, err := r.Audit(r.t.Context(), 0, 0)
	r.must(err)
	r.expect("The audit", audit, []views.Entry{{Time: hour(4), What: views.WorkerUncordoned, User: "bob"}, {Time: hour(1), What: views.WorkerCordoned, User: "ann"}})
	page, err := r.Audit(r.t.Context(), 1, 1)
	r.must(err)
	r.expect("Its second page", page, audit[1:])
}

func (r rig) dropped() int {
	dropped, err := r.Dropped(r.t.Context())
	r.must(err)
	return dropped
}

func testVanish(r rig) {
	r.write(job("ran", views.Running, 1).run(1, "east", 1, 0, ""), job("done", views.Succeeded, 2), job("stays", views.Queued, 3),
		job("gone", views.Cancelled, 4, func(j *Job) { j.Version = "" }))
	for _, want := range []int{1, 0} {
		lost, err := r.Vanish(r.t.Context(), []types.UID{"ran", "done"}, hour(5).Time)
		r.must(err)
		r.expect("The losses", lost, want)
		r.must(r.Write(r.t.Context(), Batch{Losses: []Loss{{ID: "x", At: hour(5).Time, Records: 10}}}))
	}
	present, err := r.Present(r.t.Context())
	r.must(err)
	r.expect("What is present", present, map[types.UID]string{"stays": "3"})
	r.expect("All that was dropped", r.dropped(), 11)
	ran := r.record("ran")
	r.expect("The job that ran", []any{ran.Job.State, ran.Runs[0].Ended, ran.Runs[0].Reason}, []any{views.Cancelled, hour(5), Unknown})
	r.expect("The job that was done", r.record("done").Job.State, views.Succeeded)

	r.write(job("ran", views.Succeeded, 2).run(1, "east", 1, 2, "Succeeded"))
	ran = r.record("ran")
	r.expect("Once its end is reported", []any{ran.Job.State, ran.Runs[0].Ended}, []any{views.Succeeded, hour(2)})
}

func testPrune(r rig) {
	whole := func(name string, state views.State, at int) Change {
		c := job(name, state, at).run(1, "east", 0, 1, "Preempted")
		c.Tails, c.Entries = []Tail{{Namespace: "lab", Run: 1, At: hour(1).Time, Log: "kept"}}, []Entry{entry("1", 0, views.JobSubmitted, "ann")}
		return c
	}
	for i := range 7 {
		r.write(whole(fmt.Sprint("old", i), views.Succeeded, 2))
	}
	orphan := whole("orphan", views.Failed, 2)
	orphan.Job = nil
	r.write(orphan, whole("recent", views.Failed, 6), whole("waiting", views.Queued, 1),
		Change{Entries: []Entry{entry("1", 1, views.QueuePaused, ""), entry("2", 6, views.QueueResumed, "")}})
	r.must(r.Write(r.t.Context(), Batch{Losses: []Loss{{"old", hour(1).Time, 1}, {"new", hour(6).Time, 2}}}))

	pruned, err := r.Prune(r.t.Context(), hour(5).Time, 3)
	r.must(errors.Join(err, r.Tune(r.t.Context())))
	r.expect("What is left", []any{pruned, r.names(Scope{}, views.Query{}), r.dropped()}, []any{7, "waiting recent", 2})
	for table, want := range map[string]int{"runs": 2, "tails": 2, "entries": 3} {
		var rows int
		r.must(r.db.QueryRow("SELECT COUNT(*) FROM " + table).Scan(&rows))
		r.expect("The rows of "+table, rows, want)
	}
}

func testText(r rig) {
	odd := "a\x00b\xff" + strings.Repeat("é", 40_000)
	change := job("a", views.Failed, 1, func(j *Job) { j.User, j.Message, j.Queue = odd, odd, odd }).run(1, odd, 0, 1, odd)
	change.Tails = []Tail{{Namespace: "lab", Run: 1, At: time.Now(), Pod: odd, Log: odd + "\x00end"}}
	change.Entries = []Entry{entry(odd, 1, views.JobFailed, odd)}
	r.write(change)
	record := r.record("a")
	if log := record.Runs[0].Log; !strings.HasSuffix(log, "éend") || len(log) > MaxLogBytes+3 || !strings.HasPrefix(record.Job.Message, "ab\uFFFDé") {
		r.t.Errorf("The log has %d bytes and ends in %q, and the message starts %.9q", len(log), log[len(log)-9:], record.Job.Message)
	}
	r.expect("That user's jobs", r.names(Scope{}, views.Query{User: odd}), "a")
}
