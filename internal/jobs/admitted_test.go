package jobs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

var (
	gpuToleration = corev1.Toleration{Key: "gpu", Value: "yes"}
	gpuFlavor     = Flavors{"gpu": {NodeLabels: map[string]string{"pool": "gpu"}, Tolerations: []corev1.Toleration{gpuToleration}}}
)

func waitingWorkload(job Job) *kueue.Workload {
	return &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Name: "wl"}, Spec: kueue.WorkloadSpec{QueueName: "lq", PodSets: job.PodSets()}}
}

func admittedWorkload(job Job, count int32) *kueue.Workload {
	wl := waitingWorkload(job)
	workload.Reserve(wl, &kueue.Admission{ClusterQueue: "cq", PodSetAssignments: []kueue.PodSetAssignment{{
		Name: "main", Count: &count, Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{"cpu": "gpu", "memory": "gpu"},
	}}}, nil, time.Unix(1, 0))
	return wl
}

func TestAsAdmittedAddsFlavorsAndChecks(t *testing.T) {
	own := corev1.Toleration{Key: "gpu", Operator: corev1.TolerationOpEqual, Value: "yes"}
	job := storedJob(func(j *batchv1.Job) { j.Spec.Template.Spec.Tolerations = []corev1.Toleration{own} })
	wl := admittedWorkload(job, 4)
	wl.Status.Admission.ClusterQueue = "not.a.label"
	wl.Status.AdmissionChecks = []kueue.AdmissionCheckState{{Name: "capacity", PodSetUpdates: []kueue.PodSetUpdate{
		{Name: "other", Labels: map[string]string{"not": "mine"}},
		{
			Name: "main", Labels: map[string]string{"app": "demo", "l": "1"}, Annotations: map[string]string{"a": "1"},
			NodeSelector: map[string]string{"zone": "a"}, Tolerations: []corev1.Toleration{{Key: "spot"}},
		},
	}}}

	podSets, err := AsAdmitted(job, wl, gpuFlavor)
	if err != nil {
		t.Fatal(err)
	}
	got := podSets[0].Template
	expect(t, "labels", got.Labels, map[string]string{
		"app": "demo", batchv1.JobNameLabel: "demo", "l": "1", kueue.PodSetLabel: "main", kueue.LocalQueueLabel: "lq",
	})
	expect(t, "annotations", got.Annotations, map[string]string{"a": "1", kueue.WorkloadAnnotation: "wl"})
	expect(t, "node selector", got.Spec.NodeSelector, map[string]string{"pool": "gpu", "zone": "a"})
	expect(t, "tolerations", got.Spec.Tolerations, []corev1.Toleration{own, {Key: "spot"}})

	wl.Status.AdmissionChecks[0].PodSetUpdates[1].NodeSelector["pool"] = "cpu"
	_, err = AsAdmitted(job, wl, gpuFlavor)
	expect(t, "conflict", fmt.Sprint(err), `pod set "main": admission check "capacity" sets node selector pool to "cpu", but it is "gpu" already`)
}

func TestAsAdmittedCount(t *testing.T) {
	for name, tc := range map[string]struct {
		job               batchJob
		reclaimable, want int32
	}{
		"in part":                  {storedJob(atLeast("1")), 0, 2},
		"all that are left":        {storedJob(atLeast("1"), succeeded(2)), 2, 4},
		"some of those left":       {storedJob(atLeast("1"), succeeded(1)), 1, 2},
		"all left, and no minimum": {storedJob(succeeded(2)), 2, 4},
		"done in a run since lost": {storedJob(atLeast("1"), succeeded(2)), 0, 2},
		"done at a smaller size":   {storedJob(atLeast("1"), succeeded(1)), 3, 2},
	} {
		wl := admittedWorkload(tc.job, 2)
		wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: tc.reclaimable}}
		podSets, err := AsAdmitted(tc.job, wl, Flavors{"gpu": {}})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, podSets[0].Count, tc.want)
		started := batchJob{Job: tc.job.Start(podSets)[0].After.(*batchv1.Job)}
		expect(t, name+": mismatch once started", Mismatch(started, wl), "")
	}
}

func TestMismatch(t *testing.T) {
	pod := func(edit func(*corev1.PodSpec)) batchJob {
		return storedJob(func(j *batchv1.Job) { edit(&j.Spec.Template.Spec) })
	}
	tolerant := pod(func(p *corev1.PodSpec) { p.Tolerations = []corev1.Toleration{gpuToleration} })
	repeating := pod(func(p *corev1.PodSpec) { p.Containers[0].Env = []corev1.EnvVar{{Name: "A"}, {Name: "A"}} })
	verbatim := waitingWorkload(repeating)
	verbatim.Spec.PodSets[0].Template = repeating.Spec.Template
	plain, partial := waitingWorkload(storedJob()), admittedWorkload(storedJob(atLeast("2")), 3)
	resumed := admittedWorkload(storedJob(), 3)
	resumed.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: 1}}
	limited := func(j *batchv1.Job) { j.Labels = map[string]string{kueue.MaxExecTimeSecondsLabel: "5"} }

	for name, tc := range map[string]struct {
		job  batchJob
		wl   *kueue.Workload
		want string
	}{
		"same":                    {storedJob(), plain, ""},
		"selector":                {pod(func(p *corev1.PodSpec) { p.NodeSelector = map[string]string{"a": "b"} }), plain, ""},
		"repeated variable":       {repeating, verbatim, ""},
		"image":                   {pod(func(p *corev1.PodSpec) { p.Containers[0].Image = "other" }), plain, "the containers"},
		"sidecar":                 {pod(func(p *corev1.PodSpec) { p.InitContainers = p.Containers }), plain, "init containers"},
		"Pod-level resources":     {pod(func(p *corev1.PodSpec) { p.Resources = &corev1.ResourceRequirements{} }), plain, "Pod-level"},
		"devices":                 {pod(func(p *corev1.PodSpec) { p.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} }), plain, "resource claims"},
		"toleration":              {tolerant, plain, "tolerations"},
		"toleration, admitted":    {tolerant, admittedWorkload(storedJob(), 4), ""},
		"time limit":              {storedJob(limited), plain, "execution times"},
		"pod sets":                {storedJob(), &kueue.Workload{}, "1 pod sets"},
		"count":                   {storedJob(sized(5, 5)), plain, "5 Pods in the job and 4"},
		"minimum":                 {storedJob(atLeast("2")), plain, "minimum counts"},
		"partial, not started":    {storedJob(atLeast("2")), partial, ""},
		"partial, started":        {storedJob(atLeast("2"), sized(3, 4), unsuspended), partial, ""},
		"partial, running in all": {storedJob(atLeast("2"), unsuspended), partial, "4 Pods in the job and 3"},
		"resumed with Pods done":  {storedJob(unsuspended), resumed, ""},
	} {
		if got := Mismatch(tc.job, tc.wl); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s: the mismatch is %q, want %q", name, got, tc.want)
		}
	}
}
