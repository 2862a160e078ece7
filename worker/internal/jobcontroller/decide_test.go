package jobcontroller

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// story is a situation in the making, told by applying events to it in order.
type story struct {
	situation
	batch *batchv1.Job
}

type happening = func(*story)

// tell begins with a suspended Job of three Pods whose Workload waits.
func tell(happenings ...happening) *story {
	s := &story{batch: &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "train", UID: "job", Labels: map[string]string{kueue.QueueLabel: "main"}},
		Spec: batchv1.JobSpec{
			Suspend: new(true), Parallelism: new(int32(3)), Completions: new(int32(3)),
			Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}},
		},
	}}
	s.job, _ = jobs.Batch.Read(s.batch)
	s.now, s.managed, s.priority = time.Unix(1, 0), true, &priority{}
	s.wl, s.priority = s.provide().create, nil
	s.wl.UID = "workload"
	for _, happen := range happenings {
		happen(s)
	}
	return s
}

func noWorkload(s *story) { s.wl, s.priority = nil, &priority{} }
func unmanaged(s *story)  { s.managed = false }
func resumed(s *story)    { s.batch.Spec.Suspend = new(false) }
func podsGone(s *story)   { s.batch.Status.Active = 0 }
func oneDone(s *story)    { s.batch.Status.Succeeded = 1 }
func shrunk(s *story)     { s.batch.Spec.Parallelism = new(int32(2)) }
func deleted(s *story)    { s.batch.DeletionTimestamp = &metav1.Time{Time: s.now} }
func withdrawn(s *story)  { s.wl.DeletionTimestamp = &metav1.Time{Time: s.now} }
func evicted(s *story)    { workload.Evict(s.wl, kueue.WorkloadEvictedByPreemption, "", s.now) }
func forWorker(s *story)  { s.batch.Spec.ManagedBy = new(kueue.MultiKueueControllerName) }
func ownerless(s *story)  { s.wl.OwnerReferences, s.wl.Labels, s.wl.Finalizers = nil, nil, nil }

func labelled(key, value string) happening { return func(s *story) { s.batch.Labels[key] = value } }

func prebuilt(s *story) { s.batch.Labels[kueue.PrebuiltWorkloadLabel] = s.wl.Name }

func fromKueue(s *story) {
	prebuilt(s)
	s.batch.Labels[kueue.MultiKueueOriginLabel] = "hub"
	metav1.SetMetaDataLabel(&s.wl.ObjectMeta, kueue.MultiKueueOriginLabel, "hub")
}

func fromRegatta(s *story) {
	ownerless(s)
	fromKueue(s)
	s.wl.Annotations = map[string]string{regatta.HubUIDAnnotation: "original"}
}

func admitted(s *story) {
	workload.Reserve(s.wl, &kueue.Admission{ClusterQueue: "cq", PodSetAssignments: []kueue.PodSetAssignment{{Name: "main"}}}, nil, s.now)
}

func placed(s *story) {
	forWorker(s)
	s.dispatched = true
	workload.SetCondition(s.wl, metav1.Condition{Type: regatta.WorkloadPlaced, Status: metav1.ConditionTrue}, s.now)
}

// edited takes the next step, which must be an edit of the Job.
func edited(s *story) { *s.batch = *decide(s.situation).edits[0].After.(*batchv1.Job) }

func running(s *story) {
	admitted(s)
	edited(s)
	s.batch.Status = batchv1.JobStatus{Active: 3, StartTime: &metav1.Time{Time: s.now}}
}

func showing(condition batchv1.JobConditionType) happening {
	return func(s *story) {
		s.batch.Status.Conditions = append(s.batch.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
}

func inClass(name string) happening {
	return func(s *story) {
		s.priority = &priority{value: 7, class: &kueue.PriorityClassRef{Kind: kueue.WorkloadPriorityClassKind, Name: name}}
	}
}

func classMissing(s *story) { s.priority = &priority{missing: warn(reasonPriorityClassNotFound, "")} }

func conflictingCheck(s *story) {
	s.wl.Status.AdmissionChecks = []kueue.AdmissionCheckState{{State: kueue.CheckStateReady, PodSetUpdates: []kueue.PodSetUpdate{
		{Name: "main", Labels: map[string]string{kueue.PodSetLabel: "other"}},
	}}}
}

func flavorGone(s *story) {
	s.wl.Status.Admission.PodSetAssignments[0].Flavors = map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourceCPU: "retired"}
}

// describe puts a step in a word or two, followed by its event's reason.
func describe(before *kueue.Workload, next step) string {
	var words string
	switch {
	case next.create != nil:
		words = "create"
	case next.remove:
		words = "remove"
	case next.update != nil && len(next.update.Finalizers) < len(before.Finalizers):
		words = "let go"
	case next.update != nil && len(next.update.OwnerReferences) > len(before.OwnerReferences):
		words = "adopt"
	case next.update != nil:
		words = "rewrite"
	case next.status != nil:
		words = describeStatus(before, next.status)
	case len(next.edits) > 0:
		words = describeEdit(next.edits[0])
	}
	if next.notice != (notice{}) {
		words += " !" + next.notice.reason
	}
	return strings.TrimSpace(words)
}

func describeStatus(before, after *kueue.Workload) string {
	switch {
	case workload.IsFinished(after):
		return "finish " + workload.Condition(after, kueue.WorkloadFinished).Reason
	case workload.Condition(after, kueue.WorkloadDeactivationTarget) != nil:
		return "deactivate"
	case workload.IsReserved(before) && !workload.IsReserved(after):
		return fmt.Sprint("release, reclaim ", workload.Reclaimable(after, "main"))
	case workload.IsStopping(after):
		return "evict " + workload.Condition(after, kueue.WorkloadEvicted).Reason
	case workload.PodsAreReady(after):
		return "ready"
	}
	return fmt.Sprint("reclaim ", workload.Reclaimable(after, "main"))
}

func describeEdit(edit jobs.Edit) string {
	switch {
	case edit.Status:
		return "clear start time"
	case !*edit.After.(*batchv1.Job).Spec.Suspend:
		return "start"
	case !*edit.Before.(*batchv1.Job).Spec.Suspend:
		return "suspend"
	}
	return "restore"
}

func TestDecide(t *testing.T) {
	complete, failed, failing := showing(batchv1.JobComplete), showing(batchv1.JobFailed), showing(batchv1.JobFailureTarget)
	reclaimed := func(s *story) { s.wl = decide(s.situation).status }
	pinned := func(s *story) { s.batch.Spec.Template.Spec.NodeSelector = map[string]string{"zone": "a"} }
	// Its Workload is from before the annotation was acted on.
	inOneRack := func(s *story) {
		asked := map[string]string{kueue.PodSetRequiredTopologyAnnotation: "rack"}
		s.batch.Spec.Template.Annotations, s.wl.Spec.PodSets[0].Template.Annotations = asked, asked
	}
	unnumbered := func(s *story) { s.wl.Spec.PodSets[0].TopologyRequest = nil }
	allReady := func(s *story) { s.batch.Status.Ready = new(int32(3)) }
	watched := func(s *story) { s.reportPodsReady = true }

	for _, tc := range []struct {
		name string
		*story
		want string
	}{
		{"new", tell(noWorkload), "create"},
		{"not ours", tell(noWorkload, unmanaged, resumed), ""},
		{"its class is missing", tell(noWorkload, classMissing), "!PriorityClassNotFound"},
		{"its Workload's name is taken", tell(noWorkload, func(s *story) { s.taken = true }), "!WorkloadTaken"},
		{"waiting", tell(), ""},
		{"admitted", tell(admitted), "start"},
		{"admitted, but deactivated", tell(admitted, func(s *story) { s.wl.Spec.Active = new(false) }), ""},
		{"admitted on terms that conflict", tell(admitted, conflictingCheck), "finish FailedToStart !FailedToStart"},
		{"admitted in a flavor that is gone", tell(admitted, flavorGone), "evict FlavorNotFound"},
		{"running in a flavor that is gone", tell(running, flavorGone), ""},
		{"running", tell(running, allReady), ""},
		{"running, with readiness watched", tell(running, allReady, watched), "ready"},
		{"a Pod is done", tell(running, oneDone), "reclaim 1"},
		{"that is recorded", tell(running, oneDone, reclaimed), ""},
		{"complete", tell(running, podsGone, complete), "finish Succeeded"},
		{"complete, its Workload deleted since", tell(running, complete, noWorkload), ""},

		{"slipped past the webhook", tell(noWorkload, resumed), "suspend !Stopped"},
		{"resumed by its user", tell(resumed), "suspend !Stopped"},
		{"suspended by its user", tell(running, podsGone, func(s *story) { s.batch.Spec.Suspend = new(true) }, edited, edited), "start"},
		{"evicted", tell(running, evicted), "suspend !Stopped"},
		{"no Workload, Pods active", tell(noWorkload, func(s *story) { s.batch.Status.Active = 3 }), ""},
		{"or left on a hub's Job by a late write", tell(noWorkload, forWorker, func(s *story) { s.batch.Status.Active = 3 }), "create"},
		{"evicted, Pods active", tell(running, evicted, edited), ""},
		{"evicted, Pods gone", tell(running, evicted, edited, podsGone), "clear start time"},
		{"evicted, start time gone", tell(running, evicted, edited, podsGone, edited), "restore"},
		{"evicted, at rest", tell(running, evicted, edited, oneDone, podsGone, edited, edited), "release, reclaim 1"},
		{"evicted before it started", tell(admitted, evicted), "release, reclaim 0"},
		{"evicted as it completes", tell(running, evicted, complete), "finish Succeeded"},
		{"evicted as it fails", tell(running, evicted, failing), ""},
		{"evicted as it fails, Pods going", tell(running, evicted, failing, podsGone), "finish Failed"},
		{"failing undisturbed", tell(running, failing, podsGone), ""},

		{"its Workload is deleted", tell(running, withdrawn), "suspend !Stopped"},
		{"its Workload is deleted, at rest", tell(running, withdrawn, edited, podsGone, edited, edited), "let go"},
		{"being deleted, Pods active", tell(running, evicted, deleted), ""},
		{"being deleted, Pods gone", tell(running, deleted, podsGone), "finish OwnerNotFound"},
		{"being deleted while admitted", tell(admitted, deleted), "finish OwnerNotFound"},
		{"being deleted with its Workload", tell(running, deleted, withdrawn), "let go"},

		{"resized while waiting", tell(shrunk), "rewrite"},
		{"resized with Pods done", tell(oneDone, reclaimed, shrunk), "reclaim 0"},
		{"pinned to a zone while waiting", tell(pinned), "rewrite"},
		{"waiting without its topology request", tell(inOneRack), "rewrite"},
		{"running without it", tell(inOneRack, unnumbered, running), ""},
		{"sent by Kueue without it", tell(inOneRack, unnumbered, fromKueue, admitted), "start"},
		{"waiting with its Pods unnumbered", tell(unnumbered), ""},
		{"moved while waiting", tell(labelled(kueue.QueueLabel, "other")), "rewrite"},
		{"taken out of its queue", tell(unmanaged), "remove"},
		{"resized while running", tell(running, shrunk), "remove !WorkloadReplaced"},
		{"moved with quota", tell(admitted, labelled(kueue.QueueLabel, "other")), "remove !WorkloadReplaced"},
		{"given a class with quota", tell(admitted, inClass("high")), "remove !WorkloadReplaced"},
		{"another class while running", tell(inClass("low"), func(s *story) { s.wl = s.refreshed() }, running, inClass("high")), "rewrite"},
		{"a missing class does not stop it", tell(admitted, classMissing), "start !PriorityClassNotFound"},

		{"prebuilt, not there", tell(prebuilt, noWorkload), "!WorkloadNotFound"},
		{"prebuilt, there", tell(prebuilt, ownerless, admitted), "adopt"},
		{"prebuilt, in another queue", tell(prebuilt, labelled(kueue.QueueLabel, "other")), ""},
		{"prebuilt, different", tell(prebuilt, shrunk), "finish OutOfSync !OutOfSync"},
		{"a copy's job comes first", tell(fromRegatta, noWorkload), ""},
		{"a copy is not adopted", tell(fromRegatta, admitted), "start"},
		{"a copy fails by being deleted", tell(fromRegatta, running, deleted, podsGone, failed), "finish OwnerNotFound"},
		{"Kueue's copy fails by being deleted", tell(fromKueue, running, deleted, podsGone, failed), "remove"},

		{"hub: no check will send it", tell(forWorker, admitted), "deactivate !ManagedByMismatch"},
		{"hub: placed", tell(placed, admitted, conflictingCheck), "start"},
		{"hub: placed in a flavor that is gone", tell(placed, admitted, flavorGone), "start"},
		{"hub: progress is the dispatcher's", tell(placed, running, oneDone, allReady, watched), ""},
		{"hub: evicted", tell(placed, running, evicted), "suspend !Stopped"},
		{"hub: evicted, the run not gone", tell(placed, running, evicted, edited, podsGone), ""},
		{"hub: evicted, then complete", tell(placed, running, evicted, edited, complete), "finish Succeeded"},
		{"hub: deleted, the run not gone", tell(placed, running, deleted, withdrawn), ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			job, wl := tc.batch.DeepCopy(), tc.wl.DeepCopy()
			if got := describe(tc.wl, decide(tc.situation)); got != tc.want {
				t.Errorf("the step is %q, want %q", got, tc.want)
			}
			if diff := cmp.Diff(job, tc.batch) + cmp.Diff(wl, tc.wl); diff != "" {
				t.Errorf("deciding changed what it was given:\n%s", diff)
			}
		})
	}
}

func TestRefusedEditsStrandNoQuota(t *testing.T) {
	released := func(s *story) { workload.Release(s.wl, s.now) }
	for _, tc := range []struct {
		*story
		want string
	}{
		{tell(admitted), "finish FailedToStart !FailedToStart"},
		{tell(running, evicted, edited, podsGone, edited), "release, reclaim 0"},
		{tell(running, evicted, edited, podsGone, edited, released, admitted), "finish FailedToStart !FailedToStart"},
		{tell(running, withdrawn, edited, podsGone, edited), "let go"},
	} {
		if got := describe(tc.wl, decide(tc.situation).ifRefused(errors.New("invalid"))); got != tc.want {
			t.Errorf("the step is %q, want %q", got, tc.want)
		}
	}
}

func TestChoose(t *testing.T) {
	fenced := func(uid string) happening {
		return func(s *story) { s.batch.Annotations = map[string]string{regatta.WorkloadUIDAnnotation: uid} }
	}
	anothers := func(s *story) { s.wl.OwnerReferences[0].UID = "another" }
	for name, tc := range map[string]struct {
		*story
		chosen, surplus bool
	}{
		"its own, under any name":  {tell(func(s *story) { s.wl.Name = "made-by-kueue" }), true, false},
		"a namesake's":             {tell(anothers), false, false},
		"ownerless, and not named": {tell(ownerless), false, false},
		"prebuilt":                 {tell(prebuilt, ownerless), true, false},
		"prebuilt, and taken":      {tell(prebuilt, anothers), false, false},
		"prebuilt, for the dying":  {tell(prebuilt, ownerless, deleted), false, false},
		"no longer the one named":  {tell(labelled(kueue.PrebuiltWorkloadLabel, "other")), false, true},
		"a copy, by name":          {tell(fromRegatta), true, false},
		"a copy, by UID":           {tell(fromRegatta, fenced("workload")), true, false},
		"a later copy":             {tell(fromRegatta, fenced("earlier")), false, false},
	} {
		if chosen, surplus := choose(tc.job, []*kueue.Workload{tc.wl}); (chosen != nil) != tc.chosen || (surplus != nil) != tc.surplus {
			t.Errorf("%s: chosen is %t and surplus %t", name, chosen != nil, surplus != nil)
		}
	}

	s := tell(admitted, func(s *story) { s.wl.Name = "z" })
	both := []*kueue.Workload{tell().wl, s.wl}
	for range 2 {
		if chosen, surplus := choose(s.job, both); chosen != s.wl || surplus == nil {
			t.Errorf("of two Workloads %q was chosen, want the one with quota", chosen.Name)
		}
		slices.Reverse(both)
	}
}
