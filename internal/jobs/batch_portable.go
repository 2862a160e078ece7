package jobs

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

func (j batchJob) Undispatchable() string { return UnlessDelegated(j, "spec.managedBy") }

func (j batchJob) Copy(podSets []kueue.PodSet) []Object {
	podSet := podSets[0].DeepCopy()
	remote := &batchv1.Job{ObjectMeta: PortableMeta(j), Spec: *j.Spec.DeepCopy()}
	remote.Spec.Suspend = new(true)
	remote.Spec.ManagedBy = nil
	remote.Spec.Selector, remote.Spec.ManualSelector = nil, nil
	// A copy that removed itself could take its result with it.
	remote.Spec.TTLSecondsAfterFinished = nil

	remote.Spec.Template = podSet.Template
	if podSet.Count != j.count() {
		remote.Spec.Parallelism = &podSet.Count
		if j.completionsFollow() {
			remote.Spec.Completions = &podSet.Count
		}
	}
	if podSet.MinCount == nil {
		delete(remote.Annotations, kueue.JobMinParallelismAnnotation)
	}
	return []Object{remote}
}

// Mirror keeps to the transitions that Kubernetes accepts, also when remote is a
// later run that counts from zero again.
func (j batchJob) Mirror(remote Job) []Edit {
	source, ok := remote.(batchJob)
	if !ok {
		return nil
	}
	status := source.Status.DeepCopy()
	status.Succeeded = max(status.Succeeded, j.Status.Succeeded)
	status.Failed = max(status.Failed, j.Status.Failed)
	status.StartTime = cmp.Or(j.Status.StartTime, status.StartTime)
	// This is the other Job controller's scratch pad, and would cost a write per Pod.
	status.UncountedTerminatedPods = nil

	if outcome := source.Outcome(); outcome.Final {
		// Before 1.31, Kubernetes ends a Job in ways that later versions refuse.
		finalize(status, outcome, status.Conditions[len(status.Conditions)-1].LastTransitionTime.Time)
	} else {
		// An announcement cannot be withdrawn, and the run may yet be lost.
		status.Conditions = slices.DeleteFunc(status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobSuccessCriteriaMet || c.Type == batchv1.JobFailureTarget
		})
	}
	return j.withStatus(status)
}

func (j batchJob) Halt(now time.Time) []Edit {
	status := j.Status.DeepCopy()
	idle(status)
	if equality.Semantic.DeepEqual(*status, j.Status) {
		return nil
	}
	setJobCondition(status, batchv1.JobSuspended, "JobSuspended", "Its run on a worker is gone.", now)
	return j.withStatus(status)
}

func (j batchJob) Conclude(outcome Outcome, now time.Time) []Edit {
	status := j.Status.DeepCopy()
	finalize(status, outcome, now)
	return j.withStatus(status)
}

// finalize adds to status whatever Kubernetes demands of a Job that has ended so.
func finalize(status *batchv1.JobStatus, outcome Outcome, now time.Time) {
	idle(status)
	status.StartTime = cmp.Or(status.StartTime, new(metav1.NewTime(now)))
	conditions := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if outcome.Result == Succeeded {
		conditions = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
		status.CompletionTime = cmp.Or(status.CompletionTime, new(metav1.NewTime(now)))
	}
	if status.CompletionTime.Before(status.StartTime) {
		// Two clusters, two clocks.
		status.CompletionTime = status.StartTime
	}
	for _, kind := range conditions {
		setJobCondition(status, kind, "ReportedByWorker", outcome.Message, now)
	}
}

// idle takes out of status every Pod that is under way.
func idle(status *batchv1.JobStatus) {
	status.Active = 0
	status.UncountedTerminatedPods = nil
	for _, count := range []*int32{status.Ready, status.Terminating} {
		if count != nil {
			*count = 0
		}
	}
}

func (j batchJob) withStatus(status *batchv1.JobStatus) []Edit {
	if equality.Semantic.DeepEqual(*status, j.Status) {
		return nil
	}
	after := j.DeepCopy()
	after.Status = *status
	return []Edit{{Before: j.Job, After: after, Status: true}}
}

// setJobCondition makes a condition true, unless it is already.
func setJobCondition(status *batchv1.JobStatus, kind batchv1.JobConditionType, reason, message string, now time.Time) {
	if slices.ContainsFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind && c.Status == corev1.ConditionTrue }) {
		return
	}
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind })
	status.Conditions = append(status.Conditions, batchv1.JobCondition{
		Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message,
		LastProbeTime: metav1.NewTime(now), LastTransitionTime: metav1.NewTime(now),
	})
}
