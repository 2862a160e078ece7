package plugin

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"
)

// output prints answers as -o and --no-headers ask.
type output struct {
	flags     *genericclioptions.PrintFlags
	noHeaders bool

	// printer is nil for the formats that come from a [table].
	printer printers.ResourcePrinter
	grid    grid
}

// outputFlags adds kubectl's output flags to cmd, and takes its PreRunE to check them.
func outputFlags(cmd *cobra.Command) *output {
	o := &output{flags: genericclioptions.NewPrintFlags("")}
	o.flags.AddFlags(cmd)
	formats := append([]string{"table", "wide"}, o.flags.AllowedFormats()...)
	cmd.Flags().Lookup("output").Usage = "Output format. One of: " + strings.Join(formats, ", ")
	cmd.Flags().Lookup("show-managed-fields").Hidden = true // Views have none.
	cmd.Flags().BoolVar(&o.noHeaders, "no-headers", false, "Print no headers in a table")
	completeFlag(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))

	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if slices.Contains([]string{"table", "wide", "name"}, o.format()) || o.format() == "" && !cmd.Flags().Changed("template") {
			return nil
		}
		if o.printer, err = o.flags.ToPrinter(); genericclioptions.IsNoCompatiblePrinterError(err) {
			return fmt.Errorf("there is no output format %q; choose from %s", o.format(), strings.Join(formats, ", "))
		}
		return err
	}
	return o
}

func (o *output) format() string { return *o.flags.OutputFormat }

// forPeople reports whether the format is a table.
func (o *output) forPeople() bool { return o.printer == nil && o.format() != "name" }

// print writes answer, which must have a kind, or else t. Headers are written only once.
func (o *output) print(w io.Writer, answer any, t table) error {
	if o.printer != nil {
		body, err := json.Marshal(answer)
		if err != nil {
			return err
		}
		var object unstructured.Unstructured
		if err := json.Unmarshal(body, &object.Object); err != nil {
			return err
		}
		// Scripts range over the items, which null would break.
		if items, isList := object.Object["items"]; isList && items == nil {
			object.Object["items"] = []any{}
		}
		return o.printer.PrintObj(&object, w)
	}

	var rows [][]string
	if o.format() == "name" {
		for _, name := range t.names {
			rows = append(rows, []string{name})
		}
		return o.grid.write(w, rows)
	}
	if len(t.rows) > 0 && !o.noHeaders {
		rows, o.noHeaders = append(rows, t.headers), true
	}
	rows = append(rows, t.rows...)
	if o.format() != "wide" {
		for i, row := range rows {
			rows[i] = row[:len(row)-t.wide]
		}
	}
	return o.grid.write(w, rows)
}

// list prints an answer or, where a table would be empty, says so on standard error.
func (e *env) list(o *output, answer any, t table, none string) error {
	if len(t.rows) == 0 && o.forPeople() {
		fmt.Fprintln(e.ErrOut, none)
	}
	return o.print(e.Out, answer, t)
}

// noneFound words an empty answer about one namespace or, if that is empty, about all.
func noneFound(what, namespace string) string {
	if namespace == "" {
		return fmt.Sprintf("No %s found.", what)
	}
	return fmt.Sprintf("No %s found in %s namespace.", what, namespace)
}
