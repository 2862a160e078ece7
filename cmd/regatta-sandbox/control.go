package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

const defaultDir = ".sandbox"

func dirFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "dir", defaultDir, "the sandbox's `directory`")
}

func downCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "down",
		Short: "Stop a sandbox and discard its clusters; the logs stay",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch wasRunning, err := sandbox.Down(cmd.Context(), dir); {
			case err != nil:
				return err
			case wasRunning:
				fmt.Printf("Stopped the sandbox. Its logs stay in %s.\n", dir)
			default:
				fmt.Printf("No sandbox is running in %s.\n", dir)
			}
			return nil
		},
	}
	dirFlag(cmd, &dir)
	return cmd
}

func verbCommand(verb sandbox.Verb, operand, short, done string) *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   fmt.Sprintf("%s %s", verb, operand),
		Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%s takes one %s, as in \"%s worker-1\"", verb, operand, cmd.CommandPath())
			}
			if err := sandbox.Send(cmd.Context(), dir, verb, args[0]); err != nil {
				return err
			}
			fmt.Printf(done, args[0])
			return nil
		},
	}
	dirFlag(cmd, &dir)
	return cmd
}

// fetchCommand lets a Makefile show the progress that "go test" would hold back.
func fetchCommand() *cobra.Command {
	var withKueue, withOperators bool
	cmd := &cobra.Command{
		Use:    "fetch",
		Short:  "Fetch the Kubernetes programs if need be, and print their directory",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if withKueue {
				if _, err := programs.FindKueue(cmd.Context(), cmd.ErrOrStderr()); err != nil {
					return err
				}
			}
			if withOperators {
				if err := programs.FetchOperators(cmd.Context(), cmd.ErrOrStderr()); err != nil {
					return err
				}
			}
			dir, err := programs.Find(cmd.Context(), cmd.ErrOrStderr())
			if err == nil {
				fmt.Println(dir)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&withKueue, "kueue", false, "build stock Kueue too")
	cmd.Flags().BoolVar(&withOperators, "operators", false, "build the operators that the tests run too")
	return cmd
}
