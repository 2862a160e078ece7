package plugin

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/views"
)

func auditCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "audit",
		Short:             "List who cordoned, drained or paused the fleet, or declared a worker gone",
		GroupID:           groupLook,
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	out := outputFlags(cmd)
	limit := cmd.Flags().Int("limit", historyPage, "List no more than this many, newest first. Zero means all")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 0 {
			return usageError(cmd, errors.New("--limit cannot be negative"))
		}
		past, err := e.past(true)
		if err != nil {
			return err
		}
		all := views.List[views.Entry]{TypeMeta: views.Kind("EntryList")}
		for more := true; more; {
			page, err := past.views.Audit(cmd.Context(), len(all.Items), max(0, *limit-len(all.Items)))
			if err != nil {
				return viewError(err)
			}
			all.Items = append(all.Items, page.Items...)
			more = len(page.Items) > 0 && len(all.Items) != *limit
		}
		t := table{headers: []string{"TIME", "WHAT", "OBJECT", "BY", "MESSAGE"}}
		for _, entry := range all.Items {
			t.rows = append(t.rows, []string{clockTime(entry.Time), string(entry.What), entry.Object, entry.User, entry.Message})
			t.names = append(t.names, entry.Object)
		}
		past.caution(cmd.Context())
		return e.list(out, all, t, noneFound("acts", past.namespace))
	}
	return cmd
}
