package store

import (
	"context"
	"time"
)

// The order is total, so that each statement of a batch picks the same jobs.
const oldJobs = `(SELECT uid FROM jobs WHERE ended > 0 AND ended < $1 ORDER BY ended, uid LIMIT $2)`

// sweeps are sets of statements. Each set is repeated until its last one deletes less than a batch.
var sweeps = [][]string{
	{
		`DELETE FROM runs WHERE job IN ` + oldJobs,
		`DELETE FROM tails WHERE job IN ` + oldJobs,
		`DELETE FROM entries WHERE job IN ` + oldJobs,
		`DELETE FROM jobs WHERE uid IN ` + oldJobs,
	},
	// The fleet's audit, and what was kept of a job that never had a row.
	{`DELETE FROM entries WHERE (job, id) IN
		(SELECT job, id FROM entries e WHERE at < $1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE uid = e.job) LIMIT $2)`},
	{`DELETE FROM tails WHERE (job, number) IN
		(SELECT job, number FROM tails t WHERE at < $1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE uid = t.job) LIMIT $2)`},
	{`DELETE FROM losses WHERE id IN (SELECT id FROM losses WHERE at < $1 LIMIT $2)`},
}

// Prune deletes the jobs that ended before that time, with all their records, and an audit
// that is as old. Each batch is a transaction, so what was done before ctx ended stays done.
func (s *Store) Prune(ctx context.Context, before time.Time, batchSize int) (jobs int, err error) {
	for i, statements := range sweeps {
		for deleted := batchSize; deleted == batchSize; {
			err := s.transact(ctx, func(tx *transaction) {
				for _, statement := range statements {
					deleted = int(tx.exec(statement, before.Unix(), batchSize))
				}
			})
			if err != nil {
				return jobs, err
			}
			if i == 0 {
				jobs += deleted
			}
		}
	}
	return jobs, nil
}
