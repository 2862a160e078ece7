package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/regatta-fleet/regatta/cmd/kubectl-regatta/internal/join"
)

func leaveCommand(e *env) *cobra.Command {
	var departure join.Departure
	cmd := &cobra.Command{
		Use:     "leave NAME",
		GroupID: groupFleet,
		Short:   "Take a worker out of the fleet",
		Long: `Keep new jobs off a worker, and remove it once none of the hub's runs there.

If jobs run there, it asks whether to wait for them, to move them, which starts them again
elsewhere, or to abort and change nothing. With --worker-kubeconfig it also removes what
join created on the worker.`,
		Example: `  kubectl regatta leave east --worker-kubeconfig east.kubeconfig
  kubectl regatta leave east --running=move --timeout=10m`,
		Args:              takes(1, 1, "the name of a worker"),
		ValidArgsFunction: onlyFirst(e.completeWorkers),
	}
	both := bothClustersFlags(cmd)
	cmd.Flags().StringVar((*string)(&departure.Running), "running", "", "What to do if jobs run there: wait, move or abort; by default, ask")
	cmd.Flags().DurationVar(&departure.Timeout, "timeout", 0, "How long to wait for the worker to be empty; 0 is for ever")
	completeFlag(cmd, "running", cobra.FixedCompletions(texts(join.Choices), cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if departure.Running != "" && !slices.Contains(join.Choices, departure.Running) {
			return fmt.Errorf("--running is %q; choose wait, move or abort", departure.Running)
		}
		session, _, err := both.open(e)
		if err != nil {
			return err
		}
		departure.Name = args[0]
		departure.Ask = func(ctx context.Context, jobs string) (join.Choice, error) {
			if !printers.IsTerminal(e.In) {
				return "", fmt.Errorf("worker %q has %s, and there is no terminal to ask on; pass --running=wait, move or abort", args[0], jobs)
			}
			return e.askAboutJobs(ctx, args[0], jobs), nil
		}
		return join.Leave(cmd.Context(), session, departure)
	}
	return cmd
}

// askAboutJobs asks until the answer is a choice, or the start of one. No answer is Abort.
func (e *env) askAboutJobs(ctx context.Context, worker, jobs string) join.Choice {
	fmt.Fprintf(e.ErrOut, "Worker %q has %s.\n", worker, jobs)
	for {
		answer := e.ask(ctx, "Wait for them to finish, move them elsewhere to start again, or abort leaving? [wait/move/ABORT]")
		if answer == "" {
			return join.Abort
		}
		for _, choice := range join.Choices {
			if strings.HasPrefix(string(choice), answer) {
				return choice
			}
		}
	}
}
