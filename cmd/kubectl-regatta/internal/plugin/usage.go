package plugin

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/regatta-fleet/regatta/internal/views"
)

func usageCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "usage",
		Short:             "Sum the resource-hours that jobs have held",
		Example:           "  kubectl regatta usage --by user --since 168h\n  kubectl regatta usage -A --by namespace --since 2030-01-01 --until 2030-02-01 -o csv",
		GroupID:           groupLook,
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	out, flags := outputFlags(cmd), cmd.Flags()
	flags.Lookup("output").Usage += ", csv"
	checkFormat := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if out.format() == "csv" {
			return nil
		}
		return checkFormat(cmd, args)
	}
	by := flags.String("by", string(views.ByQueue), "Sum by one of "+strings.Join(texts(views.Summable), ", "))
	since := flags.String("since", "", "The start of the period: a time ago such as 24h, a date in UTC, or a time in RFC 3339. The default is all the history")
	until := flags.String("until", "", "The end of the period, likewise. The default is now")
	everywhere := flags.BoolP("all-namespaces", "A", false, "Sum over every namespace")
	completeFlag(cmd, "by", cobra.FixedCompletions(texts(views.Summable), cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query, err := usageQuery(*by, *since, *until, time.Now())
		if err != nil {
			return usageError(cmd, err)
		}
		past, err := e.past(*everywhere)
		if err != nil {
			return err
		}
		sums, err := past.views.Usage(cmd.Context(), past.namespace, query)
		if err != nil {
			return viewError(err)
		}
		if past.caution(cmd.Context()); out.format() == "csv" {
			return writeCSV(e.Out, usageTable(*by, sums.Items, 6), !out.noHeaders)
		}
		return e.list(out, sums, usageTable(*by, sums.Items, 2), noneFound("runs", past.namespace))
	}
	return cmd
}

func usageQuery(by, since, until string, now time.Time) (q views.UsageQuery, err error) {
	if q, err = views.ParseUsageQuery(views.UsageQuery{By: views.Field(by)}.Values()); err != nil {
		return q, err
	}
	if q.After, err = moment("--since", since, now); err != nil {
		return q, err
	}
	if q.Before, err = moment("--until", until, now); err == nil && !q.Before.IsZero() && !q.Before.After(q.After) {
		err = fmt.Errorf("the period from %s until %s is empty; swap --since and --until", since, until)
	}
	return q, err
}

// moment reads a flag that is empty, a time ago, a date or a time.
func moment(flag, text string, now time.Time) (time.Time, error) {
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil || text == "" {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %q; write it as 24h, 2030-01-31 or 2030-01-31T18:00:00Z", flag, text)
}

// usageTable has a column for each resource that anything has held.
func usageTable(by string, sums []views.Usage, decimals int) table {
	held := sets.New[corev1.ResourceName]()
	for _, sum := range sums {
		held = held.Union(sets.KeySet(sum.Hours))
	}
	t, resources := table{headers: []string{strings.ToUpper(by), "RUNS"}}, sets.List(held)
	for _, resource := range resources {
		unit := "-HOURS"
		if views.CountsBytes(resource) {
			unit = "-GIB-HOURS"
		}
		t.headers = append(t.headers, strings.ToUpper(string(resource))+unit)
	}
	for _, sum := range sums {
		row := []string{sum.Value, strconv.Itoa(sum.Runs)}
		for _, resource := range resources {
			row = append(row, strconv.FormatFloat(sum.Hours[resource], 'f', decimals, 64))
		}
		t.rows, t.names = append(t.rows, row), append(t.names, sum.Value)
	}
	return t
}

func writeCSV(w io.Writer, t table, headers bool) error {
	var rows [][]string
	for i, row := range append([][]string{t.headers}, t.rows...) {
		if i == 0 && !headers {
			continue
		}
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = inert(cell)
		}
		rows = append(rows, cells)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// inert keeps a spreadsheet from taking a name for a formula. In some languages a semicolon starts a cell.
func inert(cell string) string {
	parts := strings.Split(printable(cell), ";")
	for i, part := range parts {
		if first, _ := utf8.DecodeRuneInString(part); part != "" && !unicode.IsLetter(first) && !unicode.IsDigit(first) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
