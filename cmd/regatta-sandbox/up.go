package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

func upCommand() *cobra.Command {
	var (
		options    = sandbox.Options{Progress: os.Stdout}
		configFile string
		detach     bool
	)
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start a hub and its workers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if isDetached() {
				syscall.CloseOnExec(readyFD)
			}
			if options.Config, err = readConfig(configFile); err != nil {
				return fmt.Errorf("reading --config: %w", err)
			}
			if detach && !isDetached() {
				return startDetached(cmd.Context(), options.Config)
			}
			options.Everything = true
			return supervise(cmd.Context(), options)
		},
	}
	dirFlag(cmd, &options.Dir)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&options.Workers, "workers", sandbox.DefaultWorkers, "the `number` of worker clusters")
	flags.IntVar(&options.Nodes, "nodes", sandbox.DefaultNodes, "the `number` of nodes in each cluster; 0 leaves only API servers and queueing controllers")
	flags.BoolVar(&options.Empty, "empty", false, "create no queues")
	flags.BoolVar(&detach, "detach", false, "return when the sandbox is ready, and leave it running")
	flags.StringVar(&configFile, "config", "", "a Configuration `file` to lay over every controller's defaults")
	flags.BoolVar(&options.NoV1beta1, "no-v1beta1", false, "install the CRDs without their v1beta1 version")
	flags.StringSliceVar(&options.Kueue, "kueue", nil, "the `clusters` that run stock Kueue instead of Regatta, or \"all\"")
	flags.StringVar(&options.KueueBinary, "kueue-binary", "", "the `path` of Kueue's controller (default: build "+programs.KueueVersion+", once)")
	flags.StringVar(&options.KueueTree, "kueue-tree", "", "the `directory` of that Kueue's source, for its manifests")
	return cmd
}

func readConfig(file string) ([]byte, error) {
	switch {
	case file == "":
		return nil, nil
	case isDetached():
		return io.ReadAll(os.Stdin)
	default:
		return os.ReadFile(file)
	}
}

// supervise runs a sandbox until ctx ends.
func supervise(ctx context.Context, options sandbox.Options) error {
	fleet, err := sandbox.Start(ctx, options)
	if err != nil {
		if ctx.Err() != nil {
			return errors.New("stopped before the sandbox was ready")
		}
		return err
	}
	defer fleet.Stop()
	printNextSteps(os.Stdout, fleet, options)
	if isDetached() {
		if err := leaveParent(fleet.Dir); err != nil {
			return err
		}
	} else {
		fmt.Println("\nType those in another terminal. Ctrl-C here stops the sandbox too.")
	}
	fleet.Wait(ctx)
	fmt.Println("Stopping the sandbox.")
	return nil
}
