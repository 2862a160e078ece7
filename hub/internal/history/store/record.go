package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/views"
)

// A job that is requeued without end shows only its latest runs and entries.
const (
	mostRuns    = 200
	mostEntries = 2000
)

const selectRuns = `
SELECT cluster, started, ended, reason, message, requests, COALESCE(pod, ''), COALESCE(container, ''), exit_code, COALESCE(log, '')
FROM runs LEFT JOIN tails ON tails.job = runs.job AND tails.number = runs.number AND tails.namespace = $3
WHERE runs.job = $1 ORDER BY started DESC, runs.number DESC LIMIT $2`

const selectEntries = `
SELECT at, what, actor, object, cluster, message FROM entries WHERE job = $1 ORDER BY at DESC, seen DESC, id DESC LIMIT $2 OFFSET $3`

// Record returns all that is known of a job, or nil if scope has no such job.
func (s *Store) Record(ctx context.Context, scope Scope, uid types.UID) (*views.Record, error) {
	var record *views.Record
	f := scope.filter()
	f.add("uid = " + f.arg(name(uid)))
	err := s.read(ctx, selectJobs+f.where(), f.args, func(rows *sql.Rows) error {
		job, err := scanJob(rows)
		record = &views.Record{TypeMeta: views.Kind("Record"), ObjectMeta: job.ObjectMeta, Job: job}
		return err
	})
	if record == nil || err != nil {
		return nil, err
	}
	if record.Runs, err = s.runs(ctx, record.UID, record.Namespace); err != nil {
		return nil, err
	}
	record.Timeline, err = s.entries(ctx, record.UID, 0, mostEntries)
	slices.Reverse(record.Timeline)
	return record, err
}

func (s *Store) runs(ctx context.Context, job types.UID, namespace string) (runs []views.Run, err error) {
	err = s.read(ctx, selectRuns, []any{string(job), mostRuns, namespace}, func(rows *sql.Rows) error {
		var (
			run            views.Run
			started, ended int64
			requests       []byte
		)
		if err := rows.Scan(&run.Cluster, &started, &ended, &run.Reason, &run.Message, &requests, &run.Pod, &run.Container, &run.ExitCode, &run.Log); err != nil {
			return err
		}
		run.Started, run.Ended = timeOf(started), timeOf(ended)
		err := json.Unmarshal(requests, &run.Requests)
		runs = append(runs, run)
		return err
	})
	slices.Reverse(runs)
	return runs, err
}

// Audit returns a page of what people did to the fleet, newest first.
func (s *Store) Audit(ctx context.Context, offset, limit int) ([]views.Entry, error) {
	return s.entries(ctx, "", offset, pageSize(limit))
}

func (s *Store) entries(ctx context.Context, job types.UID, offset, limit int) ([]views.Entry, error) {
	entries := []views.Entry{}
	err := s.read(ctx, selectEntries, []any{string(job), limit, offset}, func(rows *sql.Rows) error {
		var (
			entry views.Entry
			at    int64
		)
		err := rows.Scan(&at, &entry.What, &entry.User, &entry.Object, &entry.Cluster, &entry.Message)
		entry.Time = timeOf(at)
		entries = append(entries, entry)
		return err
	})
	return entries, err
}

// Dropped counts the records that were lost, as far back as the history reaches.
func (s *Store) Dropped(ctx context.Context) (records int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT CAST(COALESCE(SUM(records), 0) AS BIGINT) FROM losses`).Scan(&records)
	return records, err
}
