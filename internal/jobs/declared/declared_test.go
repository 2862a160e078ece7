package declared

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

const renderKind = `
metadata: {name: renders.example.com}
spec:
  kind: Render
  version: v1
  suspend: spec.paused
  managedBy: spec.managedBy
  operator: example.com/renderer
  podSets:
  - {name: lead, template: spec.lead}
  - {forEach: self.spec.farms, nameExpression: item.name, template: "spec.farms[*].template", count: item.size}
  active: self.status.pods > 0
  succeeded: self.status.phase == 'Done'
  strip: [spec.ttl]
`

const render = `
apiVersion: example.com/v1
kind: Render
metadata: {name: scene, uid: original, ownerReferences: [{name: pipeline}]}
spec:
  paused: true
  ttl: 1
  farms:
  - name: Shading
    size: 3
    template: {spec: {novelty: kept, nodeSelector: {disk: ssd}, containers: [{name: main, resources: {requests: {cpu: 1}}}]}}
`

func definition(t *testing.T, edits ...string) *regatta.JobKind {
	var d regatta.JobKind
	if err := yaml.UnmarshalStrict([]byte(strings.NewReplacer(edits...).Replace(renderKind)), &d); err != nil {
		t.Fatal(err)
	}
	return &d
}

// read applies the replacements to both the definition and the job.
func read(t *testing.T, edits ...string) jobs.Job {
	t.Helper()
	kind, faults := Compile(definition(t, edits...))
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(strings.NewReplacer(edits...).Replace(render)), object); err != nil || faults != nil {
		t.Fatal(err, faults)
	}
	return reread(kind, object)
}

func reread(kind jobs.Kind, object jobs.Object) jobs.Job {
	job, _ := kind.Read(object)
	return job
}

func withStatus(status string) []string {
	return []string{"uid: original, ownerReferences: [{name: pipeline}]}", "}\nstatus: " + status}
}

func TestBadDefinitionNamesTheFieldAndTheCause(t *testing.T) {
	for _, tc := range [][3]string{
		{"renders.example.com", "renders", `metadata.name: Invalid value: "renders": must be the name of the kind's CustomResourceDefinition`},
		{"version: v1", "version: example.com/v1", "spec.version: Invalid value: \"example.com/v1\": must be a version without its group"},
		{"spec.paused", "spec/paused", "spec.suspend: Invalid value: \"spec/paused\": must be a path"},
		{"spec.paused", "self.spec.paused", `leave out "self."`},
		{"spec.lead", `"spec.leads[*]"`, "spec.podSets[0].template: Invalid value: \"spec.leads[*]\": can have [*] only"},
		{"name: lead,", "", "spec.podSets[0].name: Required value: give either name or nameExpression"},
		{"name: lead", "name: Lead", "may have only lower-case letters"},
		{"template: spec.lead", "template: spec.lead, count: item.size", "spec.podSets[0].count: Invalid value: does not compile at line 1, column 1: undeclared reference to 'item'"},
		{"self.status.pods > 0", "self.status.pods >", "spec.active: Invalid value: does not compile at line 1, column 19: Syntax error"},
		{"self.status.pods > 0", "size(self.status.pods)", "spec.active: Invalid value: must yield bool, but yields int"},
	} {
		if _, faults := Compile(definition(t, tc[0], tc[1])); len(faults) != 1 || !strings.Contains(faults[0].Error(), tc[2]) {
			t.Errorf("%s: the faults are %v, want one that says %s", tc[1], faults, tc[2])
		}
	}
}

func TestJobOnWhichTheDefinitionFails(t *testing.T) {
	for _, tc := range [][3]string{
		{"size: 3", "size: -1", "spec.podSets[1].count of its JobKind yields -1"},
		{"size: 3", "size: many", "yields a string where a whole number is needed"},
		{"Shading", "shading_farm", `the name of its pod set "shading_farm"`},
		{"cpu: 1", "cpu: '1e-999999999'", "spec.farms[0].template cannot be read: spec.containers[0].resources.requests.cpu"},
		{"template: {spec", "pod: {spec", "it has no pod template"},
		{"count: item.size", `count: "lists.range(1000).map(a, lists.range(1000).map(b, a + b)).size()"`, "cost limit exceeded"},
	} {
		job := read(t, tc[0], tc[1])
		if fault := job.Fault(); !fault.Blocks || !strings.Contains(fault.Message, tc[2]) || len(job.Validate(nil)) != 1 {
			t.Errorf("%s: the fault is %+v, want a refusal that says %s", tc[1], fault, tc[2])
		}
	}

	wl := &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: read(t).PodSets()}}
	running := read(t, "size: 3", "size: many", "paused: true", "paused: false").Under(wl)
	if mismatch := jobs.Mismatch(running, wl); mismatch != "" || len(running.Stop(nil)) != 1 {
		t.Errorf("a running job no longer matches its Workload (%s), or cannot be stopped", mismatch)
	}
}

func TestProgress(t *testing.T) {
	for status, want := range map[string]string{
		"{}":                     "false  false",
		"{phase: Starting}":      "false  false",
		"{pods: 2}":              "true  false",
		"{pods: 0, phase: Done}": "false Succeeded false",
		"{pods: some}":           "false  true",
	} {
		job := read(t, withStatus(status)...)
		if got := fmt.Sprintf("%t %s %t", job.Active(), job.Outcome().Result, job.Fault().Message != ""); got != want {
			t.Errorf("%s: active, result and fault are %q, want %q", status, got, want)
		}
	}
}

func TestStopUndoesStart(t *testing.T) {
	for where, edits := range map[string][]string{
		"template":  nil,
		"overrides": {"count: item.size", `count: item.size, overridesExpression: "'spec.farms[' + string(index) + '].extra'"`},
	} {
		original := read(t, edits...)
		asked, admitted := original.PodSets(), original.PodSets()
		admitted[0].Template.Labels = map[string]string{kueue.PodSetLabel: "shading"}
		admitted[0].Template.Spec.NodeSelector["zone"] = "east"

		job := reread(original.Kind(), original.Start(admitted)[0].After)
		if text := fmt.Sprint(job.Object()); job.Suspended() || !strings.Contains(text, "zone:east") || !strings.Contains(text, "novelty:kept") {
			t.Errorf("%s: the started job is %s", where, text)
		}
		for range 2 {
			job = reread(job.Kind(), job.Stop(asked)[0].After)
		}
		if diff := cmp.Diff(asked, job.PodSets()); diff != "" || job.Stop(asked) != nil || strings.Contains(fmt.Sprint(job.Object()), "east") {
			t.Errorf("%s: the stopped job is %v: %s", where, job.Object(), diff)
		}
	}
}

func TestCopyAndMirror(t *testing.T) {
	hub := reread(read(t).Kind(), read(t).Held(kueue.MultiKueueControllerName))
	hub = reread(hub.Kind(), hub.Start(hub.PodSets())[0].After)
	remote := hub.Copy(hub.PodSets())[0]
	if text := fmt.Sprint(remote); !reread(hub.Kind(), remote).Suspended() || hub.Undispatchable() != "" ||
		strings.Contains(text, "ttl") || strings.Contains(text, "managedBy") || strings.Contains(text, "pipeline") || strings.Contains(text, "original") {
		t.Errorf("the copy is %s", text)
	}

	running := read(t, withStatus("{pods: 2}")...)
	if hub = reread(hub.Kind(), hub.Mirror(running)[0].After); !hub.Active() || hub.Mirror(running) != nil {
		t.Errorf("the hub's job does not show its copy, or not for good: %v", hub.Object())
	}
	if hub = reread(hub.Kind(), hub.Halt(time.Time{})[0].After); hub.Active() || hub.Halt(time.Time{}) != nil {
		t.Errorf("the hub's job still shows a run: %v", hub.Object())
	}
	if hub = reread(hub.Kind(), hub.Conclude(jobs.Outcome{Result: jobs.Succeeded}, time.Time{})[0].After); !hub.Outcome().Final {
		t.Errorf("the hub's job has no result: %v", hub.Object())
	}
	if own := read(t, "ttl: 1", "managedBy: example.com/renderer"); own.ManagedBy() != "" || own.Undispatchable() == "" {
		t.Errorf("a job that names its own operator is managed by %q", own.ManagedBy())
	}
}
