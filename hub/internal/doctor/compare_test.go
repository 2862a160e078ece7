package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/charts"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
)

var (
	mainQueue = types.NamespacedName{Namespace: "team", Name: "main"}
	jobSets   = schema.GroupResource{Group: "jobset.x-k8s.io", Resource: "jobsets"}
)

func group(resource corev1.ResourceName, flavors ...kueue.ResourceFlavorReference) kueue.ResourceGroup {
	g := kueue.ResourceGroup{CoveredResources: []corev1.ResourceName{resource}}
	for _, flavor := range flavors {
		g.Flavors = append(g.Flavors, kueue.FlavorQuotas{Name: flavor})
	}
	return g
}

func condition(kind string, status metav1.ConditionStatus, reason string) []metav1.Condition {
	return []metav1.Condition{{Type: kind, Status: status, Reason: reason, Message: "Because of " + reason}}
}

func queue(groups ...kueue.ResourceGroup) *kueue.ClusterQueue {
	return &kueue.ClusterQueue{
		ObjectMeta: metav1.ObjectMeta{Name: "cq"},
		Spec:       kueue.ClusterQueueSpec{NamespaceSelector: &metav1.LabelSelector{}, ResourceGroups: groups},
		Status:     kueue.ClusterQueueStatus{Conditions: condition("Active", "True", "Ready")},
	}
}

// world is a hub and two workers with nothing to find, until a case changes that.
type world struct {
	hub        hubFacts
	route      *route
	east, west workerFacts
}

func newWorld() *world {
	same := versions{"v1.34.3", "v0.3.0"}
	worker := func(name string) workerFacts {
		return workerFacts{
			name: name, connected: true, versions: same, namespaces: map[string]labels.Set{"team": nil},
			localQueues:   map[types.NamespacedName]*kueue.LocalQueue{mainQueue: {Spec: kueue.LocalQueueSpec{ClusterQueue: "cq"}}},
			clusterQueues: map[string]*kueue.ClusterQueue{"cq": queue(group("cpu", "spot"))},
		}
	}
	w := &world{east: worker("east"), west: worker("west"), hub: hubFacts{versions: same, kinds: []schema.GroupResource{batchJobs, jobSets}, routes: []route{{
		queue: queue(group("cpu", "spot")), local: []types.NamespacedName{mainQueue}, check: "fleet",
		fleet: checks.Fleet{Config: &kueue.MultiKueueConfig{ObjectMeta: metav1.ObjectMeta{Name: "all"}}, Members: []string{"east", "west"}},
	}}}}
	w.route = &w.hub.routes[0]
	return w
}

func TestCompare(t *testing.T) {
	creating := func(w *world, clusterQueue string) {
		w.route.fleet.Policy.Namespaces = &regatta.NamespaceCreation{ClusterQueue: clusterQueue}
		clear(w.east.namespaces)
		clear(w.east.localQueues)
	}
	deny := func(group, resource string, verbs ...string) func(*world) {
		return func(w *world) {
			for _, verb := range verbs {
				w.east.denied = append(w.east.denied, permission{verb: verb, resource: schema.GroupResource{Group: group, Resource: resource}})
			}
		}
	}
	// Each line of want is the start of a finding.
	for name, c := range map[string]struct {
		change func(*world)
		want   string
	}{
		"all is well": {func(*world) {}, ""},
		"out of reach": {func(w *world) { w.east = workerFacts{name: "east", conditions: condition("Active", "False", "DNS")} },
			"east connection fault: It is out of reach, so nothing else was compared. Because of DNS"},
		"connecting":      {func(w *world) { w.east.connected = false }, "east connection fault: The hub is still connecting"},
		"a slow worker":   {func(w *world) { w.east.unanswered, w.east.namespaces = []string{"namespaces"}, nil }, "east connection fault: It did not tell its namespaces."},
		"dead controller": {func(w *world) { w.east.conditions = condition(regatta.ClusterUnresponsive, "True", "x") }, "east connection fault: It admits no copies"},
		"failing renewal": {func(w *world) { w.east.conditions = condition(regatta.ClusterRenewalFailing, "True", "x") }, "east connection fault: Its token"},
		"unknown member": {func(w *world) { w.route.fleet.Members = []string{"east", "wets"} },
			` connection fault: MultiKueueConfig "all" lists "wets"` + "\nwest queues advice: No ClusterQueue"},
		"no config": {func(w *world) { w.route.fleet = checks.Fleet{Problem: "Create it."} },
			` queues fault: AdmissionCheck "fleet" leads to no worker. Create it.` + "\neast queues advice\nwest queues advice"},

		"no namespace, said once": {func(w *world) {
			w.route.local = append(w.route.local, mainQueue)
			clear(w.east.namespaces)
			clear(w.east.localQueues)
		}, `east namespaces fault: It has no namespace "team"`},
		"unselected namespace":      {func(w *world) { w.east.clusterQueues["cq"].Spec.NamespaceSelector = nil }, `east namespaces fault: Its ClusterQueue "cq" does not select`},
		"the hub creates it":        {func(w *world) { creating(w, "cq") }, ""},
		"it creates it for nothing": {func(w *world) { creating(w, "typo") }, `east queues fault: It has no ClusterQueue "typo"`},
		"unreadable is not absent":  {func(w *world) { w.east.namespaces, w.east.localQueues, w.east.clusterQueues = nil, nil, nil }, ""},
		"no LocalQueue":             {func(w *world) { clear(w.east.localQueues) }, `east queues fault: It has no LocalQueue "team/main"`},
		"stopped LocalQueue":        {func(w *world) { w.east.localQueues[mainQueue].Spec.StopPolicy = new(kueue.Hold) }, `east queues fault: Its LocalQueue "team/main" is stopped`},
		"no ClusterQueue":           {func(w *world) { clear(w.east.clusterQueues) }, `east queues fault: It has no ClusterQueue "cq"`},
		"stopped ClusterQueue": {func(w *world) { w.east.clusterQueues["cq"].Status.Conditions = condition("Active", "False", "Stopped") },
			`east queues fault: Its ClusterQueue "cq" admits nothing: Because of Stopped`},

		"no ResourceFlavor": {func(w *world) {
			w.east.clusterQueues["cq"].Status.Conditions = condition("Active", "False", "FlavorNotFound")
		}, "east flavors fault"},
		"another's flavor": {func(w *world) { w.east.clusterQueues["cq"] = queue(group("cpu", "own")) }, `east flavors advice: Its ClusterQueue "cq" lacks the flavor "spot"`},
		"a pool names no flavor": {func(w *world) {
			w.east.clusterQueues["cq"], w.route.fleet.Config.Spec.QuotaManagement = queue(group("cpu", "own")), new(kueue.QuotaManagementAutomated)
		}, ""},
		"a lone flavor means any": {func(w *world) { w.route.queue = queue(group("cpu", "any"), group("pods", "any")) }, ""},
		"nobody's flavor":         {func(w *world) { w.route.queue = queue(group("cpu", "spot", "gold")) }, ` flavors advice: No worker has the flavor "gold"`},
		"nobody's resource": {func(w *world) { w.route.queue = queue(group("gpu", "spot")) },
			` flavors fault: ClusterQueue "cq" has quota of gpu` + "\neast flavors advice\nwest flavors advice"},
		"a resource that an unread worker may have": {func(w *world) { w.route.queue, w.west.clusterQueues = queue(group("gpu", "spot")), nil },
			`east flavors advice: Its ClusterQueue "cq" has no quota of gpu`},

		"another's kind": {func(w *world) { w.east.absent = []string{"jobsets"} }, "east kinds advice: It does not serve jobsets"},
		"nobody's kind":  {func(w *world) { w.east.absent, w.west.absent = []string{"jobsets"}, []string{"jobsets"} }, "east kinds fault\nwest kinds fault"},

		"jobs denied":       {deny("batch", "jobs", "create", "delete"), "east permissions fault: The hub may not create, delete jobs.batch."},
		"status denied":     {deny(kueue.Group, "workloads/status", "patch"), "east permissions fault: The hub may not patch workloads.kueue.x-k8s.io/status."},
		"an unused verb":    {deny("batch", "jobs", "update"), ""},
		"logs denied":       {deny("", "pods/log", "get"), "east permissions advice: The hub may not get pods/log."},
		"namespaces denied": {deny("", "namespaces", "create"), "east permissions fault: The hub may not create namespaces. A DispatchPolicy"},

		"older Kubernetes": {func(w *world) { w.east.kubernetes = "v1.32.1-eks-4" }, "east versions advice: It runs Kubernetes v1.32.1-eks-4"},
		"older Regatta":    {func(w *world) { w.east.regatta = "0.2.9" }, "east versions advice: It has Regatta 0.2.9"},
		"patches and unknowns": {func(w *world) {
			w.east.versions, w.west.versions = versions{"v1.34.0", ""}, versions{"", "v0.0.0-2030-abc"}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			c.change(w)
			var got []string
			for _, f := range compare(w.hub, []workerFacts{w.west, w.east}) {
				if f.Fix == "" {
					t.Errorf("%q has no fix", f.Problem)
				}
				got = append(got, fmt.Sprintf("%s %s %s: %s %s", f.Worker, f.Topic, map[bool]string{true: "advice", false: "fault"}[f.Advisory], f.Problem, f.Fix))
			}
			if !slices.EqualFunc(got, strings.FieldsFunc(c.want, func(r rune) bool { return r == '\n' }), strings.HasPrefix) {
				t.Errorf("Found:\n%s\nWant:\n%s", strings.Join(got, "\n"), c.want)
			}
		})
	}
}

func TestNeedsFollowTheChartAndTheKindsThatBothServe(t *testing.T) {
	var chart roles
	var err error
	if chart.access, err = chartRules(charts.HubAccess); err != nil {
		t.Fatal(err)
	}
	if chart.namespaces, err = chartRules(charts.HubNamespaces); err != nil {
		t.Fatal(err)
	}
	w, own := newWorld(), schema.GroupResource{Group: "example.com", Resource: "renders"}
	w.hub.kinds, w.west.absent = append(w.hub.kinds, own), []string{jobSets.String()}
	expect := func(worker workerFacts, resource schema.GroupResource, want bool) {
		t.Helper()
		if got := slices.Contains(chart.needs(w.hub, worker), permission{verb: "create", resource: resource}); got != want {
			t.Errorf("Creating %s on %s is needed: %t, want %t", resource, worker.name, got, want)
		}
	}
	expect(w.east, workloads, true)
	expect(w.east, own, true)
	expect(w.east, jobSets, true)
	expect(w.west, jobSets, false)
	expect(w.east, schema.GroupResource{Group: "ray.io", Resource: "rayjobs"}, false)
	expect(w.east, schema.GroupResource{Resource: "namespaces"}, false)
	w.route.fleet.Policy.Namespaces = &regatta.NamespaceCreation{}
	expect(w.east, schema.GroupResource{Resource: "namespaces"}, true)
}
