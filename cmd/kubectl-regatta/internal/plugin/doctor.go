package plugin

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/views"
)

func doctorCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		GroupID: groupLook,
		Short:   "Find what differs between the hub and its workers",
		Long: `Have the hub compare each worker's namespaces, queues, flavors, kinds, permissions and
versions with what its jobs need, and print how to mend each difference.

The exit code is 1 if there is a fault. Advice alone leaves it at 0.`,
		Example:           "  kubectl regatta doctor\n  kubectl regatta doctor -o json",
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	o := outputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hub, err := e.views()
		if err != nil {
			return err
		}
		findings, err := hub.Findings(cmd.Context())
		if err != nil {
			return viewError(err)
		}
		if o.forPeople() && o.format() == "" && len(findings.Items) > 0 {
			err = writeFindings(e.Out, findings.Items)
		} else {
			err = e.list(o, findings, findingsTable(findings.Items), "Every worker has what the hub's jobs need.")
		}
		if err == nil && slices.ContainsFunc(findings.Items, func(f views.Finding) bool { return !f.Advisory }) {
			return errReported
		}
		return err
	}
	return cmd
}

func gravity(f views.Finding) string {
	if f.Advisory {
		return "Advice"
	}
	return "Fault"
}

// writeFindings is the default form, since sentences make a table too wide to read.
func writeFindings(w io.Writer, findings []views.Finding) error {
	var text strings.Builder
	for i, f := range findings {
		if i == 0 || f.Worker != findings[i-1].Worker {
			fmt.Fprintf(&text, "%s:\n", printable(cmp.Or(f.Worker, "The hub")))
		}
		fmt.Fprintf(&text, "  %s (%s): %s\n    Fix: %s\n", gravity(f), printable(f.Topic), printable(f.Problem), printable(f.Fix))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func findingsTable(findings []views.Finding) table {
	t := table{headers: []string{"WORKER", "TOPIC", "LEVEL", "PROBLEM", "FIX"}, wide: 1}
	for _, f := range findings {
		t.rows = append(t.rows, []string{cmp.Or(f.Worker, "<hub>"), f.Topic, gravity(f), f.Problem, f.Fix})
		if name := workerPrefix + f.Worker; f.Worker != "" && !slices.Contains(t.names, name) {
			t.names = append(t.names, name)
		}
	}
	return t
}
