package jobcontroller

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// reasonFlavorNotFound is the Evicted reason of a job whose flavor went before it could start.
const reasonFlavorNotFound = "FlavorNotFound"

// follow decides for a job that is at rest or has the right to run: it brings the
// Workload in line with the job, then starts the job or reports its progress.
func (s situation) follow() step {
	if next, needed := s.align(); needed {
		return next
	}
	next := s.report()
	if s.job.Waiting() && mayStart(s.wl) {
		next = s.start()
	}
	if s.priority != nil && next.notice == (notice{}) {
		next.notice = s.priority.missing
	}
	return next
}

// align deals with a job that is not what its Workload says.
func (s situation) align() (next step, needed bool) {
	mismatch := jobs.Mismatch(s.job, s.wl)
	if jobs.PrebuiltName(s.job.Object()) != "" {
		if mismatch == "" {
			return step{}, false
		}
		return s.fail(kueue.WorkloadFinishedReasonOutOfSync, fmt.Sprintf(
			"The job does not match its prebuilt Workload %q: %s. Make them agree, and look for a webhook that changes only one of them.",
			s.wl.Name, mismatch)), true
	}

	wl := s.refreshed()
	reserved := workload.IsReserved(s.wl)
	switch {
	case !s.managed:
		return step{remove: true}, true
	case !reserved && s.job.Fault().Blocks:
		// It must not get quota that the job cannot use. One that is out of its queue stays, to keep the job out.
		return step{remove: workload.IsActive(wl) && !workload.AwaitsRequeue(wl)}, true
	case reserved && (mismatch != "" || !reservationAllows(s.wl, wl)):
		return step{remove: true, notice: inform(reasonReplaced,
			"The job changed after Workload %q was given quota, so it queues again with a new one.", wl.Name)}, true
	case !reserved && (mismatch != "" || !samePods(s.job.PodSets(), wl.Spec.PodSets)):
		if len(wl.Status.ReclaimablePods) > 0 {
			// They count from the old size, and would leave the new one short of quota.
			wl = s.wl.DeepCopy()
			wl.Status.ReclaimablePods = nil
			return step{status: wl}, true
		}
		wl.Spec.PodSets = s.job.PodSets()
	}
	return step{update: wl}, !equality.Semantic.DeepEqual(s.wl, wl)
}

// reservationAllows reports whether the API lets a Workload with quota change so.
func reservationAllows(before, after *kueue.Workload) bool {
	return before.Spec.QueueName == after.Spec.QueueName &&
		(workload.PriorityClass(before) == "") == (workload.PriorityClass(after) == "")
}

func samePods(a, b []kueue.PodSet) bool {
	for i := range a {
		if a[i].Name != b[i].Name || !equality.Semantic.DeepEqual(&a[i].Template, &b[i].Template) || !jobs.SameTopology(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

// mayStart reports whether wl is admitted, with no eviction on its way.
func mayStart(wl *kueue.Workload) bool {
	return isAdmitted(wl) && workload.IsActive(wl) && !workload.IsFinished(wl) &&
		!meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadDeactivationTarget) &&
		workload.CheckIn(wl, kueue.CheckStateRetry) == nil && workload.CheckIn(wl, kueue.CheckStateRejected) == nil
}

func (s situation) start() step {
	switch delegated := jobs.Delegated(s.job); {
	case delegated && !s.dispatched:
		return s.refuseToStrand()
	case !delegated && s.dispatched:
		// Nothing else keeps it from running here as well.
		return step{}
	}
	podSets, err := jobs.AsAdmitted(s.job, s.wl, s.flavors)
	switch {
	case s.runsOnWorker() && err != nil:
		// No Pod is made from this template, so it is no reason to disown the run.
		podSets = s.job.PodSets()
	case errors.Is(err, jobs.ErrFlavorGone):
		// Its queue may well have another flavor by now.
		wl := s.wl.DeepCopy()
		workload.Evict(wl, reasonFlavorNotFound, fmt.Sprintf("Its %v, so it queues again.", err), s.now)
		return step{status: wl, urgent: true}
	case err != nil:
		return s.failToStart(err)
	}
	return step{edits: s.job.Start(podSets), ifRefused: s.failToStart}
}

func (s situation) failToStart(cause error) step {
	return s.fail(kueue.WorkloadFinishedReasonFailedToStart,
		fmt.Sprintf("The job cannot start as it was admitted: %v. Resolve that, then delete Workload %q to try again.", cause, s.wl.Name))
}

// refuseToStrand takes the quota from a job that no controller would ever run.
func (s situation) refuseToStrand() step {
	message := fmt.Sprintf("The job cannot run: its managedBy is %s, but ClusterQueue %q has no MultiKueue admission check to send it to a worker. "+
		"Submit it again without managedBy, or add such a check and activate Workload %q.",
		kueue.MultiKueueControllerName, s.wl.Status.Admission.ClusterQueue, s.wl.Name)
	wl := s.wl.DeepCopy()
	workload.Deactivate(wl, reasonManagedByMismatch, message, s.now)
	return step{status: wl, urgent: true, notice: warn(reasonManagedByMismatch, "%s", message)}
}

// fail finishes the Workload of a job that cannot run under it.
func (s situation) fail(reason, message string) step {
	next := s.finish(reason, message)
	next.notice = warn(reason, "%s", message)
	return next
}

// report tells the Workload which Pods are done and whether the rest are ready.
func (s situation) report() step {
	if s.runsOnWorker() {
		// The dispatcher knows better: a hub job's counters span all its runs.
		return step{}
	}
	wl := s.wl.DeepCopy()
	if done := s.job.Reclaimable(wl.Spec.PodSets); workload.IsReserved(wl) {
		workload.SetReclaimable(wl, done)
	} else {
		wl.Status.ReclaimablePods = done
	}
	if s.reportPodsReady {
		workload.SetPodsReady(wl, s.job.Ready(), s.now)
	}
	if equality.Semantic.DeepEqual(&s.wl.Status, &wl.Status) {
		return step{}
	}
	return step{status: wl, urgent: true}
}
