// Package plugin is the commands of kubectl regatta.
//
// Start at [Run]. Each command is a function of an [env], which gives it its clients
// and streams. Commands read the hub's views, and steer by ordinary writes, so they
// can do nothing that their user could not do with kubectl. What a hub says passes
// through [printable] on its way to a table or a message.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/regatta-fleet/regatta/internal/build"
)

// The sections of the help.
const (
	groupLook  = "look"
	groupJobs  = "jobs"
	groupFleet = "fleet"
)

func rootCommand(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:               "kubectl-regatta",
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl regatta"},
		Short:             "See and steer a Regatta fleet from its hub",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetIn(e.In)
	root.SetOut(e.Out)
	root.SetErr(e.ErrOut)
	root.SetFlagErrorFunc(usageError)
	e.flags.AddFlags(root.PersistentFlags())
	e.completeGlobalFlags(root)
	root.AddGroup(
		&cobra.Group{ID: groupLook, Title: "Look:"},
		&cobra.Group{ID: groupJobs, Title: "Steer jobs:"},
		&cobra.Group{ID: groupFleet, Title: "Steer the fleet:"},
	)
	root.AddCommand(
		clustersCommand(e), queuesCommand(e), jobsCommand(e), whyCommand(e), logsCommand(e),
		historyCommand(e), usageCommand(e), auditCommand(e), doctorCommand(e), dashboardCommand(e),
		cancelCommand(e), reprioritizeCommand(e), preemptCommand(e),
		joinCommand(e), leaveCommand(e), cordonCommand(e), uncordonCommand(e), drainCommand(e), declareGoneCommand(e),
		pauseCommand(e), resumeCommand(e),
		versionCommand(e),
	)
	return root
}

// completer is the name under which kubectl looks for a plugin's completions.
const completer = "kubectl_complete-regatta"

// errReported fails a command that has already said why.
var errReported = errors.New("already reported")

// Run runs a command line, whose first word is the program, and returns its exit code.
func Run(ctx context.Context, commandLine []string, streams genericiooptions.IOStreams) int {
	args := commandLine[1:]
	if strings.TrimSuffix(filepath.Base(commandLine[0]), ".exe") == completer {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	e := newEnv(streams)
	root := rootCommand(e)
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return 130 // As a shell reports a kubectl that was interrupted.
	case !errors.Is(err, errReported):
		e.report(err)
	}
	return 1
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// takes accepts from least to most arguments, or any number above least if most is negative.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usageError(cmd, fmt.Errorf("%s takes %s", cmd.Name(), what))
		}
		return nil
	}
}

func versionCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  takes(0, 0, "no arguments"),
		Run: func(*cobra.Command, []string) {
			fmt.Fprintln(e.Out, build.Describe("kubectl-regatta"))
		},
	}
}
