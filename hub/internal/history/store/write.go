package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// A job keeps its ClusterQueue and its guard after they are deleted. An outcome is taken
// even from a replica whose clock is behind.
const putJob = `
INSERT INTO jobs (uid, namespace, state, submitted, queue, cluster, submitter, guard, name, group_kind, api_version, kind,
	object_uid, pod_group, workload, cluster_queue, priority, requests, evictions, since, ended, seen, version, message)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24)
ON CONFLICT (uid) DO UPDATE SET
	guard = CASE WHEN excluded.guard = '' AND excluded.queue = jobs.queue THEN jobs.guard ELSE excluded.guard END,
	cluster_queue = CASE WHEN excluded.cluster_queue = '' AND excluded.queue = jobs.queue THEN jobs.cluster_queue ELSE excluded.cluster_queue END,
	state = excluded.state, queue = excluded.queue, cluster = excluded.cluster, submitter = excluded.submitter,
	name = excluded.name, group_kind = excluded.group_kind, api_version = excluded.api_version, kind = excluded.kind,
	object_uid = excluded.object_uid, pod_group = excluded.pod_group, priority = excluded.priority, requests = excluded.requests,
	evictions = excluded.evictions, since = excluded.since, ended = excluded.ended, seen = excluded.seen,
	version = excluded.version, message = excluded.message
WHERE excluded.seen >= jobs.seen OR excluded.ended <> 0 AND jobs.ended = 0`

// A run's first end stands, unless the hub takes the run up again.
const putRun = `
INSERT INTO runs (job, number, cluster, started, ended, reason, requests, message) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (job, number) DO UPDATE SET ended = excluded.ended, reason = excluded.reason, message = excluded.message
WHERE runs.ended = 0 OR excluded.ended = 0 OR runs.reason = '` + Unknown + `'`

// endRuns ends those of a job's runs that are over, though nobody saw them end. Here and
// below, adding 0 keeps a planner from the index that has every unfinished row.
const endRuns = `
UPDATE runs SET ended = CASE WHEN started > $3 THEN started ELSE $3 END, reason = '` + Unknown + `',
	message = 'It ended while the history was not recording.'
WHERE job = $1 AND number <> $2 AND ended + 0 = 0`

const putTail = `
INSERT INTO tails (job, number, at, pod, container, exit_code, log, namespace) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (job, number, namespace) DO UPDATE SET
	at = excluded.at, pod = excluded.pod, container = excluded.container, exit_code = excluded.exit_code, log = excluded.log
WHERE excluded.at >= tails.at`

const putEntry = `
INSERT INTO entries (job, id, at, seen, what, actor, asked, object, cluster, message) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
ON CONFLICT (job, id) DO UPDATE SET actor = excluded.actor, asked = excluded.asked WHERE excluded.asked > entries.asked`

const putLoss = `INSERT INTO losses (id, at, records) VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING`

// Write stores all of a batch, or none of it.
func (s *Store) Write(ctx context.Context, batch Batch) error {
	return s.transact(ctx, func(tx *transaction) {
		for _, change := range batch.Changes {
			if change.Job != nil && tx.putJob(change.Job) {
				tx.putRuns(change.Job, change.Runs)
			}
			for _, tail := range change.Tails {
				log := storable(tail.Log[max(0, len(tail.Log)-MaxLogBytes):], MaxLogBytes)
				tx.exec(putTail, name(change.UID), tail.Run, tail.At.Unix(), name(tail.Pod), name(tail.Container), tail.ExitCode, log, name(tail.Namespace))
			}
			for _, e := range change.Entries {
				tx.exec(putEntry, name(change.UID), name(e.ID), e.Time.Unix(), nanoseconds(e.Seen), name(e.What),
					name(e.User), nanoseconds(e.Asked), name(e.Object), name(e.Cluster), message(e.Message))
			}
		}
		for _, loss := range batch.Losses {
			tx.exec(putLoss, loss.ID, loss.At.Unix(), loss.Records)
		}
	})
}

// putJob reports whether job was the latest word.
func (tx *transaction) putJob(job *Job) bool {
	var ended int64
	if job.State.Final() {
		ended = job.Since.Unix()
	}
	object := job.Object
	groupKind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).GroupKind().String()
	return tx.exec(putJob, name(job.UID), name(job.Namespace), name(job.State), job.CreationTimestamp.Unix(),
		name(job.Queue), name(job.Cluster), name(job.User), name(job.Guard),
		name(object.Name), name(groupKind), name(object.APIVersion), name(object.Kind), name(object.UID), object.PodGroup,
		name(job.Name), name(job.ClusterQueue), job.Priority, tx.encode(job.Requests), job.Evictions,
		job.Since.Unix(), ended, nanoseconds(job.Seen), name(job.Version), message(job.Message)) > 0
}

// putRuns is given the runs in the order in which they were seen.
func (tx *transaction) putRuns(job *Job, runs []Run) {
	lasting, othersEnded := int64(-1), job.Since.Unix()
	for i, run := range runs {
		var ended int64
		if !run.Ended.IsZero() {
			ended = run.Ended.Unix()
		} else if i == len(runs)-1 && !job.State.Final() {
			lasting = run.Number
		}
		othersEnded = min(job.Since.Unix(), run.Started.Unix())
		tx.exec(putRun, name(job.UID), run.Number, name(run.Cluster), run.Started.Unix(), ended,
			name(run.Reason), tx.encode(run.Requests), message(run.Message))
	}
	tx.exec(endRuns, name(job.UID), lasting, othersEnded)
}

// Present returns the stored version of each Workload that is not known to be gone.
func (s *Store) Present(ctx context.Context) (map[types.UID]string, error) {
	versions := map[types.UID]string{}
	return versions, s.each(ctx, `SELECT uid, version FROM jobs WHERE version <> ''`, nil, func(rows *sql.Rows) error {
		var uid, version string
		err := rows.Scan(&uid, &version)
		versions[types.UID(uid)] = version
		return err
	})
}

// This leaves seen alone, so that whoever did see the job's end can still report it.
const loseJob = `
UPDATE jobs SET state = 'Cancelled', since = $2, ended = $2,
	message = 'It was deleted while the history was not recording, so its outcome is unknown.'
WHERE uid = $1 AND ended + 0 = 0`

// Vanish notes that Workloads went unseen. Those that had no outcome yet count as losses, and it returns how many.
func (s *Store) Vanish(ctx context.Context, uids []types.UID, now time.Time) (lost int, err error) {
	err = s.transact(ctx, func(tx *transaction) {
		for _, uid := range uids {
			if tx.exec(loseJob, string(uid), now.Unix()) > 0 {
				tx.exec(endRuns, string(uid), -1, now.Unix())
				tx.exec(putLoss, string(uid), now.Unix(), 1)
				lost++
			}
			tx.exec(`UPDATE jobs SET version = '' WHERE uid = $1`, string(uid))
		}
	})
	return lost, err
}

// transaction does nothing more after its first error.
type transaction struct {
	exec func(query string, args ...any) (rows int64)
	err  error
}

func (s *Store) transact(ctx context.Context, work func(*transaction)) error {
	select {
	case s.writers <- struct{}{}:
		defer func() { <-s.writers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	inner, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer inner.Rollback() //nolint:errcheck // It follows either a commit or an error that is returned.

	tx, prepared := &transaction{}, map[string]*sql.Stmt{}
	tx.exec = func(query string, args ...any) (rows int64) {
		if tx.err == nil && prepared[query] == nil {
			prepared[query], tx.err = inner.PrepareContext(ctx, query)
		}
		var result sql.Result
		if tx.err == nil {
			result, tx.err = prepared[query].ExecContext(ctx, args...)
		}
		if tx.err == nil {
			rows, tx.err = result.RowsAffected()
		}
		return rows
	}
	if work(tx); tx.err != nil {
		return tx.err
	}
	return inner.Commit()
}

func (tx *transaction) encode(value any) string {
	text, err := json.Marshal(value)
	if tx.err == nil {
		tx.err = err
	}
	return string(text)
}

func nanoseconds(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixNano()
}
