package frameworks_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// An extended test checks these fixtures against stock Kueue, field by field.
func TestPodSets(t *testing.T) {
	const ray = "head=1[head] small=2[small] hosts=8[hosts]"
	for name, want := range map[string]string{
		"jobset":           "workers=6[worker] driver=1[driver]",
		"pytorchjob":       "master=1[master] worker=3[worker]",
		"tfjob":            "chief=1[chief] ps=2[ps] worker=3[worker] evaluator=1[evaluator]",
		"xgboostjob":       "master=1[master] worker=3[worker]",
		"paddlejob":        "worker=3[worker]",
		"jaxjob":           "worker=3[worker]",
		"mpijob":           "launcher=1[launcher] worker=3[worker]",
		"raycluster":       ray,
		"rayjob":           ray + " submitter=1[head]",
		"rayjob-submitter": ray + " submitter=1[submitter]",
		"rayjob-http":      ray,
		"rayjob-sidecar":   "head=1[head ] small=2[small] hosts=8[hosts]",
		"appwrapper":       "appwrapper-0=2[first:v1] appwrapper-1=1[host:5000/second]",
		"appwrapper-inferred": "appwrapper-inferred-0=1[pod] appwrapper-inferred-1=2[deployment] appwrapper-inferred-2=3[job] " +
			"appwrapper-inferred-3=4[worker] appwrapper-inferred-4=6[jobset] appwrapper-inferred-5=1[head] appwrapper-inferred-6=7[small]",
		"trainjob":          "dataset-initializer=1[dataset-initializer] node=5[mine]",
		"trainjob-defaults": "cache=3[cache] node=2[node]",
		"trainjob-mpi":      "launcher=1[mine] node=4[node]",
	} {
		t.Run(name, func(t *testing.T) {
			job := load(t, name).read()
			if fault, errs := job.Fault(), job.Validate(nil); fault.Message != "" || len(errs) > 0 {
				t.Fatal(fault.Message, errs)
			}
			var got []string
			for _, podSet := range job.PodSets() {
				var images []string
				for _, container := range podSet.Template.Spec.Containers {
					images = append(images, container.Image)
				}
				got = append(got, fmt.Sprintf("%s=%d%v", podSet.Name, podSet.Count, images))
			}
			if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestStatus(t *testing.T) {
	const (
		workers = "{name: workers, ready: 2, succeeded: 1, active: 2}"
		isTrue  = `status: "True", message: So it went.`
	)
	type row struct{ fixture, status, want string }
	rows := []row{
		{"jobset", "{replicatedJobsStatus: [{name: workers, ready: 0, succeeded: 0, active: 0, suspended: 3}]}", ""},
		{"jobset", "{replicatedJobsStatus: [" + workers + ", {name: driver, ready: 0, succeeded: 0, active: 1}]}", "active"},
		{"jobset", "{replicatedJobsStatus: [" + workers + ", {name: driver, ready: 1, succeeded: 0, active: 1}]}", "active ready"},
		{"jobset", "{conditions: [{type: Completed, " + isTrue + "}]}", "Succeeded So it went."},
		{"jobset", "{conditions: [{type: Failed, " + isTrue + "}]}", "Failed So it went."},
		{"jobset", `{conditions: [{type: Failed, status: "False"}]}`, ""},
		{"pytorchjob", "{replicaStatuses: {Master: {active: 1}, Worker: {active: 2}}}", "active"},
		{"pytorchjob", "{replicaStatuses: {Master: {active: 1}, Worker: {active: 2, succeeded: 1}}}", "active ready"},
		{"mpijob", "{replicaStatuses: {Launcher: {active: 1}, Worker: {active: 3}}}", "active ready"},
		{"rayjob", "{jobDeploymentStatus: Initializing}", "active"},
		{"rayjob", "{jobDeploymentStatus: Running, jobStatus: SUCCEEDED, rayClusterStatus: {state: ready}}", "active ready"},
		{"rayjob", "{jobDeploymentStatus: Retrying, jobStatus: FAILED}", "active"},
		{"rayjob", "{jobDeploymentStatus: Suspending}", "active"},
		{"rayjob", "{jobDeploymentStatus: Suspended}", ""},
		{"rayjob", "{jobDeploymentStatus: Complete, jobStatus: SUCCEEDED, message: Done.}", "Succeeded Done."},
		{"rayjob", "{jobDeploymentStatus: Complete, jobStatus: STOPPED}", "Failed"},
		{"rayjob", "{jobDeploymentStatus: ValidationFailed}", "Failed"},
		{"raycluster", "{desiredWorkerReplicas: 10}", "active"},
		{"raycluster", "{state: ready}", "active ready"},
		{"raycluster", "{state: suspended}", ""},
		{"raycluster", `{state: suspended, conditions: [{type: RayClusterSuspended, status: "False"}]}`, "active"},
		{"raycluster", `{conditions: [{type: RayClusterSuspended, status: "True"}]}`, ""},
		{"appwrapper", "{phase: Suspended}", ""},
		{"appwrapper", "{conditions: [{type: QuotaReserved, " + isTrue + "}, {type: PodsReady, " + isTrue + "}]}", "active ready"},
		{"appwrapper", "{phase: Failed, conditions: [{type: ResourcesDeployed, " + isTrue + "}]}", ""},
		{"appwrapper", "{phase: Failed, conditions: [{type: Unhealthy, " + isTrue + "}]}", "Failed So it went."},
		{"appwrapper", "{phase: Succeeded}", "Succeeded"},
		{"trainjob", "{jobsStatus: [{active: 0, ready: 0, succeeded: 1}, {active: 1, ready: 0, succeeded: 0}]}", "active"},
		{"trainjob", "{jobsStatus: [{active: 0, ready: 0, succeeded: 1}, {active: 1, ready: 1, succeeded: 0}]}", "active ready"},
		{"trainjob", "{conditions: [{type: Complete, " + isTrue + "}]}", "Succeeded So it went."},
		{"trainjob", "{conditions: [{type: Failed, " + isTrue + "}]}", "Failed So it went."},
	}
	for _, name := range []string{"pytorchjob", "tfjob", "xgboostjob", "paddlejob", "jaxjob", "mpijob"} {
		rows = append(rows,
			row{name, "{replicaStatuses: {Worker: {}}, conditions: [{type: Suspended, " + isTrue + "}]}", ""},
			row{name, "{replicaStatuses: {Worker: {active: 1}}}", "active"},
			row{name, "{conditions: [{type: Succeeded, " + isTrue + "}]}", "Succeeded So it went."},
			row{name, "{conditions: [{type: Failed, " + isTrue + "}]}", "Failed So it went."},
		)
	}
	for _, r := range rows {
		f := load(t, r.fixture)
		f.job.Object["status"] = parse(t, r.status)
		job := f.read()
		got := fmt.Sprint(map[bool]string{true: "active "}[job.Active()], map[bool]string{true: "ready "}[job.Ready()],
			job.Outcome().Result, " ", job.Outcome().Message, job.Fault().Message)
		if got = strings.TrimSpace(got); got != r.want {
			t.Errorf("%s with %s is %q, want %q", r.fixture, r.status, got, r.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, r := range []struct{ fixture, old, new, field string }{
		{"pytorchjob", "Worker:", "worker:", "spec.pytorchReplicaSpecs"},
		{"pytorchjob", "  runPolicy:", "  elasticPolicy: {metrics: [{type: Resource}]}\n  runPolicy:", "spec.elasticPolicy.metrics"},
		{"tfjob", "PS:", "Ps:", "spec.tfReplicaSpecs"},
		{"xgboostjob", "Worker:", "Helper:", "spec.xgbReplicaSpecs"},
		{"paddlejob", "Worker:", "worker:", "spec.paddleReplicaSpecs"},
		{"jaxjob", "Worker:", "Master:", "spec.jaxReplicaSpecs"},
		{"mpijob", "Worker:", "worker:", "spec.mpiReplicaSpecs"},
		{"raycluster", "  headGroupSpec:", "  enableInTreeAutoscaling: true\n  headGroupSpec:", "spec.enableInTreeAutoscaling"},
		{"raycluster", "numOfHosts: 4", "minReplicas: 3", "spec.workerGroupSpecs"},
		{"raycluster", "groupName: Small", "groupName: head", "spec"},
		{"rayjob", "    headGroupSpec:", "    enableInTreeAutoscaling: true\n    headGroupSpec:", "spec.rayClusterSpec.enableInTreeAutoscaling"},
		{"rayjob", "numOfHosts: 4", "minReplicas: 3", "spec.rayClusterSpec.workerGroupSpecs"},
		{"rayjob", "shutdownAfterJobFinishes: true", "shutdownAfterJobFinishes: false", "spec.shutdownAfterJobFinishes"},
		{"rayjob", "rayClusterSpec:", "clusterSelector: {a: b}\n  unknown:", "spec.clusterSelector"},
		{"rayjob", "rayClusterSpec:", "unknown:", "spec.rayClusterSpec"},
		{"trainjob", "{kind: TrainingRuntime,", "{kind: Other,", "spec.runtimeRef"},
	} {
		if errs := load(t, r.fixture, r.old, r.new).read().Validate(nil); len(errs) != 1 || errs[0].Field != r.field {
			t.Errorf("%s with %q: got %v, want one error at %s", r.fixture, r.new, errs, r.field)
		}
	}
}

func TestJobSetGivesBackWhatWillNotRunAgain(t *testing.T) {
	for policy, want := range map[string][]kueue.ReclaimablePod{
		"ttlSecondsAfterFinished: 1":      {{Name: "workers", Count: 4}},
		"failurePolicy: {maxRestarts: 1}": nil,
	} {
		f := load(t, "jobset", "ttlSecondsAfterFinished: 1", policy)
		f.job.Object["status"] = parse(t, "{replicatedJobsStatus: [{name: workers, succeeded: 2, active: 1}]}")
		if diff := cmp.Diff(want, f.read().Reclaimable(f.read().PodSets())); diff != "" {
			t.Errorf("With %s: %s", policy, diff)
		}
	}
}

func admitted(podSets []kueue.PodSet) []kueue.PodSet {
	podSets = (&kueue.WorkloadSpec{PodSets: podSets}).DeepCopy().PodSets
	for i := range podSets {
		template := &podSets[i].Template
		template.Labels = map[string]string{kueue.PodSetLabel: podSets[i].Name}
		template.Spec.NodeSelector = map[string]string{"pool": "for-" + podSets[i].Name}
		template.Spec.Tolerations = append(template.Spec.Tolerations, corev1.Toleration{Key: "spot"})
	}
	return podSets
}

func encoded(object jobs.Object) string {
	text, _ := json.Marshal(object)
	return string(text)
}

func TestStartStopAndCopy(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.yaml")
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			f := load(t, name)
			f.hold()
			plain := f.read().PodSets()

			f.apply(f.read().Start(admitted(plain)))
			if f.read().Suspended() {
				t.Error("A start leaves it suspended.")
			}
			for _, podSet := range plain {
				if text := encoded(f.job); !strings.Contains(text, `"pool":"for-`+podSet.Name+`"`) {
					t.Errorf("Pod set %s was not placed: %s", podSet.Name, text)
				}
			}

			remote := encoded(f.read().Copy(plain)[0])
			if strings.Contains(remote, "ttlSeconds") || strings.Contains(remote, "pool") || !strings.Contains(remote, `"suspend":true`) {
				t.Errorf("The copy is %s", remote)
			}

			for writes := 0; f.apply(f.read().Stop(plain)); writes++ {
				if writes > 3 {
					t.Fatal("The stop does not end.")
				}
			}
			if text := encoded(f.job); !f.read().Suspended() || strings.Contains(text, "pool") || strings.Contains(text, "spot") {
				t.Errorf("The stopped job is %s", text)
			}
			if why := jobs.Mismatch(f.read(), &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: plain}}); why != "" {
				t.Errorf("The stopped job no longer matches its Workload: %s", why)
			}
		})
	}
}
