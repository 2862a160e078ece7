package plugin

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/views"
)

func whyCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "why TYPE/NAME",
		Short:             "Say where a job stands, what it waits for, and what would help",
		Example:           "  kubectl regatta why job/train\n  kubectl regatta why train -o jsonpath='{.reason}'",
		GroupID:           groupLook,
		Args:              takes(1, 1, "one job, as in job/train"),
		ValidArgsFunction: onlyFirst(e.completeJobs),
	}
	out := outputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := e.finder()
		if err != nil {
			return err
		}
		job, _, err := f.find(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		why, err := f.views.Why(cmd.Context(), job.Namespace, job.Name)
		if err != nil {
			return viewError(err)
		}
		if out.forPeople() {
			return describe(e.Out, why, !out.noHeaders, time.Now())
		}
		return out.print(e.Out, why, table{names: []string{argumentFor(why.Job)}})
	}
	return cmd
}

// describe writes an explanation for people.
func describe(w io.Writer, why *views.Why, headers bool, now time.Time) error {
	workers := [][]string{{"WORKER", "VERDICT"}}
	for _, v := range why.Workers {
		workers = append(workers, []string{v.Worker, v.Verdict})
	}
	pods := [][]string{{"POD", "PHASE", "NODE", "TROUBLE"}}
	for _, pod := range why.Pods {
		pods = append(pods, []string{pod.Name, string(pod.Phase), pod.Node, pod.Trouble})
	}
	events := [][]string{{"LAST SEEN", "TYPE", "REASON", "OBJECT", "MESSAGE"}}
	for _, event := range why.Events {
		seen := age(event.LastSeen.Time, now)
		if event.Count > 1 {
			seen += fmt.Sprintf(" (x%d)", event.Count)
		}
		events = append(events, []string{seen, event.Type, event.Reason, event.Object, event.Message})
	}
	return writeSections(w, summary(why, now), headers, workers, pods, events)
}

// writeSections writes lead, and below it each of the tables that has more than its headers.
func writeSections(w io.Writer, lead [][]string, headers bool, tables ...[][]string) error {
	if err := new(grid).write(w, lead); err != nil {
		return err
	}
	for _, rows := range tables {
		if len(rows) == 1 {
			continue
		}
		if !headers {
			rows = rows[1:]
		}
		fmt.Fprintln(w)
		if err := new(grid).write(w, rows); err != nil {
			return err
		}
	}
	return nil
}

func summary(why *views.Why, now time.Time) [][]string {
	job := why.Job
	state := []string{string(job.State)}
	if job.Cluster != "" && (job.State == views.Running || job.State == views.Stopping || job.State.Final()) {
		state = append(state, "on", job.Cluster)
	}
	if since := age(job.Since.Time, now); since != "" && job.State.Final() {
		state = append(state, since, "ago")
	} else if since != "" {
		state = append(state, "for", since)
	}
	queue := job.Queue
	if job.ClusterQueue != "" {
		queue += " (ClusterQueue " + job.ClusterQueue + ")"
	}
	if why.Position != nil {
		queue += fmt.Sprintf(", place %d of %d", why.Position.Place, why.Position.Of)
	}
	return slices.DeleteFunc([][]string{
		{"Job:", shortName(job) + " in " + job.Namespace},
		{"State:", strings.Join(state, " ")},
		{"Queue:", queue},
		{"Priority:", fmt.Sprint(job.Priority)},
		{"Requests:", amounts(job.Requests)},
		{"Reason:", why.Reason},
		{"Cause:", why.Cause},
		{"Fix:", why.Fix},
	}, func(line []string) bool { return line[1] == "" })
}
