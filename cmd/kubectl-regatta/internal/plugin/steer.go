package plugin

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/steer"
	"github.com/regatta-fleet/regatta/internal/views"
)

func cancelCommand(e *env) *cobra.Command {
	return steering(e, "cancelled", steer.Cancel, &cobra.Command{
		Use:     "cancel TYPE/NAME...",
		Short:   "Delete jobs that have not ended, and so stop their runs",
		Example: "  kubectl regatta cancel job/train\n  kubectl regatta cancel $(kubectl regatta jobs --state Queued -o name)",
	})
}

func preemptCommand(e *env) *cobra.Command {
	return steering(e, "preempted", steer.Preempt, &cobra.Command{
		Use:     "preempt TYPE/NAME...",
		Short:   "Stop running jobs and queue them again",
		Long:    "Stop running jobs and queue them again. Each starts from zero, and at once if nothing else waits for its quota.",
		Example: "  kubectl regatta preempt job/train",
	})
}

func reprioritizeCommand(e *env) *cobra.Command {
	var to steer.Priority
	reprioritize := func(ctx context.Context, c client.Client, job views.Job) error {
		err := steer.Reprioritize(ctx, c, job, to)
		if apierrors.IsForbidden(err) && to.Class == "" {
			return fmt.Errorf("%w; --priority takes the right to patch Workloads, so try --class", err)
		}
		return err
	}
	cmd := steering(e, "reprioritized", reprioritize, &cobra.Command{
		Use:     "reprioritize TYPE/NAME... (--class NAME | --priority NUMBER)",
		Short:   "Change the priority of jobs",
		Example: "  kubectl regatta reprioritize job/train --class urgent\n  kubectl regatta reprioritize job/train --priority 1000",
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if (to.Class != "") == cmd.Flags().Changed("priority") {
				return usageError(cmd, fmt.Errorf("%s takes either --class or --priority", cmd.Name()))
			}
			return nil
		},
	})
	cmd.Flags().StringVar(&to.Class, "class", "", "The WorkloadPriorityClass to label the job with")
	cmd.Flags().Int32Var(&to.Value, "priority", 0, "The number to set on the job's Workload. Higher goes first")
	completeFlag(cmd, "class", e.completeNames(kueueKind("WorkloadPriorityClass")))
	return cmd
}

// steering makes cmd apply an action to each job that it names.
func steering(e *env, done string, act func(context.Context, client.Client, views.Job) error, cmd *cobra.Command) *cobra.Command {
	dryRun := rehearsalFlag(cmd, "Have the hub check the change, and not make it")
	cmd.GroupID, cmd.Args, cmd.ValidArgsFunction = groupJobs, takes(1, -1, "one or more jobs, as in job/train"), e.completeJobs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		f, err := e.finder()
		if err != nil {
			return err
		}
		return e.each(ctx, args, func(arg string) error {
			job, member, err := f.find(ctx, arg)
			if err != nil {
				return err
			}
			if member != "" {
				return fmt.Errorf("%s is one Pod of a group; to %s them all, name %s", arg, cmd.Name(), targetOf(job))
			}
			if err := act(ctx, dryRun.through(f.client), job); err != nil {
				return err
			}
			_, err = fmt.Fprintln(e.Out, printable(targetOf(job).String()), done+dryRun.note())
			return err
		})
	}
	return cmd
}
