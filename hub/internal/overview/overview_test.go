package overview

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/regatta-fleet/regatta/internal/views"
)

func job(name, queue string, state views.State, priority int32, second int64) views.Job {
	at := metav1.NewTime(time.Unix(second, 0))
	return views.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "job-" + name, CreationTimestamp: at}, Object: views.Object{APIVersion: "batch/v1", Kind: "Job", Name: name},
		Queue: queue, ClusterQueue: queue, State: state, Priority: priority, Since: at,
	}
}

var jobs = []views.Job{
	job("alpha", "a", views.Running, 0, 1), job("beta", "a", views.Queued, 9, 2), job("gamma", "b", views.Queued, 10, 3), job("delta", "b", views.Failed, 0, 4),
}

func TestSelect(t *testing.T) {
	for parameters, want := range map[string]string{
		"":                            "delta gamma beta alpha",
		"sort=name&order=ascending":   "alpha beta delta gamma",
		"sort=priority&limit=2":       "gamma beta …",
		"offset=2&limit=2":            "beta alpha",
		"offset=9":                    "",
		"state=Queued&state=Failed":   "delta gamma beta",
		"queue=a&search=et":           "beta",
		"kind=Job.batch&name=alpha":   "alpha",
		"kind=Pod&name=alpha":         "",
		"groupBy=queue":               "{a map[Queued:1 Running:1]} {b map[Failed:1 Queued:1]}",
		"after=1970-01-01T00:00:03Z":  "delta gamma",
		"before=1970-01-01T00:00:02Z": "alpha",
		"limit=-1":                    `limit is "-1"; give a whole number of 0 or more`,
		"after=today":                 `after is "today"; give a time such as 2030-01-31T18:00:00Z`,
		"groupBy=name":                `jobs cannot be grouped by "name"; choose from [namespace queue state cluster user]`,
	} {
		values, _ := url.ParseQuery(parameters)
		query, err := views.ParseQuery(values)
		if err != nil {
			if err.Error() != want {
				t.Errorf("%s: %v, want %s", parameters, err, want)
			}
			continue
		}
		if diff := cmp.Diff(values, query.Values()); diff != "" {
			t.Errorf("%s does not come back the same: %s", parameters, diff)
		}
		var got []string
		list := Select(slices.Clone(jobs), query)
		for _, item := range list.Items {
			got = append(got, item.Object.Name)
		}
		for _, group := range list.Groups {
			got = append(got, fmt.Sprint(group))
		}
		if list.More {
			got = append(got, "…")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, want %q", parameters, got, want)
		}
	}
}

func TestQueuesAreSummedUpTheirTrees(t *testing.T) {
	cpus := func(n int) string {
		return fmt.Sprintf("resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: %d}]}]}]", n)
	}
	var q Quota
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, `
cohorts:
- {metadata: {name: team}, spec: {parentName: implied, %s}}
- {metadata: {name: loop}, spec: {parentName: loop}}
clusterQueues:
- {metadata: {name: a}, spec: {cohortName: team, %s}, status: {flavorsReservation: [{name: f, resources: [{name: cpu, total: 3}]}]}}
- {metadata: {name: b}, spec: {cohortName: implied, %s}}`, cpus(4), cpus(1), cpus(2)), &q); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range q.Queues(jobs) {
		line := fmt.Sprintf("%s in %q: %d queued, %d running", row.Name, row.Cohort, row.Queued, row.Running)
		for _, r := range row.Resources {
			line += fmt.Sprintf(", %s of %s, %s borrowed, oldest %d", &r.Used, &r.Quota, &r.Borrowed, row.OldestQueued.Unix())
		}
		got = append(got, line)
	}
	if diff := cmp.Diff([]string{
		`implied in "": 2 queued, 1 running, 3 of 7, 0 borrowed, oldest 2`,
		`team in "implied": 1 queued, 1 running, 3 of 5, 0 borrowed, oldest 2`,
		`a in "team": 1 queued, 1 running, 3 of 1, 2 borrowed, oldest 2`,
		`b in "implied": 1 queued, 0 running, 0 of 2, 0 borrowed, oldest 3`,
		`loop in "": 0 queued, 0 running`,
	}, got); diff != "" {
		t.Error(diff)
	}
	if all := q.Resources(); len(all) != 1 || all[0].Quota.Value() != 7 || all[0].Used.Value() != 3 {
		t.Errorf("The cluster has %v, want 3 of 7 used", all)
	}
}
