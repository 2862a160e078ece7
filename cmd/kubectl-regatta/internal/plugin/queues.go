package plugin

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/views"
)

func queuesCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "queues [NAME...]",
		Short:             "Show the tree of Cohorts and ClusterQueues, with quota, use, borrowing and backlog",
		Long:              "Show the tree of Cohorts and ClusterQueues, or the parts of it beneath those named. A Cohort's figures include all beneath it.",
		GroupID:           groupLook,
		ValidArgsFunction: e.completeQueues,
	}
	out := outputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		v, err := e.views()
		if err != nil {
			return err
		}
		list, err := v.Queues(cmd.Context())
		if err != nil {
			return viewError(err)
		}
		if list.Items, err = beneath(list.Items, names); err != nil {
			return err
		}
		return e.list(out, list, queuesTable(list.Items, time.Now()), "No queues found.")
	}
	return cmd
}

// beneath keeps the named queues and all that is in them, or everything if none is named.
// Each Cohort must come before what is in it.
func beneath(queues []views.Queue, names []string) (kept []views.Queue, _ error) {
	for _, name := range names {
		if !slices.ContainsFunc(queues, func(q views.Queue) bool { return q.Name == name }) {
			return nil, fmt.Errorf("the hub has no ClusterQueue or Cohort %q; kubectl regatta queues lists them", name)
		}
	}
	cohorts := map[string]bool{}
	for _, q := range queues {
		if len(names) == 0 || slices.Contains(names, q.Name) || cohorts[q.Cohort] {
			kept, cohorts[q.Name] = append(kept, q), cohorts[q.Name] || q.IsCohort
		}
	}
	return kept, nil
}

func queuesTable(queues []views.Queue, now time.Time) table {
	t := table{headers: []string{"NAME", "STATUS", "QUEUED", "PLACING", "RUNNING", "OLDEST", "USED/QUOTA", "BORROWED", "FLAVORS", "MESSAGE"}, wide: 2}
	// A parent counts only if it came first. Cohorts in a cycle are then shown too.
	var roots []views.Queue
	children, seen := map[string][]views.Queue{}, map[string]bool{}
	for _, q := range queues {
		if seen[q.Cohort] {
			children[q.Cohort] = append(children[q.Cohort], q)
		} else {
			roots = append(roots, q)
		}
		seen[q.Name] = seen[q.Name] || q.IsCohort
	}

	var add func(q views.Queue, branch, trunk string)
	add = func(q views.Queue, branch, trunk string) {
		kind, name, status := "clusterqueue", q.Name, "Active"
		var below []views.Queue
		if q.IsCohort {
			kind, name, below = "cohort", q.Name+"/", children[q.Name]
		}
		if q.Inactive != "" {
			status = "Inactive"
		}
		t.names = append(t.names, kind+"."+kueue.Group+"/"+q.Name)
		t.rows = append(t.rows, []string{
			branch + name, status, strconv.Itoa(q.Queued), strconv.Itoa(q.Placing), strconv.Itoa(q.Running), age(q.OldestQueued.Time, now),
			usedOfQuota(q.Resources), borrowed(q.Resources), byFlavor(q.Resources), q.Inactive,
		})
		for i, child := range below {
			if i < len(below)-1 {
				add(child, trunk+"├─", trunk+"│ ")
			} else {
				add(child, trunk+"└─", trunk+"  ")
			}
		}
	}
	for _, root := range roots {
		add(root, "", "")
	}
	return t
}
