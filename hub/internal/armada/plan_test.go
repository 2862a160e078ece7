package armada

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/index"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// lender is a Cohort or a ClusterQueue with a group for each "resources/flavor".
func lender(name, fields string, groups ...string) string {
	for i, group := range groups {
		resources, flavor, _ := strings.Cut(group, "/")
		groups[i] = fmt.Sprintf("{coveredResources: [%s], flavors: [{name: %s}]}", resources, flavor)
	}
	return fmt.Sprintf("{metadata: {name: %s}, spec: {resourceGroups: [%s], %s}}", name, strings.Join(groups, ","), fields)
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func TestPlan(t *testing.T) {
	const (
		fleet  = "{metadata: {name: fleet}, spec: {controllerName: kueue.x-k8s.io/multikueue}}"
		second = "{metadata: {name: second}, spec: {controllerName: kueue.x-k8s.io/multikueue}}"
		budget = "{metadata: {name: budget}, spec: {controllerName: example.com/budget}}"
		mark   = "name: q, annotations: {regatta-fleet.io/armada-queue: team/q}"
		ours   = "{metadata: {" + mark + "}, spec: {admissionChecksStrategy: {admissionChecks: [{name: fleet}]}}, status: {conditions: [{type: Active, status: 'True'}]}}"
	)
	for name, c := range map[string]struct{ annotations, spec, cq, lq, cohorts, checks, reason, want string }{
		"new":                         {want: "None [fleet] 1"},
		"ready":                       {cq: ours, spec: "priorityFactor: 4", reason: "Ready", want: "None [fleet] 250m"},
		"a huge factor":               {spec: "priorityFactor: '1E'", want: "None [fleet] 2n"},
		"a factor below 1":            {spec: "priorityFactor: 999m", reason: "Invalid"},
		"no Cohort":                   {annotations: "regatta-fleet.io/cohort: other", reason: "CohortNotFound", want: "None [fleet] 1"},
		"an empty Cohort":             {cohorts: list(lender("armada", "")), reason: "NoCapacity", want: "None [fleet] 1"},
		"no check":                    {checks: list(budget), reason: "NoAdmissionCheck", want: "Hold [] 1"},
		"its check goes":              {cq: ours, checks: "[]", reason: "NoAdmissionCheck", want: "Hold [fleet] 1"},
		"two checks":                  {checks: list(fleet, second), reason: "NoAdmissionCheck", want: "Hold [] 1"},
		"a second check comes":        {cq: ours, checks: list(second, fleet), reason: "Ready", want: "None [fleet] 1"},
		"a named check":               {annotations: "regatta-fleet.io/admission-check: second", checks: list(fleet, second), want: "None [second] 1"},
		"a check of another sort":     {annotations: "regatta-fleet.io/admission-check: budget", reason: "NoAdmissionCheck", want: "Hold [] 1"},
		"an inactive ClusterQueue":    {cq: strings.Replace(ours, "True", "False", 1), reason: "ClusterQueueInactive", want: "None [fleet] 1"},
		"a ClusterQueue that drains":  {cq: "metadata: {deletionTimestamp: '2020-01-01T00:00:00Z', " + mark + "}", reason: "ClusterQueueInactive"},
		"somebody's ClusterQueue":     {cq: "metadata: {name: q}", reason: "NameTaken"},
		"a copied ClusterQueue":       {cq: strings.Replace(ours, "team/q", "team/original", 1), reason: "NameTaken"},
		"another namespace's":         {cq: strings.Replace(ours, "team/q", "rival/q", 1), reason: "NameTaken"},
		"somebody's LocalQueue":       {lq: "metadata: {name: q}", reason: "NameTaken"},
		"a deleted namesake's queues": {cq: ours, lq: "metadata: {ownerReferences: [{apiVersion: core.armadaproject.io/v1alpha1, kind: Queue, name: q, uid: old, controller: true}]}", reason: "Ready", want: "None [fleet] 1"},
	} {
		t.Run(name, func(t *testing.T) {
			q := parse[*armadaapi.Queue](t, fmt.Sprintf("{metadata: {namespace: team, name: q, annotations: {%s}}, spec: {%s}}", c.annotations, c.spec))
			w := world{
				clusterQueue: parse[*kueue.ClusterQueue](t, c.cq), localQueue: parse[*kueue.LocalQueue](t, c.lq),
				cohorts: parse[[]kueue.Cohort](t, cmp.Or(c.cohorts, list(lender("armada", "", "cpu/a")))),
				checks:  parse[[]kueue.AdmissionCheck](t, cmp.Or(c.checks, list(fleet, budget))),
			}
			first, got := plan(q, w), ""
			if cq := first.clusterQueue; cq != nil {
				got = fmt.Sprint(*cq.Spec.StopPolicy, " ", index.Checks(cq), " ", cq.Spec.FairSharing.Weight)
			}
			if first.standing.reason != c.reason || got != c.want || (first.localQueue == nil) != (c.want == "") {
				t.Fatalf("got %q and %v, want %q and %s", got, first.standing, c.want, c.reason)
			}
			if c.want != "" {
				w.clusterQueue, w.localQueue = first.clusterQueue, first.localQueue
				if again := plan(q, w); !equality.Semantic.DeepEqual([]any{again.clusterQueue, again.localQueue}, []any{w.clusterQueue, w.localQueue}) {
					t.Error("a second pass would write")
				}
			}
		})
	}
}

func TestZeroQuotaCoversTheTree(t *testing.T) {
	derived := strings.Replace(lender("q", "cohortName: c", "cpu/stale"), "name: q", "name: q, annotations: {regatta-fleet.io/armada-queue: team/q}", 1)
	for name, c := range map[string]struct{ cohorts, queues, want string }{
		"separate groups": {cohorts: list(lender("c", "", "cpu,memory/a", "gpu/b")), want: "[cpu memory][a] [gpu][b]"},
		"the nearest first": {
			cohorts: list(lender("aunt", "parentName: root", "cpu/third"), lender("root", "", "cpu/second"), lender("c", "parentName: root", "cpu/first")),
			want:    "[cpu][first second third]",
		},
		"groups that a later one joins": {
			cohorts: list(lender("c", "parentName: root", "cpu/a", "disk/d", "gpu/b"), lender("root", "", "gpu,cpu/e")), want: "[cpu gpu][a b e] [disk][d]",
		},
		"a shared flavor":        {cohorts: list(lender("c", "parentName: root", "cpu/a"), lender("root", "", "gpu/a")), want: "[cpu gpu][a]"},
		"another tree":           {cohorts: list(lender("other", "", "cpu/a")), queues: list(lender("alone", "", "cpu/a"))},
		"a queue that lends":     {queues: list(lender("pool", "cohortName: c", "cpu/a"), derived), want: "[cpu][a]"},
		"parents that go around": {cohorts: list(lender("c", "parentName: d", "cpu/a"), lender("d", "parentName: c")), want: "[cpu][a]"},
	} {
		var got []string
		for _, group := range zeroQuota(lent("c", parse[[]kueue.Cohort](t, c.cohorts), parse[[]kueue.ClusterQueue](t, c.queues))) {
			var flavors []kueue.ResourceFlavorReference
			for _, flavor := range group.Flavors {
				if flavors = append(flavors, flavor.Name); len(flavor.Resources) != len(group.CoveredResources) {
					t.Errorf("%s: flavor %s has %v", name, flavor.Name, flavor.Resources)
				}
			}
			got = append(got, fmt.Sprintf("%v%v", group.CoveredResources, flavors))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestFaultsAndWarnings(t *testing.T) {
	for queue, want := range map[string]string{
		"{}":                            "",
		"spec: {priorityFactor: '1.5'}": "",
		"spec: {priorityFactor: 0}":     "must be at least 1",
		"spec: {permissions: [{subjects: [{kind: user, name: ann}]}]}": `subjects[0].kind: Unsupported value: "user"`,
		"spec: {permissions: [{subjects: [{kind: Group}]}]}":           "subjects[0].name: Required",
		"spec: {permissions: [{verbs: [watch, sumbit]}]}":              `verb "sumbit" has no effect`,
		"metadata: {annotations: {regatta-fleet.io/cohort: Big}}":      "remove it for the default",
		"metadata: {name: " + strings.Repeat("q", 64) + "}":            "at most 63",
	} {
		q := parse[*armadaapi.Queue](t, queue)
		if got := fmt.Sprint(faults(q), warnings(q)); !strings.Contains(got, want) || want == "" && got != "[] []" {
			t.Errorf("%s: got %s, want %q", queue, got, want)
		}
	}
}
