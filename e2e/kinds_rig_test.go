//go:build extended

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// kindJob is a job of any kind. It is the only one in its scene while it lasts.
type kindJob struct {
	jobKind
	t       *testing.T
	s       *harness.Scene
	objects []*unstructured.Unstructured

	// worker is where it was last placed, and remote is its first object there as it started.
	worker *harness.Cluster
	remote *unstructured.Unstructured
}

func parseObjects(t *testing.T, text string) (objects []*unstructured.Unstructured) {
	t.Helper()
	for document := range strings.SplitSeq(text, "\n---\n") {
		objects = append(objects, &unstructured.Unstructured{Object: parseYAML(t, document)})
	}
	return objects
}

func parseYAML(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &fields); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return fields
}

// fill returns the objects of one of the kind's manifests.
func (k jobKind) fill(t *testing.T, s *harness.Scene, text, name string, opts ...harness.JobOption) []*unstructured.Unstructured {
	t.Helper()
	spec := s.NewJob(name, opts...).Spec.Template.Spec
	spec.Containers[0].Name = cmp.Or(k.container, "main")
	if k.name == "Deployment" {
		spec.RestartPolicy = corev1.RestartPolicyAlways
	}
	encoded, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	queue := kueue.QueueLabel + ": " + harness.MainQueue
	return parseObjects(t, strings.NewReplacer("NAME", name, "QUEUE", queue, "METADATA", "{labels: {"+queue+"}}", "SPEC", string(encoded)).Replace(text))
}

// provide gives those clusters, and their main queues, what the kind needs.
func (k jobKind) provide(t *testing.T, s *harness.Scene, clusters ...*harness.Cluster) {
	t.Helper()
	for _, c := range clusters {
		if k.needs != "" {
			c.Create(k.fill(t, s, k.needs, "needed")[0])
		}
		if k.memory {
			harness.Update(c, c.ClusterQueue(harness.MainQueue), func(cq *kueue.ClusterQueue) {
				group := &cq.Spec.ResourceGroups[0]
				group.CoveredResources = append(group.CoveredResources, corev1.ResourceMemory)
				group.Flavors[0].Resources = append(group.Flavors[0].Resources, kueue.ResourceQuota{Name: corev1.ResourceMemory, NominalQuota: resource.MustParse("1Gi")})
			})
		}
	}
}

func (k jobKind) newJob(t *testing.T, s *harness.Scene, name string, opts ...harness.JobOption) *kindJob {
	t.Helper()
	return &kindJob{jobKind: k, t: t, s: s, objects: k.fill(t, s, k.manifest, name, opts...)}
}

func (j *kindJob) submit(c *harness.Cluster) *kindJob {
	j.t.Helper()
	for _, object := range j.objects {
		c.Create(object)
	}
	return j
}

// on returns the objects that stand for the job on a cluster. Those of a Deployment are its Pods.
func (j *kindJob) on(c *harness.Cluster) []unstructured.Unstructured {
	j.t.Helper()
	gvk := j.objects[0].GroupVersionKind()
	if gvk.Kind == "Deployment" {
		gvk = corev1.SchemeGroupVersion.WithKind("Pod")
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	return harness.List(c, list).Items
}

// setting returns a field beside the job's suspend flag, or nil.
func (j *kindJob) setting(object *unstructured.Unstructured, name string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, append(strings.Split(j.policy, "."), name)...)
	return value
}

// workloadOn waits until the cluster has one Workload, which meets the conditions.
func (j *kindJob) workloadOn(c *harness.Cluster, conditions ...harness.Condition) (wl *kueue.Workload) {
	j.t.Helper()
	harness.Eventually(j.t, "the Workload on "+c.Name+" is as expected", func() error {
		all := harness.List(c, &kueue.WorkloadList{}).Items
		if len(all) != 1 {
			return fmt.Errorf("there are %d", len(all))
		}
		wl = &all[0]
		return harness.Meets(wl, conditions...)
	})
	return wl
}

// explains waits until the status of the hub's Workload has those words.
func (j *kindJob) explains(words string) {
	j.t.Helper()
	harness.Eventually(j.t, "the Workload says "+words, func() error {
		if status, _ := json.Marshal(j.workloadOn(j.s.Hub).Status); !strings.Contains(string(status), words) {
			return errors.New(string(status))
		}
		return nil
	})
}

// placed waits until a worker has let the job start.
func (j *kindJob) placed() *kindJob {
	j.t.Helper()
	name := j.workloadOn(j.s.Hub, harness.True(kueue.WorkloadAdmitted)).Status.ClusterName
	for _, worker := range j.s.Workers {
		if name != nil && worker.Name == *name {
			j.worker = worker
		}
	}
	if j.worker == nil {
		j.t.Fatal("The job was admitted, but to no worker.")
	}
	return j.started()
}

func (j *kindJob) started() *kindJob {
	j.t.Helper()
	harness.Eventually(j.t, "the job starts on "+j.worker.Name, func() error {
		there := j.on(j.worker)
		if len(there) != len(j.objects) {
			return fmt.Errorf("it has %d objects there", len(there))
		}
		j.remote = &there[0]
		if gates, _, _ := unstructured.NestedSlice(j.remote.Object, "spec", "schedulingGates"); len(gates) > 0 || j.setting(j.remote, "suspend") == true {
			return errors.New("it is held")
		}
		return nil
	})
	return j
}

// play writes the status of the worker's job, as its operator would.
func (j *kindJob) play(status string) {
	j.t.Helper()
	patch, _ := json.Marshal([]any{map[string]any{"op": "add", "path": "/status", "value": parseYAML(j.t, status)}})
	if err := j.worker.Client.Status().Patch(j.t.Context(), j.remote, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		j.t.Fatalf("Writing the status %s: %v", status, err)
	}
}

// podsAre waits until the worker has all the job's Pods, in that phase.
func (j *kindJob) podsAre(phase corev1.PodPhase) (pods []corev1.Pod) {
	j.t.Helper()
	harness.Eventually(j.t, "the Pods are "+string(phase), func() error {
		pods = harness.List(j.worker, &corev1.PodList{}, client.MatchingFields{"status.phase": string(phase)}).Items
		return harness.Equal(len(pods), j.pods)
	})
	return pods
}

// mirrored waits until the hub shows the status that the worker has.
func (j *kindJob) mirrored() {
	j.t.Helper()
	if j.held {
		jobHas(j.t, "the hub's job is suspended", j.setting(&j.on(j.s.Hub)[0], "suspend") == true, true)
		return
	}
	harness.Eventually(j.t, "the hub shows the worker's status", func() error {
		here, there := j.on(j.s.Hub)[0].Object["status"], j.on(j.worker)[0].Object["status"]
		// Only part of these is mirrored.
		if key := map[string]string{"Job": "ready", "Pod": "phase"}[j.remote.GetKind()]; key != "" {
			here, there = here.(map[string]any)[key], there.(map[string]any)[key]
		}
		return harness.Equal(here, there)
	})
}

// begin gets the job as far as one that was made [harness.Unschedulable] goes.
func (j *kindJob) begin() *kindJob {
	j.t.Helper()
	if j.played != nil {
		j.play(j.played.starting)
	} else {
		j.podsAre(corev1.PodPending)
	}
	j.mirrored()
	return j
}

// run waits until the job runs and is charged, once, on the hub and on its worker.
func (j *kindJob) run() *kindJob {
	j.t.Helper()
	if j.played != nil {
		j.play(j.played.running)
	} else {
		j.podsAre(corev1.PodRunning)
	}
	j.mirrored()
	for _, c := range []*harness.Cluster{j.s.Hub, j.worker} {
		j.workloadOn(c, harness.True(kueue.WorkloadAdmitted), harness.Not(kueue.WorkloadFinished))
		harness.Eventually(j.t, c.Name+" charges the job", chargedCPUs(c, harness.MainQueue, int64(max(j.pods, j.cpus))))
	}
	return j
}

// end has the job succeed or fail, and waits until the hub has the result and the workers nothing.
func (j *kindJob) end(result string) {
	j.t.Helper()
	succeeds := result == kueue.WorkloadFinishedReasonSucceeded
	switch {
	case j.played != nil && succeeds:
		j.play(j.played.succeeded)
	case j.played != nil:
		j.play(j.played.failed)
	default:
		for _, pod := range j.podsAre(corev1.PodRunning) {
			j.worker.EndPod(pod, map[bool]int{true: 0, false: 1}[succeeds])
		}
	}
	j.workloadOn(j.s.Hub, harness.True(kueue.WorkloadFinished, result))
	j.released()
}

// released waits until the job has no quota and no copy.
func (j *kindJob) released() {
	j.t.Helper()
	harness.Eventually(j.t, "the copy is gone", func() error { return harness.Equal(len(j.on(j.worker)), 0) })
	j.s.Clean()
	for _, c := range []*harness.Cluster{j.s.Hub, j.worker} {
		harness.Eventually(j.t, "the quota of "+c.Name+" is free", chargedCPUs(c, harness.MainQueue, 0))
	}
}

// remove deletes the job on the hub, and waits until nothing of it is left anywhere.
func (j *kindJob) remove() {
	j.t.Helper()
	for _, object := range j.objects {
		j.s.Hub.Delete(object)
	}
	j.released()
	harness.Eventually(j.t, "nothing is left on the hub", j.s.Hub.Empty)
}

// ownedBy gives the job an owner that no worker has.
func (j *kindJob) ownedBy(owner *corev1.ConfigMap) *kindJob {
	for _, object := range j.objects {
		object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))})
	}
	return j
}
