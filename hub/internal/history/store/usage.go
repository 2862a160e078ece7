package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

var summedBy = map[views.Field]string{
	views.ByQueue:     "jobs.namespace || '/' || jobs.queue",
	views.ByNamespace: "jobs.namespace",
	views.ByUser:      "jobs.submitter",
	views.ByCluster:   "runs.cluster",
}

// Usage sums what runs have held. One that lasts counts until now.
func (s *Store) Usage(ctx context.Context, scope Scope, q views.UsageQuery, now time.Time) ([]views.Usage, error) {
	value, known := summedBy[cmp.Or(q.By, views.ByQueue)]
	if !known {
		return nil, fmt.Errorf("usage cannot be summed by %q", q.By)
	}
	// The bounds are numbers of our own making. As arguments, they would have no type within a CASE.
	from, until := max(q.After.Unix(), 1), now.Unix()+1
	if !q.Before.IsZero() {
		until = min(until, q.Before.Unix())
	}
	sums := []views.Usage{}
	if from >= until {
		return sums, nil
	}
	f := scope.filter()
	f.add(fmt.Sprintf("started < %d", until))
	if !q.After.IsZero() {
		f.add(fmt.Sprintf("(runs.ended = 0 OR runs.ended >= %d)", from))
	}
	// Runs come in few shapes, so the database sums the seconds of each, and they are multiplied here.
	query := fmt.Sprintf(`
		SELECT %[1]s, runs.requests, COUNT(*), CAST(SUM(
			CASE WHEN runs.ended = 0 OR runs.ended > %[3]d THEN %[3]d ELSE runs.ended END -
			CASE WHEN started < %[2]d THEN %[2]d ELSE started END) AS BIGINT)
		FROM runs JOIN jobs ON jobs.uid = runs.job %[4]s GROUP BY 1, 2 ORDER BY 1, 2`, value, from, min(until, now.Unix()), f.where())

	err := s.read(ctx, query, f.args, func(rows *sql.Rows) error {
		var (
			value         string
			requests      []byte
			runs, seconds int
		)
		if err := rows.Scan(&value, &requests, &runs, &seconds); err != nil {
			return err
		}
		if len(sums) == 0 || sums[len(sums)-1].Value != value {
			sums = append(sums, views.Usage{Value: value, Hours: map[corev1.ResourceName]float64{}})
		}
		return add(&sums[len(sums)-1], requests, runs, seconds)
	})
	return sums, err
}

func add(sum *views.Usage, encoded []byte, runs, seconds int) error {
	var requests corev1.ResourceList
	if err := json.Unmarshal(encoded, &requests); err != nil {
		return err
	}
	sum.Runs += runs
	for resource, quantity := range requests {
		amount := quantity.AsApproximateFloat64()
		if views.CountsBytes(resource) {
			amount /= 1 << 30
		}
		sum.Hours[resource] += amount * float64(seconds) / 3600
	}
	return nil
}
