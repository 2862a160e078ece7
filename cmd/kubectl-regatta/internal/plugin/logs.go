package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/regatta-fleet/regatta/internal/views"
)

func logsCommand(e *env) *cobra.Command {
	var options views.LogOptions
	var tail int64
	var patience time.Duration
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
				return f.keptLog(cmd.Context(), args[0], nil, options, err)
			}
			options.Pod = cmp.Or(options.Pod, member)
			if options.Follow {
				if err := f.awaitStart(cmd.Context(), job, options.Pod, patience); err != nil {
					return err
				}
			}
			log, err := f.views.Log(cmd.Context(), job.Namespace, job.Name, options)
			if err != nil {
				cause := fmt.Errorf("%s: %w", targetOf(job), viewError(err))
				if apierrors.IsResourceExpired(err) || job.State.Final() && apierrors.IsServiceUnavailable(err) {
					return f.keptLog(cmd.Context(), args[0], &job, options, cause)
				}
				return cause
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
	flags.DurationVar(&patience, "pod-running-timeout", 20*time.Second, "With --follow, how long to wait for the job to start")
	flags.Int64Var(&tail, "tail", -1, "Print only this many of the last lines. -1 means all")
	flags.StringVar(&options.Pod, "pod", "", "One of the Pods that why lists. The default is the first that runs, or else the newest")
	flags.StringVarP(&options.Container, "container", "c", "", "The container. The default is as for kubectl logs")
	completeFlag(cmd, "pod", e.completeFromPods(func(pod views.Pod) []string { return []string{pod.Name} }))
	completeFlag(cmd, "container", e.completeFromPods(func(pod views.Pod) []string { return pod.Containers }))
	return cmd
}

// awaitStart gives a job some time to start. If it does not, the request for its log says why.
func (f finder) awaitStart(ctx context.Context, job views.Job, pod string, patience time.Duration) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if why, err := f.views.Why(ctx, job.Namespace, job.Name); err != nil || !starting(why, pod) {
			break
		}
		if err := sleep(ctx, pollSlowly); err != nil {
			return err
		}
	}
	return nil
}

// starting reports whether a job is on its way to having a log in that Pod, or in any.
func starting(why *views.Why, pod string) bool {
	if why.Job.State != views.Running {
		return why.Job.State == views.Queued || why.Job.State == views.Placing
	}
	some := func(phase corev1.PodPhase) bool {
		return slices.ContainsFunc(why.Pods, func(p views.Pod) bool { return p.Phase == phase && (pod == "" || p.Name == pod) })
	}
	return len(why.Pods) == 0 || some(corev1.PodPending) && !some(corev1.PodRunning)
}
