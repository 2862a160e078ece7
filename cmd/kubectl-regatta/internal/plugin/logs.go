package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/views"
)

func logsCommand(e *env) *cobra.Command {
	var options views.LogOptions
	var tail int64
	cmd := &cobra.Command{
		Use:               "logs TYPE/NAME",
		Short:             "Print what a job's container has printed on its worker",
		Example:           "  kubectl regatta logs job/train -f\n  kubectl regatta logs jobset/tune --pod tune-workers-0-1-x7k2p -c trainer --tail 20",
		GroupID:           groupLook,
		Args:              takes(1, 1, "one job, as in job/train"),
		ValidArgsFunction: onlyFirst(e.completeJobs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if tail < -1 {
				return usageError(cmd, errors.New("--tail must be -1 or more"))
			} else if tail >= 0 {
				options.TailLines = &tail
			}
			f, err := e.finder()
			if err != nil {
				return err
			}
			job, member, err := f.find(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			options.Pod = cmp.Or(options.Pod, member)
			log, err := f.views.Log(cmd.Context(), job.Namespace, job.Name, options)
			if err != nil {
				return viewError(err)
			}
			defer log.Close()
			// A log is passed on byte for byte, colours included, as by kubectl logs.
			if _, err := io.Copy(e.Out, log); err != nil {
				return fmt.Errorf("the log broke off: %w; kubectl regatta why %s shows whether the job still runs", err, args[0])
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&options.Follow, "follow", "f", false, "Keep printing until the container ends")
	flags.BoolVarP(&options.Previous, "previous", "p", false, "Print the log of the container's run before its last restart")
	flags.BoolVar(&options.Timestamps, "timestamps", false, "Start each line with its time")
	flags.Int64Var(&tail, "tail", -1, "Print only this many of the last lines. -1 means all")
	flags.StringVar(&options.Pod, "pod", "", "One of the Pods that why lists. The default is the first")
	flags.StringVarP(&options.Container, "container", "c", "", "The container. The default is the Pod's first")
	completeFlag(cmd, "pod", e.completeFromPods(func(pod views.Pod) []string { return []string{pod.Name} }))
	completeFlag(cmd, "container", e.completeFromPods(func(pod views.Pod) []string { return pod.Containers }))
	return cmd
}
