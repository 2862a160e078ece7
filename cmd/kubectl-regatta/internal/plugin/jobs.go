package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/views"
)

// jobFilter is the flags that jobs and history share.
type jobFilter struct {
	views.Query
	kind, sortBy string
	states       []string
	since        time.Duration
	limit        int
	reverse      bool
}

func jobsCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "jobs",
		Short:             "List jobs of every kind, with their state and worker",
		Example:           "  kubectl regatta jobs --watch\n  kubectl regatta jobs -A --state Queued,Placing --sort-by priority --reverse",
		GroupID:           groupLook,
		Args:              takes(0, 0, "no arguments, but has --search"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	out, f := outputFlags(cmd), filterFlags(e, cmd)
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "List the jobs of every namespace")
	watch := cmd.Flags().BoolP("watch", "w", false, "After listing, print each job again when it changes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query, err := f.query(time.Now())
		if err != nil {
			return usageError(cmd, err)
		}
		v, err := e.views()
		if err != nil {
			return err
		}
		if query.Kind, err = f.groupKind(e); err != nil {
			return err
		}
		namespace, err := e.scope(*everywhere)
		if err != nil {
			return err
		}
		read := func() (*views.JobList, error) { return allPages(cmd.Context(), v.Jobs, namespace, query, f.limit) }
		list, err := read()
		if err != nil {
			return viewError(err)
		}
		if *watch {
			return e.watchJobs(cmd.Context(), out, *everywhere, list.Items, read)
		}
		return e.list(out, list, jobsTable(list.Items, *everywhere, time.Now()), noneFound("jobs", namespace))
	}
	return cmd
}

func filterFlags(e *env, cmd *cobra.Command) *jobFilter {
	f, flags := &jobFilter{}, cmd.Flags()
	// kubectl has taken --cluster and --user.
	flags.StringVar(&f.Cluster, "worker", "", "Only jobs that run, or last ran, on this worker")
	flags.StringVar(&f.User, "submitted-by", "", "Only this user's jobs")
	flags.StringVarP(&f.Queue, "queue", "q", "", "Only jobs in this LocalQueue")
	flags.StringVar(&f.Search, "search", "", "Only jobs with this text in their name")
	flags.StringVar(&f.kind, "type", "", "Only jobs of this resource type, such as jobset")
	flags.StringSliceVar(&f.states, "state", nil, "Only jobs in these states: "+strings.Join(texts(views.States), ", "))
	flags.DurationVar(&f.since, "since", 0, "Only jobs submitted within this time, such as 2h")
	flags.StringVar(&f.sortBy, "sort-by", "", "Sort in ascending order by one of "+strings.Join(texts(views.Sortable), ", ")+". The default is newest first")
	flags.BoolVar(&f.reverse, "reverse", false, "Reverse the order")
	flags.IntVar(&f.limit, "limit", 0, "List no more than this many. Zero means all")
	completeFlag(cmd, "worker", e.completeNames(kueueKind("MultiKueueCluster")))
	completeFlag(cmd, "queue", e.completeNames(kueueKind("LocalQueue")))
	completeFlag(cmd, "state", cobra.FixedCompletions(texts(views.States), cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "sort-by", cobra.FixedCompletions(texts(views.Sortable), cobra.ShellCompDirectiveNoFileComp))
	return f
}

// query is all of the filter but the kind, which only the hub can resolve.
func (f *jobFilter) query(now time.Time) (views.Query, error) {
	q := f.Query
	if f.since < 0 || f.limit < 0 {
		return q, errors.New("--since and --limit cannot be negative")
	}
	if f.since > 0 {
		q.After = now.Add(-f.since)
	}
	for _, name := range f.states {
		i := slices.IndexFunc(views.States, func(state views.State) bool { return strings.EqualFold(string(state), name) })
		if i < 0 {
			return q, fmt.Errorf("there is no state %q; choose from %s", name, strings.Join(texts(views.States), ", "))
		}
		q.States = append(q.States, views.States[i])
	}
	if q.Sort = views.Field(f.sortBy); q.Sort != "" && !slices.Contains(views.Sortable, q.Sort) {
		return q, fmt.Errorf("jobs cannot be sorted by %q; choose from %s", f.sortBy, strings.Join(texts(views.Sortable), ", "))
	}
	q.Ascending = (q.Sort != "") != f.reverse
	return q, nil
}

// groupKind resolves --type. It is empty if that is.
func (f *jobFilter) groupKind(e *env) (string, error) {
	if f.kind == "" {
		return "", nil
	}
	kind, err := e.kindOf(strings.ToLower(f.kind))
	return kind.GroupKind().String(), err
}

// jobView is a view that lists jobs.
type jobView func(ctx context.Context, namespace string, q views.Query) (*views.JobList, error)

// allPages reads page after page, until it has limit jobs or, if that is zero, all.
func allPages(ctx context.Context, view jobView, namespace string, q views.Query, limit int) (*views.JobList, error) {
	var all []views.Job
	// A job that arrives between two pages pushes another onto both.
	seen := map[types.UID]bool{}
	for {
		page, err := view(ctx, namespace, q)
		if err != nil {
			return nil, err
		}
		for _, job := range page.Items {
			if !seen[job.UID] {
				all, seen[job.UID] = append(all, job), true
			}
		}
		q.Offset += len(page.Items)
		if limit > 0 && len(all) >= limit {
			page.Items, page.More = all[:limit], page.More || len(all) > limit
			return page, nil
		}
		if !page.More || len(page.Items) == 0 {
			page.Items = all
			return page, nil
		}
	}
}

func jobsTable(jobs []views.Job, withNamespace bool, now time.Time) table {
	t := table{wide: 6, headers: []string{
		"NAME", "QUEUE", "PRIORITY", "STATE", "FOR", "WORKER", "AGE", "CLUSTERQUEUE", "REQUESTS", "USER", "EVICTIONS", "WORKLOAD", "MESSAGE",
	}}
	if withNamespace {
		t.headers = slices.Insert(t.headers, 0, "NAMESPACE")
	}
	for _, job := range jobs {
		row := []string{
			shortName(job), job.Queue, fmt.Sprint(job.Priority), string(job.State), age(job.Since.Time, now), job.Cluster, age(job.CreationTimestamp.Time, now),
			job.ClusterQueue, amounts(job.Requests), job.User, strconv.Itoa(job.Evictions), job.Name, job.Message,
		}
		if withNamespace {
			row = slices.Insert(row, 0, job.Namespace)
		}
		t.rows, t.names = append(t.rows, row), append(t.names, argumentFor(job))
	}
	return t
}

// shortName is TYPE/NAME without the API group, as people type it.
func shortName(job views.Job) string {
	t := targetOf(job)
	t.kind.Group = ""
	return t.String()
}

func texts[T ~string](values []T) (plain []string) {
	for _, value := range values {
		plain = append(plain, string(value))
	}
	return plain
}
