//go:build extended

package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/api/kueue/v1beta1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/e2e/internal/installed"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// The headings of the guide that have commands.
const (
	readPreflight  = "1. Read the preflight"
	installRegatta = "2. Install Regatta beside Kueue"
	backOut        = "Backing out"
	takeOver       = "3. Take over"
	removeKueue    = "4. Remove Kueue"
	adoptCRDs      = "5. Adopt the CRDs"
	rewriteObjects = "Rewrite old objects"
	reinstallKueue = "1. Install Kueue again"
	handBack       = "2. Hand back"
	removeRegatta  = "3. Remove Regatta"
)

const (
	hookKinds  = "mutatingwebhookconfigurations,validatingwebhookconfigurations,apiservices"
	queueKinds = "clusterqueues,localqueues,resourceflavors,workloads"
)

// elaborate gives a Job the parts that Kueue's CRD, or Kueue itself, rewrites in a Workload.
func elaborate(job *batchv1.Job) {
	main := &job.Spec.Template.Spec.Containers[0]
	main.Resources = corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}}
	main.Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
	main.Env = append(main.Env, corev1.EnvVar{Name: "TWICE", Value: "1"}, corev1.EnvVar{Name: "TWICE", Value: "2"})
	job.Spec.Template.Labels = map[string]string{"team": "vision"}
}

// inLine submits Jobs that must wait, a second apart, since that is how finely a queue tells ages.
func inLine(t *testing.T, c *harness.Cluster, names ...string) {
	t.Helper()
	for _, name := range names {
		c.Submit(name, elaborate)
		created := c.Pending(name).CreationTimestamp
		harness.Eventually(t, "the next second begins", func() error { return harness.Equal(time.Since(created.Time) > time.Second, true) })
	}
}

// watchForSlips keeps offering the cluster a queued Job and a queued Pod, and fails the test if either could start.
func watchForSlips(t *testing.T, s *harness.Scene, c *harness.Cluster) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var offering sync.WaitGroup
	offering.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			job, pod := s.NewJob("slip"), plainPod(s, "slip", inMainQueue())
			pod.Namespace = s.Namespace
			if c.Client.Create(ctx, job, client.DryRunAll) == nil && !ptr.Deref(job.Spec.Suspend, false) {
				t.Error("A queued Job was accepted without being suspended.")
			}
			if c.Client.Create(ctx, pod, client.DryRunAll) == nil && len(pod.Spec.SchedulingGates) == 0 {
				t.Error("A queued Pod was accepted without a gate.")
			}
		}
	})
	stop = func() { cancel(); offering.Wait() }
	t.Cleanup(stop)
	return stop
}

func expectStartsAcrossMigration(t *testing.T, s *harness.Scene, jobs ...string) {
	t.Helper()
	harness.Eventually(t, "each job has started once, and in turn", func() error { return harness.Equal(s.Started(), jobs) })
}

// awaitRelease waits until a Workload has given back its quota, and shows nothing of the admission.
func awaitRelease(t *testing.T, c *harness.Cluster, name string) {
	t.Helper()
	harness.Eventually(t, name+" gives up its admission", func() error {
		if status := c.Workload(name).Status; status.Admission != nil || status.ClusterName != nil {
			return fmt.Errorf("it has admission %v and cluster %q", status.Admission, ptr.Deref(status.ClusterName, ""))
		}
		return nil
	})
}

// TestExtendedMigrationOfOneCluster runs every command of docs/migrating-from-kueue.md as it is written, with a job running throughout.
func TestExtendedMigrationOfOneCluster(t *testing.T) {
	s, all := migrants(t, sandbox.Options{Workers: 1, Standalone: true}, "batch/job, pod, statefulset")
	m, c := all[0], all[0].Cluster
	c.Queue(harness.MainQueue, 3)
	c.Create(plainPod(s, "unserved", inMainQueue()))
	c.Admitted("unserved")
	c.Submit("long", elaborate)
	c.Running("long", 1)
	c.Submit("first")
	c.Running("first", 1)
	inLine(t, c, "z-second", "y-third")
	stopWatching := watchForSlips(t, s, c)

	m.run(`kubectl create clusterrole extension --verb get --resource pods
		kubectl label clusterrole extension rbac.kueue.x-k8s.io/batch-user=true
		kubectl patch crd workloads.kueue.x-k8s.io --subresource status --type merge -p '{"status": {"storedVersions": ["v1beta1", "v1beta2"]}}'`)
	m.await("yes", "kubectl get clusterrole kueue-batch-user-role -o 'jsonpath={.rules[*].resources[*]}' | grep -qw pods && echo yes")
	everything := hookKinds + ",customresourcedefinitions,configmaps,clusterroles"
	before := m.inventory(everything, "resourceVersion")
	mentions(t, m.fail(m.commands(readPreflight)),
		"storedVersions of workloads", "Have Helm keep 11 CRDs", "Delete MutatingWebhookConfiguration kueue-", "Delete APIService v1beta2.visibility", "conversion of workloads",
		"waitForPodsReady", `integrations.frameworks["statefulset"] has no effect`, "Regatta is not installed")
	jobHas(t, "the cluster after a preflight", m.inventory(everything, "resourceVersion"), before)

	m.follow(rewriteObjects)
	m.expect("v1beta2", "kubectl get crd workloads.kueue.x-k8s.io -o 'jsonpath={.status.storedVersions[*]}'")

	t.Log("An install that fails, or is taken back, leaves Kueue as it was.")
	kueuesHooks := m.inventory(hookKinds, "uid")
	mentions(t, m.fail("overrides='--timeout 10s --set nodeSelector."+installed.NodeLabel+"='\n"+m.commands(installRegatta)), "uninstalled")
	jobHas(t, "the webhooks after a failed install", m.inventory(hookKinds, "uid"), kueuesHooks)
	m.expect("kueue", "helm list -n kueue-system -q; kubectl -n kueue-system get jobs -o name")
	m.follow(installRegatta, backOut)
	jobHas(t, "the webhooks after backing out", m.inventory(hookKinds, "uid"), kueuesHooks)

	m.installWithoutPods()
	m.awaitReady("regatta")
	inLine(t, c, "x-fourth")
	hooks := m.inventory(hookKinds, "name")
	mentions(t, m.fail(m.commands(takeOver)), "Pod "+s.Namespace+"/unserved", "nothing was changed")
	jobHas(t, "the webhooks after a refusal", m.inventory(hookKinds, "name"), hooks)

	unserved := c.Workload("unserved")
	m.killAt("Stop Kueue", "takeover", "--force")
	m.run("regatta takeover --force")
	mentions(t, m.follow(takeOver), "nothing to change")
	const spared = `-o 'jsonpath={range .items[*]}{.metadata.annotations.argocd\.argoproj\.io/sync-options} {.metadata.annotations.kustomize\.toolkit\.fluxcd\.io/prune};{end}'`
	m.expect(strings.Repeat("Prune=false,Delete=false disabled;", 4)+" ; ;", "kubectl get crd/workloads.kueue.x-k8s.io namespace/kueue-system "+
		"clusterrole/{kueue-batch-user-role,kueue-job-editor-role,extension,kueue-manager-role} "+spared)
	if left := m.inventory(hookKinds, "name"); strings.Contains(left, " kueue-") || strings.Contains(left, "visibility") {
		t.Errorf("Some of Kueue's webhooks and APIServices are left:\n%s", left)
	}
	harness.Eventually(t, "Regatta converts", func() error { return c.Client.List(t.Context(), &v1beta1.WorkloadList{}) })
	expectRefusal(t, c.TryCreate(plainPod(s, "new", inMainQueue())), "does not queue the kind Pod")
	c.End("first", 0)
	expectStartsAcrossMigration(t, s, "long", "first", "z-second")
	jobHas(t, "the version of the unserved Workload", c.Workload("unserved").ResourceVersion, unserved.ResourceVersion)

	m.killAt("Start Kueue", "handback")
	m.follow(handBack)
	mentions(t, m.follow(handBack), "nothing to change")
	mentions(t, m.inventory(hookKinds, "name"), "kueue-mutating", "kueue-validating", "v1beta2.visibility")
	c.SetActive("z-second", false)
	awaitRelease(t, c, "z-second")
	expectStartsAcrossMigration(t, s, "long", "first", "z-second", "y-third")
	c.Delete(plainPod(s, "unserved", nil))
	harness.AwaitGone[kueue.Workload](c, unserved.Name)
	expectStartsAcrossMigration(t, s, "long", "first", "z-second", "y-third", "x-fourth")
	inLine(t, c, "w-fifth")

	t.Log("An upgrade of Kueue undoes the protection of its CRDs, which its removal restores.")
	m.follow(takeOver)
	const upgradeKueue = `helm upgrade kueue "$KUEUE_CHART" -n kueue-system --reuse-values --wait`
	mentions(t, m.fail(upgradeKueue), "conflict", "replicas")
	m.run(upgradeKueue + " --force-conflicts")
	queues, roles := m.inventory(queueKinds, "uid"), harness.Get[rbacv1.ClusterRole](c, "kueue-batch-user-role")
	mentions(t, m.follow(removeKueue), "Have Helm keep 11 CRDs")
	jobHas(t, "queues and Workloads after Kueue was uninstalled", m.inventory(queueKinds, "uid"), queues)
	jobHas(t, "the batch users' role", harness.Get[rbacv1.ClusterRole](c, roles.Name).Rules, roles.Rules)
	m.follow(adoptCRDs)
	jobHas(t, "queues and Workloads under Regatta's CRDs", m.inventory(queueKinds, "uid"), queues)
	harness.Eventually(t, "Regatta still converts", func() error { return c.Client.List(t.Context(), &v1beta1.WorkloadList{}) })
	c.End("y-third", 0)
	expectStartsAcrossMigration(t, s, "long", "first", "z-second", "y-third", "x-fourth", "w-fifth")

	mentions(t, m.fail(m.commands(removeRegatta)), "Kueue is not installed")
	m.follow(reinstallKueue, handBack)
	stopWatching()
	m.follow(removeRegatta)
	c.SetActive("w-fifth", false)
	awaitRelease(t, c, "w-fifth")
	c.Running("long", 1)
	expectStartsAcrossMigration(t, s, "long", "first", "z-second", "y-third", "x-fourth", "w-fifth")
}

func TestExtendedMigrationOfAFleet(t *testing.T) {
	s, all := migrants(t, sandbox.Options{Workers: 2}, "batch/job, pod")
	hub, moved, stock := all[0], all[1], all[2]
	for _, worker := range s.Workers {
		access, err := os.ReadFile(worker.Kubeconfig)
		if err != nil {
			t.Fatal(err)
		}
		hub.Create(
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: worker.Name}, Data: map[string][]byte{kueue.MultiKueueConfigSecretKey: access}},
			&kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: worker.Name}, Spec: kueue.MultiKueueClusterSpec{
				ClusterSource: kueue.ClusterSource{KubeConfig: &kueue.KubeConfig{LocationType: kueue.SecretLocationType, Location: worker.Name}},
			}})
	}
	// Each worker runs two jobs. One more has quota and waits on both, and the rest wait on the hub.
	for _, worker := range s.Workers {
		// Otherwise Kueue lets a newcomer have room that was just freed, before it looks again at those that wait.
		worker.Queue(harness.MainQueue, 2, func(cq *kueue.ClusterQueue) { cq.Spec.QueueingStrategy = kueue.StrictFIFO })
		worker.Compete()
	}
	hub.Queue(harness.MainQueue, 5, harness.Checks(s.MultiKueue("fleet", s.Workers...)))
	started, where := []string{"a", "b", "c", "d"}, map[*harness.Cluster][]string{}
	for _, name := range started {
		hub.Submit(name, elaborate)
		worker := s.Running(name)
		where[worker] = append(where[worker], name)
	}
	waitsOnWorkers := func(name string) {
		t.Helper()
		for _, worker := range s.Workers {
			worker.Pending(name)
		}
	}
	// makeRoom ends the oldest job on worker, and expects next to take its place and nothing else to start.
	makeRoom := func(worker *harness.Cluster, next string) {
		t.Helper()
		ended := where[worker][0]
		worker.End(ended, 0)
		hub.AwaitJob(ended, batchv1.JobComplete)
		jobHas(t, "the worker of "+next, s.Running(next).Name, worker.Name)
		started, where[worker] = append(started, next), append(where[worker][1:], next)
		expectStartsAcrossMigration(t, s, started...)
	}
	hub.Submit("racing")
	waitsOnWorkers("racing")
	inLine(t, hub.Cluster, "z-second", "y-third", "x-fourth")

	moved.Queue("own", 1)
	moved.Create(plainPod(s, "served", map[string]string{kueue.QueueLabel: "own"}))
	moved.await("Running", "kubectl -n "+s.Namespace+" get pod served -o 'jsonpath={.status.phase}'")
	servedPod := func() []any {
		pod := harness.Await[corev1.Pod](moved.Cluster, "served")
		return []any{pod.UID, pod.Status.Phase, pod.DeletionTimestamp, moved.Admitted("served").UID}
	}
	underKueue := servedPod()
	moved.follow(installRegatta, takeOver)
	makeRoom(s.Workers[0], "racing")
	waitsOnWorkers("z-second")

	stock.Queue("pods", 1)
	hub.Queue("pods", 1, harness.Checks(s.MultiKueue("pods", stock.Cluster)))
	hub.Create(plainPod(s, "unserved", map[string]string{kueue.QueueLabel: "pods"}))
	hub.Admitted("unserved")
	stock.await("Running", "kubectl -n "+s.Namespace+" get pod unserved -o 'jsonpath={.status.phase}'")
	unservedCopies := func() []string {
		return []string{stock.Workload("unserved").ResourceVersion, string(harness.Get[corev1.Pod](stock.Cluster, "unserved").UID)}
	}

	mentions(t, hub.fail(hub.commands(readPreflight)), "role=hub", "multiKueue.dispatcherName")
	hub.installWithoutPods()
	mentions(t, hub.fail(hub.commands(takeOver)), "Pod "+s.Namespace+"/unserved")
	untouched := unservedCopies()
	hub.run("regatta takeover --force")
	for _, name := range slices.Concat(where[s.Workers[0]], where[s.Workers[1]]) {
		hub.AwaitWorkload(name, harness.True(regatta.WorkloadPlaced))
	}
	harness.Eventually(t, "the hub has marked Kueue's copies", func() error {
		return harness.Equal(workload.IsCopy(s.Workers[0].Workload("z-second")) && workload.IsCopy(s.Workers[1].Workload("z-second")), true)
	})
	makeRoom(s.Workers[1], "z-second")
	waitsOnWorkers("y-third")
	makeRoom(s.Workers[0], "y-third")
	waitsOnWorkers("x-fourth")
	jobHas(t, "the copies of the unserved Pod", unservedCopies(), untouched)

	// A Kueue that has yet to connect must not take the worker of a long run for lost.
	old := hub.Workload(where[s.Workers[1]][0])
	hub.run(fmt.Sprintf(`kubectl -n %s patch workload %s --subresource status --field-manager %s --type json \
		-p '[{"op": "replace", "path": "/status/admissionChecks/0/lastTransitionTime", "value": %q}]'`,
		old.Namespace, old.Name, regatta.FieldManager, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)))
	mentions(t, hub.follow(handBack), "queue them anew")
	waitsOnWorkers("x-fourth")
	for _, worker := range s.Workers {
		for _, wl := range harness.List(worker, &kueue.WorkloadList{}).Items {
			jobHas(t, "what "+wl.Name+" shows of Regatta", []any{wl.Annotations[regatta.HubAnnotation], len(wl.Spec.PreemptionGates)}, []any{"", 0})
		}
	}
	makeRoom(s.Workers[1], "x-fourth")
	jobHas(t, "the Pod that Regatta took over", servedPod(), underKueue)
	moved.follow(handBack)

	// Regatta reserved the quota of these two, and placed them.
	for _, name := range []string{"y-third", "z-second"} {
		hub.AwaitWorkload(name, harness.Not(regatta.WorkloadPlaced), harness.True(kueue.WorkloadAdmitted))
	}
	expectStartsAcrossMigration(t, s, started...)
	hub.SetActive("y-third", false)
	awaitRelease(t, hub.Cluster, "y-third")
	harness.AwaitGone[batchv1.Job](s.Workers[0], "y-third")
	hub.SetActive("y-third", true)
	expectStartsAcrossMigration(t, s, append(started, "y-third")...)
	s.Workers[1].End("z-second", 0)
	hub.AwaitJob("z-second", batchv1.JobComplete)
}
