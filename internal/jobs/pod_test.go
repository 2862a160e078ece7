package jobs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// podTraits are the words in which the tests describe a Pod.
var podTraits = map[string]func(*corev1.Pod){
	"gated":     func(*corev1.Pod) {},
	"running":   inPhase(corev1.PodRunning),
	"succeeded": inPhase(corev1.PodSucceeded),
	"failed":    inPhase(corev1.PodFailed),
	"shown": func(p *corev1.Pod) {
		p.Status.Phase, p.Status.StartTime = corev1.PodRunning, &metav1.Time{Time: time.Unix(1, 0)}
	},
	"deleted":  func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{Time: time.Unix(1, 0)} },
	"last":     func(p *corev1.Pod) { p.Annotations[kueue.RetriableInGroupAnnotation] = "false" },
	"sent":     func(p *corev1.Pod) { p.Labels[kueue.MultiKueueOriginLabel] = "hub" },
	"namesake": func(p *corev1.Pod) { p.Annotations[regatta.SourceUIDAnnotation] = "another" },
	"large":    func(p *corev1.Pod) { p.Spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("8") },
	"disrupted": func(p *corev1.Pod) {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	},
}

func inPhase(phase corev1.PodPhase) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Spec.SchedulingGates, p.Status.Phase = nil, phase }
}

// groupOf reads a group that needs two Pods. They are called a, b and so on, and "-" leaves one out.
func groupOf(described ...string) Job {
	var pods []Object
	for i, traits := range described {
		if traits == "-" {
			continue
		}
		name := string(rune('a' + i))
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: name, UID: types.UID(name), Labels: map[string]string{kueue.PodGroupNameLabel: "group"},
				Annotations: map[string]string{kueue.PodGroupTotalCountAnnotation: "2"},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1")}}}}},
		}
		hold(pod)
		for trait := range strings.FieldsSeq(traits) {
			podTraits[trait](pod)
		}
		pods = append(pods, pod)
	}
	job, _ := Pod.Read(pods...)
	return job
}

func admittedGroup() *kueue.Workload {
	wl := &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: groupOf("gated", "gated").PodSets()}}
	workload.Reserve(wl, &kueue.Admission{}, nil, time.Unix(1, 0))
	return wl
}

func edited(edits []Edit) (names string) {
	for _, edit := range edits {
		names += edit.Before.GetName()
	}
	return names
}

func namesOf(parts []Object) (names string) {
	for _, part := range parts {
		names += part.GetName()
	}
	return names
}

func TestPodGroup(t *testing.T) {
	wl := admittedGroup()
	for _, tc := range []struct {
		pods             []string
		result           Result
		started, settled string
	}{
		{[]string{"gated", "gated", "gated"}, "", "ab", ""},
		{[]string{"running", "gated"}, "", "b", ""},
		{[]string{"running", "succeeded", "gated"}, "", "", ""},
		{[]string{"running", "failed", "gated large", "gated"}, "", "d", ""},
		{[]string{"running", "running deleted", "gated"}, "", "c", "b"},
		{[]string{"running last", "running deleted"}, "", "", "b"},
		{[]string{"running last", "running deleted disrupted"}, "", "", ""},
		{[]string{"gated last", "gated deleted"}, "", "a", "b"},
		{[]string{"succeeded", "failed"}, "", "", ""},
		{[]string{"succeeded", "failed last"}, Failed, "", ""},
		{[]string{"failed last"}, "", "", ""},
		{[]string{"succeeded", "succeeded deleted"}, Succeeded, "", ""},
		{[]string{"succeeded", "succeeded deleted disrupted"}, "", "", "b"},
		{[]string{"succeeded sent last", "succeeded deleted sent"}, "", "", "b"},
		{[]string{"succeeded deleted", "gated deleted"}, "", "", "ab"},
	} {
		job := groupOf(tc.pods...).Under(wl)
		expect(t, fmt.Sprint(tc.pods, ": result, started and settled"),
			[]string{string(job.Outcome().Result), edited(job.Start(job.PodSets())), edited(job.Settle(false))},
			[]string{string(tc.result), tc.started, tc.settled})
	}
}

func TestPodGroupThatCannotQueue(t *testing.T) {
	for want, pods := range map[string][]string{
		"once it has all its 2 Pods": {"gated", "failed"},
		`Pod "b" asks for more`:      {"gated", "gated large"},
	} {
		if fault := groupOf(pods...).Fault(); !fault.Blocks || !strings.Contains(fault.Message, want) {
			t.Errorf("%v: the fault is %+v, want one that blocks and says %q", pods, fault, want)
		}
	}
}

func TestPodGroupThatOutgrowsItsWorkload(t *testing.T) {
	for _, pods := range [][]string{{"running", "running large"}, {"running", "running", "running"}, {"succeeded", "running", "running"}} {
		if Mismatch(groupOf(pods...).Under(admittedGroup()), admittedGroup()) == "" {
			t.Errorf("%v still match it", pods)
		}
	}
}

func TestCopyOfAPartlyDoneGroupIsWhole(t *testing.T) {
	remote, _ := Pod.Read(groupOf("succeeded", "gated").Under(admittedGroup()).Copy(nil)...)
	expect(t, "Pods and fault of the copy", []string{namesOf(remote.Parts()), remote.Fault().Message}, []string{"b", ""})
	replacement := groupOf("succeeded", "failed", "gated").Under(admittedGroup()).Compare(remote).Unsent[0]
	expect(t, "total of a replacement", replacement.GetAnnotations()[kueue.PodGroupTotalCountAnnotation], "1")
}

func TestPodGroupBesideItsCopy(t *testing.T) {
	for _, tc := range []struct {
		hub, worker []string
		want        string
	}{
		{[]string{"gated", "gated"}, []string{"running"}, "unsent b, mirrored a"},
		{[]string{"shown", "shown"}, []string{"running"}, "lost b, mirrored a"},
		{[]string{"gated", "gated"}, []string{"-", "succeeded deleted sent"}, "unsent a, lost b"},
		{[]string{"gated", "gated"}, []string{"succeeded", "failed"}, "saved a, mirrored ab"},
		{[]string{"gated", "-", "gated"}, []string{"gated", "running"}, "unsent c, unwanted b"},
		{[]string{"gated", "gated"}, []string{"gated", "succeeded namesake"}, "unwanted b"},
		{[]string{"succeeded", "gated", "gated"}, []string{"-", "gated"}, ""},
	} {
		job, remote := groupOf(tc.hub...).Under(admittedGroup()), groupOf(tc.worker...)
		d := job.Compare(remote)
		got := slices.DeleteFunc([]string{
			"unsent " + namesOf(d.Unsent), "unwanted " + namesOf(d.Unwanted), "lost " + d.Lost, "saved " + edited(d.Successes), "mirrored " + edited(job.Mirror(remote)),
		}, func(part string) bool { return strings.HasSuffix(part, " ") })
		expect(t, fmt.Sprint(tc.hub, " beside ", tc.worker), strings.Join(got, ", "), tc.want)
	}
}

func TestPodGroupNeverStartsBeyondItsQuota(t *testing.T) {
	wl := admittedGroup()
	rapid.Check(t, func(t *rapid.T) {
		states := []string{"gated", "gated large", "gated deleted", "running", "running deleted", "succeeded", "succeeded deleted", "failed"}
		pods := rapid.SliceOfN(rapid.SampledFrom(states), 1, 6).Draw(t, "pods")
		job := groupOf(pods...).Under(wl)
		charged := len(slices.DeleteFunc(slices.Clone(pods), func(state string) bool { return state != "running" && !strings.HasPrefix(state, "succeeded") }))
		starts := job.Start(wl.Spec.PodSets)
		if len(starts) > max(0, 2-charged) {
			t.Fatalf("%d start beside %d that are charged", len(starts), charged)
		}
		for _, edit := range starts {
			if state := pods[edit.Before.GetName()[0]-'a']; state != "gated" {
				t.Fatalf("a Pod that is %s starts", state)
			}
		}
	})
}
