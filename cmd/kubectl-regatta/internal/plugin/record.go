package plugin

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/regatta-fleet/regatta/internal/views"
)

// record returns that of the first job in q's order that arg names.
func (p past) record(ctx context.Context, arg string, q views.Query) (*views.Record, error) {
	typed, name, err := splitTarget(arg)
	if err != nil {
		return nil, err
	}
	kind, err := p.env.kindOf(typed)
	if err != nil {
		return nil, err
	}
	q.Kind, q.Name = kind.GroupKind().String(), name
	list, err := p.views.History(ctx, p.namespace, q)
	if err != nil {
		return nil, viewError(err)
	}
	i := slices.IndexFunc(list.Items, func(job views.Job) bool { return job.Object.PodGroup == (typed == podGroup) })
	if i < 0 {
		return nil, fmt.Errorf("the history has no %s; kubectl regatta history -A --search %s looks further", target{kind, name, typed == podGroup}, name)
	}
	record, err := p.views.Record(ctx, list.Items[i].Namespace, list.Items[i].UID)
	return record, viewError(err)
}

func (p past) show(ctx context.Context, out *output, arg string, q views.Query) error {
	record, err := p.record(ctx, arg, q)
	if err != nil {
		return err
	}
	if p.caution(ctx); out.forPeople() {
		return describeRecord(p.env.Out, record, !out.noHeaders, time.Now())
	}
	return out.print(p.env.Out, record, table{names: []string{argumentFor(record.Job)}})
}

func describeRecord(w io.Writer, record *views.Record, headers bool, now time.Time) error {
	runs := [][]string{{"WORKER", "STARTED", "RAN FOR", "END", "EXIT CODE", "POD"}}
	for _, run := range record.Runs {
		end, exitCode := now, ""
		if !run.Ended.IsZero() {
			end = run.Ended.Time
		}
		if run.ExitCode != nil {
			exitCode = fmt.Sprint(*run.ExitCode)
		}
		runs = append(runs, []string{run.Cluster, clockTime(run.Started), duration.HumanDuration(max(0, end.Sub(run.Started.Time))), run.Reason, exitCode, run.Pod})
	}
	timeline := [][]string{{"TIME", "WHAT", "WORKER", "BY", "MESSAGE"}}
	for _, entry := range record.Timeline {
		timeline = append(timeline, []string{clockTime(entry.Time), string(entry.What), entry.Cluster, entry.User, entry.Message})
	}
	return writeSections(w, summary(&views.Why{Job: record.Job}, now), headers, runs, timeline)
}

func clockTime(at metav1.Time) string { return at.Local().Format(time.RFC3339) }

// keptLog prints what the history has of a job whose Pods are gone, and otherwise returns cause.
// job is nil if the hub no longer has it.
func (f finder) keptLog(ctx context.Context, arg string, job *views.Job, options views.LogOptions, cause error) error {
	var (
		record *views.Record
		err    error
	)
	if job != nil {
		record, err = f.views.Record(ctx, job.Namespace, job.UID)
	} else {
		record, err = past{f.env, f.views, f.namespace}.record(ctx, arg, views.Query{})
	}
	if err != nil || job == nil && !record.Job.State.Final() || len(record.Runs) == 0 {
		return cause
	}
	if record.LogsWithheld {
		return fmt.Errorf("reading the log of %s takes get on pods/log in namespace %q; ask the hub's administrator for that permission", arg, f.namespace)
	}
	run := record.Runs[len(record.Runs)-1]
	switch {
	case run.Pod == "":
		return cause
	case options.Previous, options.Pod != "" && options.Pod != run.Pod, options.Container != "" && options.Container != run.Container:
		return fmt.Errorf("%w\nThe history has only the last lines of container %s in Pod %s; leave out --pod, --container and --previous", cause, run.Container, run.Pod)
	}
	note := fmt.Sprintf("Its Pods are gone. These are the last lines of container %s in Pod %s, which started on %s at %s.",
		run.Container, run.Pod, run.Cluster, clockTime(run.Started))
	if job != nil && job.State.Final() && job.State != views.Cancelled {
		note += " For whole logs, set spec.keepFinishedFor in a DispatchPolicy."
	}
	f.env.warn(note)
	lines := slices.Collect(strings.Lines(run.Log))
	if options.TailLines != nil {
		lines = lines[max(0, int64(len(lines))-*options.TailLines):]
	}
	_, err = io.WriteString(f.env.Out, strings.Join(lines, ""))
	return err
}
