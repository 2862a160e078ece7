package jobcontroller

import (
	"maps"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// heedPreempt returns the step that the job's preempt annotation calls for, or else next.
func (s situation) heedPreempt(next step) step {
	if !s.managed || s.job.Object().GetDeletionTimestamp() != nil || s.job.Outcome().Decided() {
		return next
	}
	removals := withoutPreempt(s.job)
	asked := len(removals) > 0
	if s.wl != nil && (asked || workload.Condition(s.wl, regatta.WorkloadJobPreemptHeeded) != nil) {
		if wl := s.wl.DeepCopy(); workload.HeedPreempt(wl, asked, regatta.WorkloadJobPreemptHeeded, s.now) {
			return step{status: wl, urgent: true}
		}
	}
	// A job that is created with the annotation has no run that it could mean.
	if asked && (!next.writes() || next.create != nil) {
		return step{edits: removals}
	}
	return next
}

// withoutPreempt returns the edits that take the annotation off each part that has it.
func withoutPreempt(job jobs.Job) (edits []jobs.Edit) {
	for _, part := range job.Parts() {
		if workload.AsksToPreempt(part) {
			after, _ := part.DeepCopyObject().(jobs.Object)
			annotations := maps.Clone(part.GetAnnotations())
			delete(annotations, regatta.PreemptAnnotation)
			after.SetAnnotations(annotations)
			edits = append(edits, jobs.Edit{Before: part, After: after})
		}
	}
	return edits
}
