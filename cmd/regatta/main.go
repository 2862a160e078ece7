// Regatta queues batch jobs on a Kubernetes cluster, and on a hub runs them across a fleet.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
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
				fmt.Printf("regatta %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			},
		},
	)
	if root.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

// version is the module's version, which Go derives from the tag or commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
