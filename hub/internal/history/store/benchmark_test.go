package store

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/regatta-fleet/regatta/internal/views"
)

var benchmarkJobs = flag.Int("jobs", 1_000_000, "how many jobs the benchmarks' history has")

// One job comes every 3 s. Each of its fields follows from another hash of its number: there are 50 namespaces,
// 20 queues, 10 clusters and 200 users, one job in 10 fails, and the newest 2,000 still run.
const fillJobs = `
INSERT INTO jobs (uid, namespace, state, submitted, queue, cluster, submitter, guard, name, group_kind, api_version, kind,
	object_uid, pod_group, workload, cluster_queue, priority, requests, evictions, since, ended, seen, version, message)
WITH RECURSIVE numbers (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < %[1]d),
	hashed AS (SELECT n, n * 2654435761 %% 4294967291 AS h, 1900000000 + 3 * n AS at, n > %[1]d - 2000 AS live FROM numbers)
SELECT h || '-0000-4000-8000-' || (1000000000 + n), 'team-' || (h %% 1009 %% 50),
	CASE WHEN live THEN 'Running' WHEN h %% 1013 %% 10 = 0 THEN 'Failed' ELSE 'Succeeded' END, at,
	'queue-' || (h %% 1019 %% 20), 'worker-' || (h %% 1021 %% 10), 'user-' || (h %% 1031 %% 200) || '@example.com',
	'armada/queue-' || (h %% 1019 %% 20), 'train-model-' || h, 'Job.batch', 'batch/v1', 'Job',
	h || '-1111-4000-8000-' || (1000000000 + n), FALSE, 'job-train-model-' || h || '-abcde', 'fleet', h %% 1033 %% 5,
	'{"cpu":"' || (1 + h %% 1039 %% 8) || '","memory":"16Gi"}', 0, at + 600, CASE WHEN live THEN 0 ELSE at + 600 END, 0, '',
	'Reached expected number of succeeded pods'
FROM hashed`

const fillRuns = `
INSERT INTO runs (job, number, cluster, started, ended, reason, requests, message)
SELECT uid, 1, cluster, submitted, ended, state, requests, '' FROM jobs`

func BenchmarkSQLite(b *testing.B) {
	s, err := SQLite(filepath.Join(b.TempDir(), "history.db"))
	if err != nil {
		b.Fatal(err)
	}
	// Only the filling has the larger cache: the queries get new connections.
	s.db.SetMaxOpenConns(1)
	benchmark(b, s, "PRAGMA wal_checkpoint(TRUNCATE)", "PRAGMA cache_size = -1000000")
}

func benchmark(b *testing.B, s *Store, settle string, before ...string) {
	defer s.Close()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	must(s.Prepare(b.Context(), true))
	for _, statement := range append(before, fmt.Sprintf(fillJobs, *benchmarkJobs), fillRuns, settle) {
		_, err := s.db.Exec(statement)
		must(err)
	}
	must(s.Tune(b.Context()))
	s.db.SetMaxIdleConns(0)
	s.db.SetMaxIdleConns(1)

	now := time.Unix(1_900_000_000+3*int64(*benchmarkJobs), 0)
	all, team, failed := Scope{}, Scope{Namespace: "team-7"}, []views.State{views.Failed}
	for _, test := range []struct {
		name  string
		scope Scope
		q     views.Query
	}{
		{"newest", all, views.Query{}},
		{"namespace", team, views.Query{}},
		{"namespace+state", team, views.Query{States: failed}},
		{"live", all, views.Query{States: []views.State{views.Queued, views.Placing, views.Running}}},
		{"finished", all, views.Query{States: []views.State{views.Succeeded, views.Failed}}},
		{"user+cluster+state", all, views.Query{User: "user-7@example.com", Cluster: "worker-3", States: failed}},
		{"namespace+queue+period", team, views.Query{Queue: "queue-3", After: now.AddDate(0, 0, -21), Before: now.AddDate(0, 0, -14)}},
		{"one-armada-queue", Scope{Guarded: true, Guards: []string{"armada/queue-3"}}, views.Query{}},
		{"name", all, views.Query{Kind: "Job.batch", Name: "train-model-2654435761"}},
		{"namespace-by-priority", team, views.Query{Sort: views.ByPriority}},
		{"state-by-name", all, views.Query{States: failed, Sort: views.ByName}},
		{"page-100", all, views.Query{Cluster: "worker-3", Offset: 9900}},
		{"search-common", all, views.Query{Search: "777"}},
		{"search-rare-in-namespace", team, views.Query{Search: "7777"}},
		{"search-rare", all, views.Query{Search: "2654435761"}},
		{"groups-in-namespace", team, views.Query{GroupBy: views.ByQueue}},
		{"groups", all, views.Query{GroupBy: views.ByQueue}},
	} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				list, err := s.Jobs(b.Context(), test.scope, test.q)
				if err != nil || len(list.Items)+len(list.Groups) == 0 {
					b.Fatalf("It found nothing: %v", err)
				}
				b.ReportMetric(float64(len(list.Items)+len(list.Groups)), "rows")
			}
		})
	}
	for name, after := range map[string]time.Time{"usage-day": now.AddDate(0, 0, -1), "usage": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := s.Usage(b.Context(), all, views.UsageQuery{After: after}, now); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
