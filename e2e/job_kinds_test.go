package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// renderGuide is the manifests of docs/job-kinds.md, in a group that is the test's own.
type renderGuide struct {
	t    *testing.T
	name string

	crd, definition, permissions, render string
}

func readRenderGuide(t *testing.T, s *harness.Scene) renderGuide {
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "job-kinds.md"))
	if err != nil {
		t.Fatal(err)
	}
	group := s.Namespace + ".example.com"
	own := strings.NewReplacer("example.com", group, "regatta-renders", s.Scoped("renders"), "user-queue", harness.MainQueue).Replace(string(page))
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(own, -1)
	return renderGuide{t, "renders." + group, blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1]}
}

func (g renderGuide) objects(manifest string) (all []client.Object) {
	for document := range strings.SplitSeq(manifest, "---\n") {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(document), object); err != nil {
			g.t.Fatal(err)
		}
		all = append(all, object)
	}
	return all
}

func (g renderGuide) await(c *harness.Cluster, served ...harness.Condition) {
	g.t.Helper()
	harness.Await[regatta.JobKind](c, g.name, served...)
}

// newRender returns the guide's Render under another name, once c knows its kind.
func (g renderGuide) newRender(c *harness.Cluster, name string) *unstructured.Unstructured {
	render := g.objects(g.render)[0].(*unstructured.Unstructured)
	render.SetName(name)
	harness.Eventually(g.t, "the kind is known on "+c.Name, func() error { _, err := c.Client.IsObjectNamespaced(render); return err })
	return render
}

// awaitRender waits until the Render on c has want at that path, and returns it.
func (g renderGuide) awaitRender(c *harness.Cluster, namespace, name string, want any, path ...string) *unstructured.Unstructured {
	g.t.Helper()
	render := g.newRender(c, name)
	harness.Eventually(g.t, strings.Join(path, ".")+" of "+name+" on "+c.Name+" is as expected", func() error {
		if err := c.Client.Get(g.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, render); err != nil {
			return err
		}
		got, _, err := unstructured.NestedFieldNoCopy(render.Object, path...)
		return errors.Join(err, harness.Equal(got, want))
	})
	return render
}

// report plays the operator's part.
func (g renderGuide) report(c *harness.Cluster, render *unstructured.Unstructured, phase string) {
	g.t.Helper()
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"`+phase+`","note":"Every frame is there."}}`))
	if err := c.Client.Status().Patch(g.t.Context(), render, patch); err != nil {
		g.t.Fatal(err)
	}
}

func (g renderGuide) awaitRemoved(c *harness.Cluster, render *unstructured.Unstructured) {
	g.t.Helper()
	harness.Eventually(g.t, "the Render is gone from "+c.Name, func() error {
		return harness.Equal(c.Client.Get(g.t.Context(), client.ObjectKeyFromObject(render), render.DeepCopy()) != nil, true)
	})
}

func TestJobKindGuide(t *testing.T) {
	s := harness.Configured(t, withPods)
	g, served := readRenderGuide(t, s), regatta.JobKindServed
	lacking, able := s.Workers[0], s.Workers[1]
	s.Federate(10, 3)

	expectRefusal(t, s.Hub.TryCreate(g.objects(strings.Replace(g.definition, "item.name", "itme.name", 1))[0]),
		"spec.podSets[1].nameExpression: Invalid value: does not compile at line 1, column 1: undeclared reference to 'itme'")
	s.Hub.Create(g.objects(g.definition)...)
	g.await(s.Hub, harness.False(served, regatta.JobKindReasonCRDNotFound))
	s.Hub.Create(g.objects(g.crd)...)
	g.await(s.Hub, harness.False(served, regatta.JobKindReasonMissingPermission), includes(served, "patch "+g.name+"/status"))
	s.Hub.Create(g.objects(g.permissions)...)
	able.Create(g.objects(g.crd + "---\n" + g.permissions + "---\n" + g.definition)...)
	lacking.Create(g.objects(g.crd)...)
	g.await(s.Hub, harness.True(served))
	g.await(able, harness.True(served))
	awaitRegistration(s, lacking, connected, includes(kueue.MultiKueueClusterActive, "does not let the hub list and watch "+g.name))

	shapeless := g.newRender(s.Hub, "shapeless")
	unstructured.RemoveNestedField(shapeless.Object, "spec", "farms")
	expectRefusal(t, s.Hub.TryCreate(shapeless), "spec.podSets[1].forEach of its JobKind fails: no such key: farms")
	s.Hub.Create(g.newRender(s.Hub, "scene"))
	remote := g.awaitRender(able, s.Namespace, "scene", false, "spec", "paused")
	g.awaitRender(able, s.Namespace, "scene", nil, "spec", "deleteAfterSeconds")
	g.awaitRender(able, s.Namespace, "scene", "coordinator", "spec", "coordinator", "metadata", "labels", kueue.PodSetLabel)
	if podSets := s.Hub.Admitted("scene").Spec.PodSets; len(podSets) != 2 || podSets[1].Name != "shading" || podSets[1].Count != 2 {
		t.Errorf("The pod sets are %v, want a coordinator and two of shading", podSets)
	}
	g.report(able, remote, "Rendering")
	g.awaitRender(s.Hub, s.Namespace, "scene", "Rendering", "status", "phase")

	s.Hub.Submit("job")
	completeOn(s, lacking, "job")

	s.Hub.SetActive("scene", false)
	s.Hub.Pending("scene")
	g.awaitRemoved(able, remote)
	s.Hub.SetActive("scene", true)

	s.Hub.Delete(g.objects(g.definition)[0])
	g.await(s.Hub, harness.True(served, regatta.JobKindReasonInUse))
	g.report(able, g.awaitRender(able, s.Namespace, "scene", false, "spec", "paused"), "Done")
	s.Hub.AwaitWorkload("scene", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded), includes(kueue.WorkloadFinished, "Every frame"))
	g.awaitRender(s.Hub, s.Namespace, "scene", "Done", "status", "phase")
	g.awaitRemoved(able, remote)
	harness.AwaitGone[regatta.JobKind](s.Hub, g.name)
	s.Clean()
}

func TestKindBehindABrokenAPIServiceHoldsUpNoRestart(t *testing.T) {
	s, c := harness.SingleAlone(t, "")
	g := readRenderGuide(t, s)
	definition := g.objects(g.definition)[0].(*unstructured.Unstructured)
	group, version := strings.TrimPrefix(g.name, "renders."), definition.Object["spec"].(map[string]any)["version"].(string)
	broken := &apiregistrationv1.APIService{ObjectMeta: metav1.ObjectMeta{Name: version + "." + group}, Spec: apiregistrationv1.APIServiceSpec{
		Group: group, Version: version, GroupPriorityMinimum: 1, VersionPriority: 1,
		Service: &apiregistrationv1.ServiceReference{Namespace: s.Namespace, Name: "missing"},
	}}
	c.Create(broken)
	harness.Eventually(t, "the group fails", func() error {
		out, _ := c.Kubectl("get", "--raw", "/apis/"+group+"/"+version)
		return harness.Equal(strings.Contains(out, "ServiceUnavailable"), true)
	})
	c.Create(definition)
	g.await(c, harness.False(regatta.JobKindServed, regatta.JobKindReasonUnavailable))

	c.Kill()
	c.Start()
	c.Delete(broken)
	g.await(c, harness.False(regatta.JobKindServed, regatta.JobKindReasonCRDNotFound))
}

func TestKindThatAWorkerDoesNotQueueOrTheHubLoses(t *testing.T) {
	s := harness.Configured(t, withPods)
	g := readRenderGuide(t, s)
	undefined, able := s.Workers[0], s.Workers[1]
	s.Federate(10, 4)
	able.Fill()
	for _, c := range []*harness.Cluster{undefined, able, s.Hub} {
		if c.Create(g.objects(g.crd + "---\n" + g.permissions)...); c != undefined {
			c.Create(g.objects(g.definition)...)
			g.await(c, harness.True(regatta.JobKindServed))
		}
	}
	s.Hub.Create(g.newRender(s.Hub, "scene"))
	awaitJobEvent(t, s.Hub, "scene", "RefusedByWorker", "this cluster does not queue the kind Render")
	able.Free()
	remote := g.awaitRender(able, s.Namespace, "scene", false, "spec", "paused")

	s.Hub.Delete(g.objects(g.crd)[0])
	g.await(s.Hub, harness.False(regatta.JobKindServed, regatta.JobKindReasonCRDNotFound))
	g.awaitRemoved(able, remote)
	harness.Eventually(t, "the hub holds no quota", s.Hub.Empty)
	s.Clean()
}

func TestWaitingJobOfAKindThatTheHubCannotReadHoldsUpNoOther(t *testing.T) {
	s := harness.Configured(t, withPods)
	g, worker := readRenderGuide(t, s), s.Workers[0]
	s.Workers = s.Workers[:1]
	s.Federate(10, 3)
	s.Hub.Submit("earlier", harness.CPUs(3))
	awaitRunOn(t, s, "earlier", worker)
	for _, c := range s.Clusters() {
		c.Create(g.objects(g.crd + "---\n" + g.permissions + "---\n" + g.definition)...)
		g.await(c, harness.True(regatta.JobKindServed))
	}
	s.Hub.Create(g.newRender(s.Hub, "scene"))
	awaitCheckMessage(t, s, "scene", "it waits for room")

	setVersion := func(version string) {
		harness.Update(s.Hub, harness.Await[regatta.JobKind](s.Hub, g.name), func(kind *regatta.JobKind) { kind.Spec.Version = version })
	}
	setVersion("v2")
	g.await(s.Hub, harness.False(regatta.JobKindServed, regatta.JobKindReasonCRDMismatch))
	s.Hub.Submit("later")
	completeOn(s, worker, "earlier")
	completeOn(s, worker, "later")

	setVersion("v1")
	g.report(worker, g.awaitRender(worker, s.Namespace, "scene", false, "spec", "paused"), "Done")
	g.awaitRender(s.Hub, s.Namespace, "scene", "Done", "status", "phase")
}

func TestExternalFrameworkIsDispatched(t *testing.T) {
	s := harness.Alone(t, "")
	g, worker := readRenderGuide(t, s), s.Workers[0]
	s.Workers = s.Workers[:1]
	worker.Create(g.objects(g.crd + "---\n" + g.permissions)...)
	s.Hub.Create(g.objects(g.crd)...)
	render := g.newRender(s.Hub, "scene")
	s.Hub.Reconfigure("multiKueue: {externalFrameworks: [{name: Render.v1." + render.GroupVersionKind().Group + "}]}")
	s.Federate(10, 4)

	// The test is the controller that queues the kind, on both clusters.
	render.Object["spec"].(map[string]any)["managedBy"] = kueue.MultiKueueControllerName
	s.Hub.Create(render)
	s.Hub.Ask("outside", 1, func(wl *kueue.Workload) {
		wl.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(render, render.GroupVersionKind())}
	})
	// While the hub may not read the kind, its Workload must wait, and not be rejected.
	s.Hub.AwaitWorkload("outside", harness.True(kueue.WorkloadQuotaReserved))
	s.Hub.Create(g.objects(g.permissions)...)
	remote := g.awaitRender(worker, s.Namespace, "scene", "outside", "metadata", "labels", kueue.PrebuiltWorkloadLabel)
	g.awaitRender(worker, s.Namespace, "scene", nil, "spec", "managedBy")
	g.report(worker, remote, "Done")
	harness.UpdateStatus(worker, worker.Admitted("outside"), func(wl *kueue.Workload) {
		wl.Status.Conditions = append(wl.Status.Conditions, metav1.Condition{
			Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue, Reason: kueue.WorkloadFinishedReasonSucceeded, LastTransitionTime: metav1.Now(),
		})
	})
	s.Hub.AwaitWorkload("outside", harness.True(kueue.WorkloadFinished, kueue.WorkloadFinishedReasonSucceeded))
	g.awaitRender(s.Hub, s.Namespace, "scene", "Done", "status", "phase")
	g.awaitRemoved(worker, remote)
	s.Clean()
}

func TestJobOfACronJobIsDispatched(t *testing.T) {
	s := harness.Configured(t, withPods)
	s.Federate(10, 1)
	job := s.NewJob("nightly", harness.Script("true"))
	cron := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: "cron"}, Spec: batchv1.CronJobSpec{
		Schedule: "@yearly", JobTemplate: batchv1.JobTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: job.Labels}, Spec: job.Spec},
	}}
	s.Hub.Create(cron)
	if out, err := s.Hub.Kubectl("create", "job", "nightly", "--from", "cronjob/cron"); err != nil {
		t.Fatal(out)
	}
	if done := s.Hub.AwaitJob("nightly", batchv1.JobComplete); !metav1.IsControlledBy(done, cron) {
		t.Errorf("The Job's owners are %v, want the CronJob", done.OwnerReferences)
	}
	if pods := harness.Seen[corev1.Pod](s.Hub); len(pods) > 0 {
		t.Errorf("It had Pod %s on the hub", pods[0].Name)
	}
	expectStarts(t, s, "nightly")
	s.Clean()
}
