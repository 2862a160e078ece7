package armada

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
)

func TestNeeds(t *testing.T) {
	const (
		job, cron, deployment, pod = "batch/v1 Job", "batch/v1 CronJob", "apps/v1 Deployment", "v1 Pod"
		wl, lq, custom             = "kueue.x-k8s.io/v1beta2 Workload", "kueue.x-k8s.io/v1beta2 LocalQueue", "example.com/v1 Set"

		inA   = "metadata: {labels: {kueue.x-k8s.io/queue-name: a}}"
		owned = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: parent, controller: true}]"
	)
	labelled := func(more string) string { return strings.Replace(inA, "}}", ", "+more+"}}", 1) }
	with := func(more string) string { return strings.Replace(inA, "}}", "}, "+more+"}", 1) }
	preempted := with("annotations: {regatta-fleet.io/preempt: ''}")
	started := "metadata: {labels: {kueue.x-k8s.io/queue-name: a, kueue.x-k8s.io/podset: main}, " + owned + "}"

	for _, c := range []struct{ name, kind, before, after, want string }{
		{"create", job, "", inA, "a[submit]"},
		{"create unqueued", job, "", "spec: {}", ""},
		{"delete", job, inA, "", "a[cancel]"},
		{"move", job, inA, strings.Replace(inA, ": a}", ": b}", 1), "a[cancel] b[submit]"},
		{"a label of the user's", job, inA, labelled("team: x"), ""},
		{"a class", job, inA, labelled("kueue.x-k8s.io/priority-class: high"), "a[reprioritize]"},
		{"a time limit", job, inA, labelled("kueue.x-k8s.io/max-exec-time-seconds: '1'"), "a[submit cancel]"},
		{"preempt", job, inA, preempted, "a[preempt]"},
		{"withdraw that", job, preempted, inA, ""},
		{"join with it", pod, "", preempted, "a[submit preempt]"},
		{"suspend", job, inA, inA + ", spec: {suspend: true}", "a[cancel]"},
		{"resume", job, inA + ", spec: {suspend: true}", inA + ", spec: {suspend: false}", "a[submit]"},
		{"resize", job, inA + ", spec: {parallelism: 1}", inA + ", spec: {parallelism: 9}", "a[submit cancel]"},
		{"a new owner", job, inA, with(owned), "a[cancel]"},
		{"a prebuilt Workload", job, "", labelled("kueue.x-k8s.io/prebuilt-workload-name: w"), "a[submit] w[submit]"},
		{"a group", pod, "", labelled("kueue.x-k8s.io/pod-group-name: g"), "a[submit] g[submit]"},
		{"a job's own Pod", pod, started, "", ""},
		{"that leaves its job", pod, started, inA, "a[submit]"},
		{"a Job that poses as one", job, started, "", "a[cancel]"},
		{"a template", cron, "", "spec: {jobTemplate: {" + inA + "}}", "a[submit]"},
		{"its schedule", cron, "spec: {jobTemplate: {" + inA + "}}", "spec: {schedule: '@daily', jobTemplate: {" + inA + "}}", "a[submit]"},
		{"a template without a queue", cron, "", "spec: {}", "default[submit]"},
		{"a selector", deployment, "", "spec: {selector: {matchLabels: {kueue.x-k8s.io/queue-name: a}}}", "default[submit]"},
		{"scale down", deployment, "spec: {replicas: 2, template: {" + inA + "}}", "spec: {replicas: 1, template: {" + inA + "}}", "a[cancel]"},
		{"a deep template", custom, "", "spec: {roles: [{template: {spec: {template: {" + inA + "}}}}]}", "a[submit]"},
		{"a bare Workload", wl, "", "spec: {queueName: a}", "a[submit]"},
		{"one for a job", wl, "", "metadata: {" + owned + "}", "parent[submit]"},
		{"deactivate", wl, "spec: {queueName: a, active: true}", "spec: {queueName: a, active: false}", "a[cancel]"},
		{"its priority", wl, "spec: {queueName: a}", "spec: {queueName: a, priority: 9}", "a[reprioritize]"},
		{"another LocalQueue", lq, "", "spec: {clusterQueue: a}", "a[submit]"},
		{"drain it", lq, "spec: {clusterQueue: a, stopPolicy: Hold}", "spec: {clusterQueue: a, stopPolicy: HoldAndDrain}", "a[cancel]"},
	} {
		see := func(fields string) *view {
			if fields == "" {
				return nil
			}
			version, kind, _ := strings.Cut(c.kind, " ")
			return viewOf(parse[*unstructured.Unstructured](t, fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", version, kind, fields)), true)
		}
		var got []string
		for _, n := range needs(see(c.before), see(c.after)) {
			r := n.route
			got = append(got, fmt.Sprintf("%s%v", cmp.Or(r.clusterQueue, r.localQueue, r.workload, r.job.Name, "default"), n.verbs))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: needs %v, want %s", c.name, got, c.want)
		}
	}
}

func TestGrants(t *testing.T) {
	ann := authenticationv1.UserInfo{Username: "ann", Groups: []string{"research"}}
	for permissions, want := range map[string]bool{
		"": false,
		"{subjects: [{kind: User, name: ann}], verbs: [watch]}":                    true,
		"{subjects: [{kind: Group, name: research}], verbs: [submit, watch]}":      true,
		"{subjects: [{kind: Group, name: everyone}], verbs: [watch]}":              true,
		"{subjects: [{kind: User, name: everyone}], verbs: [watch]}":               false,
		"{subjects: [{kind: Group, name: ann}], verbs: [watch]}":                   false,
		"{subjects: [{kind: User, name: Ann}], verbs: [watch]}":                    false,
		"{subjects: [{kind: User, name: ann}], verbs: ['*']}":                      false,
		"{subjects: [{kind: User, name: ann}], verbs: [submit]}, {verbs: [watch]}": false,
	} {
		if got := grants(parse[*armadaapi.Queue](t, "spec: {permissions: ["+permissions+"]}"), ann, armadaapi.Watch); got != want {
			t.Errorf("[%s] grants watch: %t", permissions, got)
		}
	}
}
