package plugin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/regatta-fleet/regatta/internal/views"
)

func clustersCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "clusters [WORKER...]",
		Aliases:           []string{"workers"},
		Short:             "List the workers, with their health, use and room",
		GroupID:           groupLook,
		ValidArgsFunction: e.completeWorkers,
	}
	out := outputFlags(cmd)
	selector := cmd.Flags().StringP("selector", "l", "", "Only the workers with these labels, as in region=eu")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		wanted, err := labels.Parse(*selector)
		if err != nil {
			return usageError(cmd, fmt.Errorf("--selector: %w", err))
		}
		v, err := e.views()
		if err != nil {
			return err
		}
		list, err := v.Workers(cmd.Context())
		if err != nil {
			return viewError(err)
		}
		for i, name := range names {
			names[i] = strings.TrimPrefix(name, workerPrefix)
			if !slices.ContainsFunc(list.Items, func(w views.Worker) bool { return w.Name == names[i] }) {
				return noSuchWorker(names[i])
			}
		}
		list.Items = slices.DeleteFunc(list.Items, func(w views.Worker) bool {
			return len(names) > 0 && !slices.Contains(names, w.Name) || !wanted.Matches(labels.Set(w.Labels))
		})
		return e.list(out, list, clustersTable(list.Items, time.Now()), "No workers found.")
	}
	return cmd
}

func clustersTable(workers []views.Worker, now time.Time) table {
	t := table{headers: []string{"NAME", "STATUS", "JOBS", "USED/QUOTA", "ROOM", "AGE", "FLAVORS", "LABELS", "MESSAGE"}, wide: 3}
	for _, w := range workers {
		status := string(w.Health)
		if w.Maintenance != "" {
			status += "," + w.Maintenance
		}
		use, free := usedOfQuota(w.Resources), room(w.Resources)
		if len(w.Resources) == 0 {
			use, free = "<unknown>", "<unknown>"
		}
		t.names = append(t.names, workerPrefix+w.Name)
		t.rows = append(t.rows, []string{
			w.Name, status, strconv.Itoa(w.Jobs), use, free, age(w.CreationTimestamp.Time, now),
			byFlavor(w.Resources), labels.Set(w.Labels).String(), w.Message,
		})
	}
	return t
}
