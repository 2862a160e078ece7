package jobs

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

const podSetPrefix = kueue.Group + "/podset-"

// asking annotates the template with words such as "required-topology=rack".
func asking(words string) jobEdit {
	return func(j *batchv1.Job) {
		for word := range strings.FieldsSeq(words) {
			key, value, _ := strings.Cut(word, "=")
			metav1.SetMetaDataAnnotation(&j.Spec.Template.ObjectMeta, podSetPrefix+key, value)
		}
	}
}

func TestAnnotationsBecomeTheTopologyRequest(t *testing.T) {
	for words, want := range map[string]kueue.PodSetTopologyRequest{
		"required-topology=rack group-name=pair":    {Required: new("rack"), PodSetGroupName: new("pair")},
		"preferred-topology=block":                  {Preferred: new("block")},
		"unconstrained-topology=true":               {Unconstrained: new(true)},
		"slice-required-topology=rack slice-size=2": {PodSetSliceRequiredTopology: new("rack"), PodSetSliceSize: new(int32(2))},
		"unconstrained-topology=yes slice-size=two": {},
	} {
		want.PodIndexLabel = new(batchv1.JobCompletionIndexAnnotation)
		expect(t, words, storedJob(asking(words)).PodSets()[0].TopologyRequest, &want)
	}
}

func TestTopologyAnnotationsAreJudged(t *testing.T) {
	for words, want := range map[string]string{
		"required-topology=example.com/block slice-required-topology=rack slice-size=4": "",
		"preferred-topology=rack unconstrained-topology=false group-name=pair":          "",

		"required-topology=": "required-topology",
		"required-topology=example.com/" + strings.Repeat("a", 60): "required-topology",
		"preferred-topology=a/b/c":                                 "preferred-topology",
		"required-topology=rack preferred-topology=block":          "preferred-topology",
		"required-topology=rack unconstrained-topology=true":       "unconstrained-topology",
		"preferred-topology=rack unconstrained-topology=true":      "unconstrained-topology",
		"unconstrained-topology=yes":                               "unconstrained-topology",
		"slice-required-topology=rack":                             "slice-size",
		"slice-required-topology=? slice-size=2":                   "slice-required-topology",
		"slice-size=2":                                             "slice-required-topology",
		"slice-required-topology=rack slice-size=0":                "slice-size",
		"slice-required-topology=rack slice-size=5":                "slice-size",
		"group-name=pair":                                          "group-name",
		"required-topology=rack group-name=":                       "group-name",
	} {
		job := storedJob(asking(words))
		var keys []string
		for _, fault := range job.Validate(nil) {
			keys = append(keys, strings.TrimSuffix(strings.TrimPrefix(fault.Field, "spec.template.metadata.annotations["+podSetPrefix), "]"))
		}
		expect(t, words, strings.Join(keys, " "), want)
		expect(t, words+", added later", len(job.Validate(storedJob())), len(keys))
		expect(t, words+", stored already", len(job.Validate(job)), 0)
	}
}

func TestAMisspeltTopologyAnnotationIsFound(t *testing.T) {
	job := storedJob(asking("required-topology=rack prefered-topology=block"))
	expect(t, "unknown keys", UnknownTopologyAnnotations(&job.Spec.Template), []string{podSetPrefix + "prefered-topology"})
}

func TestOnlyPlacedPodsAreGated(t *testing.T) {
	own := corev1.PodSchedulingGate{Name: "example.com/own"}
	job := storedJob(asking("required-topology=rack"), func(j *batchv1.Job) {
		j.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{own}
	})
	wl := admittedWorkload(job, 4)
	start := func(job batchJob) batchJob {
		podSets, err := AsAdmitted(job, wl, gpuFlavor)
		if err != nil {
			t.Fatal(err)
		}
		return batchJob{Job: job.Start(podSets)[0].After.(*batchv1.Job)}
	}
	assigned := &wl.Status.Admission.PodSetAssignments[0]

	assigned.TopologyAssignment = &kueue.TopologyAssignment{Levels: []string{"rack"}}
	started := start(job)
	expect(t, "gates once placed", started.Spec.Template.Spec.SchedulingGates, []corev1.PodSchedulingGate{own, topologyGate})
	expect(t, "mismatch", Mismatch(started, wl), "")
	expect(t, "gates of a copy", started.Copy(wl.Spec.PodSets)[0].(*batchv1.Job).Spec.Template.Spec.SchedulingGates, []corev1.PodSchedulingGate{own})
	for what, podSets := range map[string][]kueue.PodSet{"with": wl.Spec.PodSets, "without": nil} {
		stopped := batchJob{Job: started.Stop(podSets)[0].After.(*batchv1.Job)}
		restored := stopped.Stop(podSets)[0].After.(*batchv1.Job)
		expect(t, "gates after a stop "+what+" the Workload", restored.Spec.Template.Spec.SchedulingGates, []corev1.PodSchedulingGate{own})
	}

	// On a hub nothing would lift the gate, not even of a Job made from a started one's manifest.
	assigned.TopologyAssignment, assigned.DelayedTopologyRequest = nil, new(kueue.DelayedTopologyRequestStateReady)
	expect(t, "gates if placed elsewhere", start(started).Spec.Template.Spec.SchedulingGates, []corev1.PodSchedulingGate{own})
}
