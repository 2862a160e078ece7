// Regatta queues batch jobs on a Kubernetes cluster, and on a hub runs them across a fleet.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/regatta-fleet/regatta/internal/build"
)

func main() {
	root := &cobra.Command{
		Use:               "regatta",
		Short:             "Queue batch jobs on one Kubernetes cluster and run them on many",
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		controllerCommand("hub", "Queue this cluster's jobs and dispatch them to workers", setupHub),
		controllerCommand("worker", "Queue this cluster's jobs, alone or for a hub", setupWorker),
		preflightCommand(),
		takeoverCommand(),
		handbackCommand(),
		cleanupCommand(),
		dashboardCommand(),
		&cobra.Command{
			Use:   "version",
			Short: "Print the version",
			Args:  cobra.NoArgs,
			Run: func(*cobra.Command, []string) {
				fmt.Println(build.Describe("regatta"))
			},
		},
	)
	if root.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}
