package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// applyKueueObject runs kubectl apply on an object of kueue.x-k8s.io, whose fields are YAML.
func applyKueueObject(t *testing.T, c *harness.Cluster, version, kind, name, fields string, flags ...string) (string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "object.yaml")
	manifest := fmt.Sprintf("apiVersion: kueue.x-k8s.io/%s\nkind: %s\nmetadata: {name: %s}\n%s\n", version, kind, name, fields)
	if err := os.WriteFile(file, []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	return c.Kubectl(append([]string{"apply", "-f", file}, flags...)...)
}

func workloadWithContainer(container string) string {
	return "spec: {podSets: [{template: {spec: {containers: [" + container + "]}}}]}"
}

func TestWebhooksRefuseAndWarn(t *testing.T) {
	s, c := harness.Single(t, "")
	const (
		negativeCPUs = "spec: {resourceGroups: [{coveredResources: [cpu], flavors: [{name: a, resources: [{name: cpu, nominalQuota: -1}]}]}]}"
		negative     = `spec.resourceGroups[0].flavors[0].resources[0].nominalQuota: Invalid value: "-1": must be 0 or more`
		notAQuantity = `containers[0].resources.requests.cpu: Invalid value: "lots": must be a quantity`
		ignored      = ": Regatta does not act on"
	)
	for _, tc := range []struct {
		version, kind, fields string
		refusal, warning      string
	}{
		{version: "v1beta2", kind: "ClusterQueue", fields: negativeCPUs, refusal: negative},
		{version: "v1beta1", kind: "ClusterQueue", fields: negativeCPUs, refusal: negative},
		{version: "v1beta2", kind: "Cohort", fields: negativeCPUs, refusal: negative},
		{version: "v1beta2", kind: "LocalQueue", fields: `spec: {fairSharing: {weight: "1e1.5"}}`, refusal: "spec.fairSharing.weight"},
		{version: "v1beta2", kind: "ResourceFlavor", fields: "spec: {nodeLabels: {zone: a b}}", refusal: "spec.nodeLabels"},
		{version: "v1beta2", kind: "ResourceFlavor", fields: "spec: {nodeLabels: {}, topologyName: racks}", refusal: "at least one nodeLabel is required"},
		{version: "v1beta2", kind: "Topology", fields: "spec: {levels: [{nodeLabel: kubernetes.io/hostname}, {nodeLabel: rack}]}", refusal: "lowest level"},
		{version: "v1beta1", kind: "MultiKueueCluster", fields: `spec: {kubeConfig: {location: ""}}`, refusal: "spec.kubeConfig.location: Required"},
		{version: "v1beta2", kind: "Workload", fields: workloadWithContainer("{resources: {requests: {cpu: lots}}}"), refusal: notAQuantity},
		{version: "v1beta1", kind: "Workload", fields: workloadWithContainer("{resources: {requests: {cpu: lots}}}"), refusal: notAQuantity},
		{version: "v1beta2", kind: "Workload", fields: workloadWithContainer(`{resources: {requests: {cpu: "1e-999999999"}}}`), refusal: "must be a quantity"},

		{version: "v1beta2", kind: "Workload", fields: workloadWithContainer("{resourcs: {}}"), warning: `containers[0].resourcs"` + ignored},
		{version: "v1beta1", kind: "AdmissionCheck", fields: "spec: {controllerName: a, retryDelayMinutes: 1}", warning: "spec.retryDelayMinutes" + ignored},
		{version: "v1beta1", kind: "ClusterQueue", fields: "spec: {admissionChecks: [a], admissionChecksStrategy: {admissionChecks: [{name: b}]}}", warning: `replaces check "b"`},
	} {
		out, err := applyKueueObject(t, c, tc.version, tc.kind, s.Scoped("tried"), tc.fields, "--dry-run=server")
		if refused := err != nil; refused != (tc.refusal != "") || !strings.Contains(out, tc.refusal+tc.warning) {
			t.Errorf("%+v: kubectl ended with %v and printed:\n%s", tc, err, out)
		}
	}
}

func TestAReservationFreezesPartsOfTheSpec(t *testing.T) {
	s, c := harness.Single(t, "")
	c.Queue(harness.MainQueue, 2)
	podClass := func(wl *kueue.Workload) {
		wl.Spec.Priority = new(int32(0))
		wl.Spec.PriorityClassRef = &kueue.PriorityClassRef{Group: kueue.PodPriorityClassGroup, Kind: kueue.PodPriorityClassKind, Name: "low"}
	}
	c.Ask("plain", 1)
	c.Ask("classed", 1, podClass)
	c.Ask("waiting", 3, podClass)
	c.Admitted("plain")
	c.Admitted("classed")
	try := func(name, patch string, flags ...string) (string, error) {
		return c.Kubectl(append([]string{"patch", "workload", "-n", s.Namespace, name, "--dry-run=server", "--type=merge", "-p", patch}, flags...)...)
	}
	const ownClass = `{"priority":1,"priorityClassRef":{"group":"kueue.x-k8s.io","kind":"WorkloadPriorityClass","name":"high"}}`
	for _, tc := range []struct{ name, spec, refusal string }{
		{"plain", ownClass, "priorityClassRef is immutable"},
		{"classed", `{"priorityClassRef":null}`, "priorityClassRef is immutable"},
		{"classed", ownClass, "priorityClassRef.group is immutable"},
		{"classed", ownClass, "priorityClassRef.kind is immutable"},
		{"classed", `{"priorityClassRef":{"name":"high"}}`, "priorityClassRef.name is immutable"},
		{"plain", `{"queueName":"other"}`, "queueName is immutable"},
		{"plain", `{"queueName":null}`, "queueName is immutable"},
		{"plain", `{"maximumExecutionTimeSeconds":5}`, "maximumExecutionTimeSeconds is immutable"},
	} {
		patch := `{"spec":` + tc.spec + `}`
		if out, err := try(tc.name, patch); err == nil || !strings.Contains(out, tc.refusal) {
			t.Errorf("%+v: kubectl ended with %v and printed:\n%s", tc, err, out)
		}
		if out, err := try("waiting", patch); err != nil {
			t.Errorf("%s is refused without a reservation: %s", patch, out)
		}
	}
	out, err := try("plain", `{"status":{"admission":{"podSetAssignments":[{"name":"a"},{"name":"b"}]}}}`, "--subresource=status")
	if err == nil || !strings.Contains(out, "same number of podSets") {
		t.Errorf("An assignment too many ended with %v and printed:\n%s", err, out)
	}
}

func TestQueuesAndFlavorsAreBornProtected(t *testing.T) {
	s, c := harness.Single(t, "")
	for _, obj := range []client.Object{&kueue.ClusterQueue{}, &kueue.ResourceFlavor{}} {
		obj.SetName(s.Scoped("new"))
		obj.SetFinalizers([]string{"example.com/mine"})
		err := c.Client.Create(t.Context(), obj, client.DryRunAll)
		if want := []string{"example.com/mine", kueue.ResourceInUseFinalizerName}; err != nil || !slices.Equal(obj.GetFinalizers(), want) {
			t.Errorf("%T: got finalizers %v and error %v, want %v", obj, obj.GetFinalizers(), err, want)
		}
	}
}

func TestAReservationCannotBeTamperedWith(t *testing.T) {
	_, c := harness.Single(t, "")
	c.Queue(harness.MainQueue, 1)
	c.Ask("w", 1)
	c.Admitted("w")
	for refusal, patch := range map[string][]string{
		"spec.podSets[0].count":       {"--patch", `[{op: replace, path: /spec/podSets/0/count, value: 2}]`},
		"status.admission: Forbidden": {"--subresource=status", "--patch", `[{op: replace, path: /status/admission/clusterQueue, value: other}]`},
		"was not nominated":           {"--subresource=status", "--patch", `[{op: add, path: /status/clusterName, value: east}]`},
	} {
		if out, err := c.Kubectl(append([]string{"patch", "workload", "w", "--type=json"}, patch...)...); err == nil || !strings.Contains(out, refusal) {
			t.Errorf("%s: want a refusal with %q, but kubectl printed:\n%s", patch, refusal, out)
		}
	}
}

func TestAnOutageBlocksNewWorkloadsButNotCleanUp(t *testing.T) {
	s, c := harness.SingleAlone(t, "")
	wl := c.Ask("old", 1, func(wl *kueue.Workload) { wl.Finalizers = []string{"example.com/mine"} })
	c.Pending("old")
	c.Kill()

	if err := c.TryCreate(s.NewWorkload("new", 1)); err == nil {
		t.Error("A Workload was stored although nothing could decode it.")
	}
	c.Delete(wl)
	harness.Update(c, wl, func(wl *kueue.Workload) { wl.Finalizers = nil })
	harness.AwaitGone[kueue.Workload](c, "old")
}
