package overview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/regatta-fleet/regatta/internal/views"
)

// Select answers q from jobs, which it reorders.
func Select(jobs []views.Job, q views.Query) *views.JobList {
	list := &views.JobList{TypeMeta: views.Kind("QueuedJobList"), Items: []views.Job{}}
	jobs = slices.DeleteFunc(jobs, func(job views.Job) bool { return !matches(&job, &q) })
	if q.GroupBy != "" {
		list.Groups = group(jobs, q.GroupBy)
		return list
	}
	slices.SortFunc(jobs, func(a, b views.Job) int {
		if !q.Ascending {
			a, b = b, a
		}
		var byPriority int
		if q.Sort == views.ByPriority {
			byPriority = cmp.Compare(a.Priority, b.Priority)
		}
		return cmp.Or(byPriority, cmp.Compare(valueOf(&a, q.Sort), valueOf(&b, q.Sort)),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID))
	})
	jobs = jobs[min(q.Offset, len(jobs)):]
	if list.More = q.Limit > 0 && len(jobs) > q.Limit; list.More {
		jobs = jobs[:q.Limit]
	}
	list.Items = append(list.Items, jobs...)
	return list
}

func matches(job *views.Job, q *views.Query) bool {
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	submitted := job.CreationTimestamp.Time
	return is(q.Kind, schema.FromAPIVersionAndKind(job.Object.APIVersion, job.Object.Kind).GroupKind().String()) && is(q.Name, job.Object.Name) &&
		is(q.Queue, job.Queue) && is(q.Cluster, job.Cluster) && is(q.User, job.User) && strings.Contains(job.Object.Name, q.Search) &&
		(len(q.States) == 0 || slices.Contains(q.States, job.State)) && !submitted.Before(q.After) && (q.Before.IsZero() || submitted.Before(q.Before))
}

// valueOf returns a field that is text, and "" for the others.
func valueOf(job *views.Job, field views.Field) string {
	switch field {
	case views.ByName:
		return job.Object.Name
	case views.ByNamespace:
		return job.Namespace
	case views.ByQueue:
		return job.Queue
	case views.ByState:
		return string(job.State)
	case views.ByCluster:
		return job.Cluster
	case views.ByUser:
		return job.User
	}
	return ""
}

func group(jobs []views.Job, by views.Field) (groups []views.Group) {
	counts := map[string]map[views.State]int{}
	for i := range jobs {
		value := valueOf(&jobs[i], by)
		if counts[value] == nil {
			counts[value] = map[views.State]int{}
		}
		counts[value][jobs[i].State]++
	}
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		groups = append(groups, views.Group{Value: value, States: counts[value]})
	}
	return groups
}
