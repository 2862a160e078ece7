package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	sliceworker "github.com/regatta-fleet/regatta/api/kubeslice/networking/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// tenantExample returns the objects of a file in examples/tenants.
func tenantExample[T any](t *testing.T, name string) (objects []*T) {
	text, err := os.ReadFile(filepath.Join(harness.Root(t), "examples", "tenants", name))
	for document := range strings.SplitSeq(string(text), "---\n") {
		objects = append(objects, new(T))
		err = errors.Join(err, yaml.UnmarshalStrict([]byte(document), objects[len(objects)-1]))
	}
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// awaitObject reads object again until check passes.
func awaitObject(t *testing.T, c *harness.Cluster, object client.Object, what string, check func() error) {
	t.Helper()
	harness.Eventually(t, what, func() error {
		if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		return check()
	})
}

func TestQuotaTreeLendsAndReclaimsAcrossTheFleet(t *testing.T) {
	s := harness.FullAlone(t, "")
	s.Federate(100, 4)
	tree := tenantExample[mcad.QuotaSubtree](t, "tree.yaml")
	root, leaves := tree[0], tree[1]
	s.Hub.Create(leaves)
	awaitObject(t, s.Hub, leaves, "the leaves dangle", func() error { return harness.Meets(leaves, harness.False(mcad.Active, budget.DanglingNode)) })
	s.Hub.Create(root)
	awaitObject(t, s.Hub, leaves, "the tree is whole", func() error { return harness.Meets(leaves, harness.True(mcad.Active, "Active")) })

	s.Hub.Submit("own", harness.CPUs(2), harness.Label("department", "research"))
	s.Running("own")
	s.Hub.Submit("borrower", harness.CPUs(3), harness.Label("department", "research"))
	s.Running("borrower")
	s.Hub.Submit("mistyped", harness.Label("department", "prod"))
	s.Hub.AwaitWorkload("mistyped", includes(kueue.WorkloadQuotaReserved, `has no leaf "prod"`))
	awaitObject(t, s.Hub, leaves, "the status shows the use", func() error {
		return harness.Equal([]string{leaves.Status.Children[0].Allocated.Requests["cpu"], leaves.Status.TotalAllocation.Allocated.Requests["cpu"]}, []string{"5", "5"})
	})

	s.Hub.Submit("owner", harness.CPUs(3), harness.Label("department", "production"))
	s.Running("owner")
	s.Hub.AwaitWorkload("borrower", harness.True(kueue.WorkloadPreempted, budget.InQuotaTree),
		harness.False(kueue.WorkloadQuotaReserved, budget.WaitingForQuotaTree), includes(kueue.WorkloadQuotaReserved, `node "company" is 2 cpu short`))
	harness.Update(s.Hub, s.Hub.Job("mistyped"), func(job *batchv1.Job) { job.Labels["department"] = "production" })
	s.Running("mistyped")

	s.Hub.Delete(leaves)
	s.Hub.AwaitWorkload("borrower", includes(kueue.WorkloadQuotaReserved, `has no leaf "research"`))
	s.Hub.Delete(root)
	s.Running("borrower")

	manifest := filepath.Join(t.TempDir(), "subtree.yaml")
	if err := os.WriteFile(manifest, []byte(`{apiVersion: quota.codeflare.dev/v1alpha1, kind: QuotaSubtree, metadata: {name: stray, labels: {tree: own}},
  spec: {parentNamespace: x, children: [{name: root, quotas: {disabled: true}}]}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := s.Hub.Kubectl("apply", "-f", manifest)
	for _, warning := range []string{"read only from the namespaces kube-system, kueue-system", "spec.parentNamespace has no effect", "quotas.disabled has no effect"} {
		if err != nil || !strings.Contains(out, warning) {
			t.Errorf("kubectl ended with %v and said %q, want the warning %q", err, out, warning)
		}
	}
	harness.Await[mcad.QuotaSubtree](s.Hub, "stray", harness.False(mcad.Active, "Ignored"))
	s.Hub.Submit("unbound")
	s.Running("unbound")
}

// redSlice returns the example's slice, for the test's namespace.
func redSlice(t *testing.T, s *harness.Scene) *kubeslice.SliceResourceQuotaConfig {
	config := tenantExample[kubeslice.SliceResourceQuotaConfig](t, "slice.yaml")[0]
	config.Name, config.Spec.ClusterQuota[0].NamespaceQuota[0].Namespace = s.Scoped("red"), s.Namespace
	return config
}

func TestSliceHoldsThroughABurstAndARestart(t *testing.T) {
	const jobs, inSlice, onFirst = 18, 6, 1
	s := harness.FullAlone(t, "")
	s.Federate(100, 3)
	config := redSlice(t, s)
	s.Hub.Create(config)
	awaitObject(t, s.Hub, config, "the slice is applied", func() error { return harness.Meets(config, harness.True(kubeslice.Applied)) })

	for i := range jobs {
		s.Hub.Submit(fmt.Sprint("job-", i))
	}
	awaitRunning := func(count int) {
		harness.Eventually(t, "the slice is full", func() error { return harness.Equal(len(s.Started()), count) })
	}
	awaitRunning(inSlice)
	s.Hub.AwaitWorkload(fmt.Sprint("job-", jobs-1), includes(kueue.WorkloadQuotaReserved, "across the fleet is 1 requests.cpu short"))
	for started := inSlice; started <= jobs; started += inSlice {
		awaitRunning(started)
		if started == 2*inSlice {
			s.Hub.Kill()
		}
		for _, worker := range s.Workers {
			for _, pod := range harness.List(worker, &corev1.PodList{}).Items {
				if slices.Contains(s.Started()[started-inSlice:started], pod.Labels[batchv1.JobNameLabel]) {
					worker.EndPod(pod, 0)
				}
			}
		}
		if started == 2*inSlice {
			s.Hub.Start()
		}
	}
	s.Clean()

	latest := map[string]*kueue.Workload{}
	for _, version := range harness.Seen[kueue.Workload](s.Hub) {
		latest[version.Name] = version
		var reserved, first int
		for _, wl := range latest {
			if workload.HoldsQuota(wl) {
				if reserved++; wl.Status.ClusterName != nil && *wl.Status.ClusterName == s.Workers[0].Name {
					first++
				}
			}
		}
		if reserved > inSlice || first > onFirst {
			t.Fatalf("%d jobs held quota at once, and %d were on the first worker", reserved, first)
		}
	}
}

func TestSliceOnItsWorkers(t *testing.T) {
	s := harness.Full(t)
	s.Workers = s.Workers[:1]
	s.Federate(100, 4)
	worker, config := s.Workers[0], redSlice(t, s)
	unsound := config.DeepCopy()
	unsound.Spec.ClusterQuota[0].NamespaceQuota[0].Resources.Limit.PodCount = new(int64(21))
	expectRefusal(t, s.Hub.TryCreate(unsound), "is less than the 21 that its clusters are given together")
	s.Hub.Create(config)
	harness.Await[corev1.LimitRange](worker, "kubeslice")
	harness.Eventually(t, "the ResourceQuota is in force", func() error {
		return harness.Equal(harness.Await[corev1.ResourceQuota](worker, "kubeslice").Status.Hard.Name("requests.cpu", "").String(), "1")
	})

	s.Hub.Submit("bare", func(job *batchv1.Job) { job.Spec.Template.Spec.Containers[0].Resources.Requests = nil })
	pod, charged := worker.Running("bare", 1)[0], s.Hub.Admitted("bare").Status.Admission.PodSetAssignments[0].ResourceUsage
	jobHas(t, "the Pod's request", pod.Spec.Containers[0].Resources.Requests.Cpu().String(), "100m")
	jobHas(t, "the hub's charge", charged.Cpu().String(), "100m")
	jobHas(t, "requests in the copy", len(worker.Job("bare").Spec.Template.Spec.Containers[0].Resources.Requests), 0)
	report := &sliceworker.SliceResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: config.Name}}
	awaitObject(t, worker, report, "the worker shows the usage", func() error {
		usage := report.Status.SliceResourceQuotaStatus.ClusterResourceQuotaStatus
		return harness.Equal(fmt.Sprint(usage.RequestResourceUsage.CPU, len(usage.NamespaceResourceQuotaStatus), report.Status.ConfigUpdatedOn >= config.CreationTimestamp.Unix()), "100m 1 true")
	})

	s.Hub.Submit("next")
	awaitVerdict := func(job, words string) {
		harness.Eventually(t, job+" says why it waits", func() error {
			return harness.Equal(strings.Contains(fmt.Sprint(s.Hub.AwaitWorkload(job).Status), words), true)
		})
	}
	s.Hub.Submit("giant", harness.CPUs(2))
	awaitVerdict("next", fmt.Sprintf("has too little left of its 1 requests.cpu in namespace %q there", s.Namespace))
	awaitVerdict("giant", "may have only 1 requests.cpu")
	worker.End("bare", 0)
	s.Running("next")

	s.Hub.Delete(config)
	harness.AwaitGone[corev1.LimitRange](worker, "kubeslice")
	harness.AwaitGone[corev1.ResourceQuota](worker, "kubeslice")
	s.Running("giant")
}
