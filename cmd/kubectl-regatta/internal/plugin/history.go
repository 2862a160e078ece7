package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/views"
)

// historyPage is how much is listed unless --limit says otherwise. A history may have millions of jobs.
const historyPage = 100

func historyCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history [TYPE/NAME]",
		Short:   "List past and present jobs with their outcome, or show one job's runs and timeline",
		Example: "  kubectl regatta history --since 24h --state Failed\n  kubectl regatta history job/train",
		GroupID: groupLook,
		Args:    takes(0, 1, "at most one job, as in job/train"),

		ValidArgsFunction: onlyFirst(e.completeJobs),
	}
	out, filter := outputFlags(cmd), filterFlags(e, cmd)
	filter.limit, cmd.Flags().Lookup("limit").DefValue = historyPage, strconv.Itoa(historyPage)
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "List the jobs of every namespace")
	until := cmd.Flags().Duration("until", 0, "Only jobs submitted longer ago than this, such as 8h")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query, err := filter.query(time.Now())
		if err != nil {
			return usageError(cmd, err)
		}
		if *until < 0 {
			return usageError(cmd, errors.New("--until cannot be negative"))
		} else if *until > 0 {
			query.Before = time.Now().Add(-*until)
		}
		past, err := e.past(*everywhere)
		if err != nil {
			return err
		}
		if len(args) == 1 {
			return past.show(cmd.Context(), out, args[0], query)
		}
		if query.Kind, err = filter.groupKind(e); err != nil {
			return err
		}
		return past.list(cmd.Context(), out, query, filter.limit)
	}
	return cmd
}

// past reads the history of one namespace or, if that is empty, of all.
type past struct {
	env       *env
	views     *views.Client
	namespace string
}

func (e *env) past(everywhere bool) (p past, err error) {
	p.env = e
	if p.views, err = e.views(); err == nil {
		p.namespace, err = e.scope(everywhere)
	}
	return p, err
}

// caution warns if the history is behind or has gaps.
func (p past) caution(ctx context.Context) {
	if recording, err := p.views.Recording(ctx, p.namespace); err == nil && recording.Message != "" {
		p.env.warn(recording.Message)
	}
}

func (p past) list(ctx context.Context, out *output, q views.Query, limit int) error {
	if q.Limit = limit; limit == 0 {
		q.Limit = 10 * historyPage
	}
	list, err := allPages(ctx, p.views.History, p.namespace, q, limit)
	if err != nil {
		return viewError(err)
	}
	p.caution(ctx)
	if err := p.env.list(out, list, historyTable(list.Items, p.namespace == "", time.Now()), noneFound("jobs", p.namespace)); err != nil {
		return err
	}
	if list.More {
		fmt.Fprintln(p.env.ErrOut, "There are more. Narrow the search, or raise --limit.")
	}
	return nil
}

func historyTable(jobs []views.Job, withNamespace bool, now time.Time) table {
	t := table{wide: 5, headers: []string{"NAME", "STATE", "WORKER", "QUEUE", "USER", "SUBMITTED", "ENDED", "PRIORITY", "REQUESTS", "EVICTIONS", "UID", "MESSAGE"}}
	if withNamespace {
		t.headers = slices.Insert(t.headers, 0, "NAMESPACE")
	}
	for _, job := range jobs {
		var ended string
		if job.State.Final() {
			ended = age(job.Since.Time, now)
		}
		row := []string{
			shortName(job), string(job.State), job.Cluster, job.Queue, job.User, age(job.CreationTimestamp.Time, now), ended,
			fmt.Sprint(job.Priority), amounts(job.Requests), strconv.Itoa(job.Evictions), string(job.UID), job.Message,
		}
		if withNamespace {
			row = slices.Insert(row, 0, job.Namespace)
		}
		t.rows, t.names = append(t.rows, row), append(t.names, argumentFor(job))
	}
	return t
}
