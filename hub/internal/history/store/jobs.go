package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

// The size of a page, unless one is asked for, and at most.
const (
	defaultPage = 100
	largestPage = 1000
)

var columns = map[views.Field]string{
	views.BySubmitted: "submitted", views.ByName: "name", views.ByPriority: "priority", views.ByNamespace: "namespace",
	views.ByQueue: "queue", views.ByState: "state", views.ByCluster: "cluster", views.ByUser: "submitter",
}

const selectJobs = `
SELECT uid, namespace, workload, submitted, api_version, kind, name, object_uid, pod_group, submitter, queue, cluster_queue,
	priority, requests, state, since, message, cluster, evictions
FROM jobs`

func scanJob(rows *sql.Rows) (views.Job, error) {
	var (
		job              = views.Job{TypeMeta: views.Kind("QueuedJob")}
		submitted, since int64
		requests         []byte
	)
	err := rows.Scan(&job.UID, &job.Namespace, &job.Name, &submitted,
		&job.Object.APIVersion, &job.Object.Kind, &job.Object.Name, &job.Object.UID, &job.Object.PodGroup,
		&job.User, &job.Queue, &job.ClusterQueue, &job.Priority, &requests, &job.State, &since, &job.Message, &job.Cluster, &job.Evictions)
	if err != nil {
		return job, err
	}
	job.CreationTimestamp, job.Since = timeOf(submitted), timeOf(since)
	return job, json.Unmarshal(requests, &job.Requests)
}

// Jobs returns one page of the jobs that q asks for, or of their groups.
func (s *Store) Jobs(ctx context.Context, scope Scope, q views.Query) (*views.JobList, error) {
	f := scope.filter()
	f.match(q)
	if q.GroupBy != "" {
		return s.groups(ctx, f, q)
	}
	column, known := columns[cmp.Or(q.Sort, views.BySubmitted)]
	if !known {
		return nil, fmt.Errorf("jobs cannot be sorted by %q", q.Sort)
	}
	// The UID makes the order total, so that pages neither overlap nor skip.
	order := slices.Compact([]string{column, "submitted", "uid"})
	if !q.Ascending {
		for i := range order {
			order[i] += " DESC"
		}
	}
	list := &views.JobList{TypeMeta: views.Kind("QueuedJobList"), Items: []views.Job{}}
	query := selectJobs + f.where() + " ORDER BY " + strings.Join(order, ", ") + f.page(q.Offset, pageSize(q.Limit)+1)
	err := s.read(ctx, query, f.args, func(rows *sql.Rows) error {
		job, err := scanJob(rows)
		list.Items = append(list.Items, job)
		return err
	})
	list.Items, list.More = cut(list.Items, pageSize(q.Limit))
	return list, err
}

func (s *Store) groups(ctx context.Context, f *filter, q views.Query) (*views.JobList, error) {
	column, known := columns[q.GroupBy]
	if !known {
		return nil, fmt.Errorf("jobs cannot be grouped by %q", q.GroupBy)
	}
	// A column for each state lets the rows be counted in the order of an index, with no sort.
	selected := []string{column}
	for _, state := range views.States {
		selected = append(selected, "COUNT(*) FILTER (WHERE state = '"+string(state)+"')")
	}
	size := pageSize(cmp.Or(q.Limit, largestPage))
	list := &views.JobList{TypeMeta: views.Kind("QueuedJobList"), Items: []views.Job{}}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM jobs" + f.where() + " GROUP BY 1 ORDER BY 1" + f.page(q.Offset, size+1)
	err := s.read(ctx, query, f.args, func(rows *sql.Rows) error {
		group, counts := views.Group{States: map[views.State]int{}}, make([]int, len(views.States))
		into := []any{&group.Value}
		for i := range counts {
			into = append(into, &counts[i])
		}
		err := rows.Scan(into...)
		for i, count := range counts {
			if count > 0 {
				group.States[views.States[i]] = count
			}
		}
		list.Groups = append(list.Groups, group)
		return err
	})
	list.Groups, list.More = cut(list.Groups, size)
	return list, err
}

func pageSize(limit int) int { return min(cmp.Or(limit, defaultPage), largestPage) }

func (f *filter) page(offset, size int) string {
	return " LIMIT " + f.arg(size) + " OFFSET " + f.arg(offset)
}

func cut[T any](items []T, size int) (page []T, more bool) {
	return items[:min(len(items), size)], len(items) > size
}

func timeOf(seconds int64) metav1.Time {
	if seconds == 0 {
		return metav1.Time{}
	}
	return metav1.Unix(seconds, 0)
}
