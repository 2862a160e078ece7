// Package jobcontroller keeps each job and its Workload in step, whatever the
// job's kind.
//
// Start at decide, a pure function from a situation to the next step. The
// reconciler only observes and takes that step, and the step's watch event brings
// it back, so it may be killed between any two writes.
//
// Others can rely on four things:
//   - A managed job runs only while its Workload is admitted.
//   - An evicted job's quota is released once it has no active Pod, and no sooner.
//   - A job whose result is known, or that is being deleted, loses only its finalizers.
//   - Of a Workload that a hub sent, the spec is never changed.
package jobcontroller

import (
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// situation is all that a decision about one job rests on.
type situation struct {
	policy
	now time.Time
	job jobs.Job

	// wl is the Workload that serves the job, or nil.
	wl *kueue.Workload
	// taken says that another Workload has the name that the job's would have.
	taken bool
	// managed says that the job must have a Workload.
	managed bool

	// priority is what the job asks for. It is nil while wl has that already.
	priority *priority
	// flavors and dispatched are known only for a job that is due to start:
	// what wl was assigned, and whether one of its checks sends it to a worker.
	flavors    jobs.Flavors
	dispatched bool
}

// policy is what the configuration has to say.
type policy struct {
	labelsToCopy    []string
	reportPodsReady bool
	// hasTrees says that a job may name its leaves in quota trees.
	hasTrees bool
}

// step is one write, to the job or to its Workload, or none.
type step struct {
	edits  []jobs.Edit
	create *kueue.Workload
	update *kueue.Workload // With a changed spec or metadata.
	status *kueue.Workload // With a changed status.
	remove bool

	// urgent marks a step on the way to freeing quota.
	urgent bool
	// notice is what the job's owner is told.
	notice notice
	// ifRefused gives the step to take if the API server will never accept this one.
	ifRefused func(error) step
}

// writes reports whether the step changes anything.
func (s step) writes() bool {
	return len(s.edits) > 0 || s.create != nil || s.update != nil || s.status != nil || s.remove
}

func decide(s situation) step {
	next := s.heedPreempt(s.advance())
	if next.writes() {
		return next
	}
	over := s.wl == nil && (s.job.Outcome().Final || !s.managed) || s.wl != nil && workload.IsFinished(s.wl)
	next.edits = s.job.Settle(over)
	if next.notice == (notice{}) && s.managed {
		if fault := s.job.Fault(); fault.Message != "" {
			next.notice = warn(reasonWaiting, "%s", fault.Message)
		}
	}
	return next
}

func (s situation) advance() step {
	outcome := s.job.Outcome()
	switch {
	case s.job.Object().GetDeletionTimestamp() != nil:
		return s.letGo()
	case s.wl == nil && (outcome.Decided() || !s.managed):
		return step{}
	case s.wl == nil:
		return s.stop("it has no Workload", s.provide)
	}
	if adopted := s.adopted(); adopted != nil {
		return step{update: adopted}
	}
	switch {
	case outcome.Decided():
		return s.conclude(outcome)
	case s.wl.DeletionTimestamp != nil:
		return s.stop("its Workload is being deleted", func() step { return dropFinalizer(s.wl) })
	case workload.IsFinished(s.wl):
		return s.stop(s.because("has finished", kueue.WorkloadFinished), idle)
	case workload.IsStopping(s.wl):
		return s.stop(s.because("was evicted", kueue.WorkloadEvicted), s.release)
	case s.job.Suspended() && workload.RunsRemotely(s.wl):
		// Its Pods are elsewhere, and there is nothing of an earlier run to wait for.
		return s.follow()
	case workload.RunsRemotely(s.wl) && !jobs.Delegated(s.job):
		return s.stop("it runs on a worker", idle)
	case s.job.Suspended() || !isAdmitted(s.wl):
		return s.stop("its Workload is not admitted", s.follow)
	}
	return s.follow()
}

func idle() step { return step{} }

// stop takes the job to rest, and only then goes on.
func (s situation) stop(why string, then func() step) step {
	var podSets []kueue.PodSet
	if s.wl != nil {
		if s.job.Suspended() && workload.RunsRemotely(s.wl) {
			// The job's status is the dispatcher's until the run is gone.
			return step{}
		}
		podSets = s.wl.Spec.PodSets
	}
	edits := s.job.Stop(podSets)
	// The dispatcher takes Pods off a hub's job, and finds the job only through a Workload.
	unattended := s.wl == nil && (jobs.Delegated(s.job) || s.job.Kind().Traits().StopsByDeletion && s.job.Suspended())
	switch {
	case !s.job.Suspended() && len(edits) > 0:
		return step{edits: edits, urgent: true, notice: inform(reasonStopped, "Suspended, because %s.", why)}
	case s.job.Active() && !unattended:
		return step{edits: edits, urgent: true}
	case len(edits) == 0:
		return then()
	case s.wl == nil || !workload.IsAdmitted(s.wl):
		return step{edits: edits}
	// A job that cannot be restored must not keep its quota for that.
	case s.wl.DeletionTimestamp == nil && mayStart(s.wl):
		return step{edits: edits, ifRefused: s.failToStart}
	}
	return step{edits: edits, urgent: true, ifRefused: func(error) step { return then() }}
}

// because gives a condition of the Workload as the reason for a stop.
func (s situation) because(what, conditionType string) string {
	return fmt.Sprintf("its Workload %q %s (%s)", s.wl.Name, what, workload.Condition(s.wl, conditionType).Reason)
}

// release gives back the quota of a job that is at rest. What the job will need
// next time goes into the same write, since the next admission may follow at once.
func (s situation) release() step {
	wl := s.wl.DeepCopy()
	if !workload.Release(wl, s.now) {
		return step{}
	}
	if !s.runsOnWorker() {
		wl.Status.ReclaimablePods = s.job.Reclaimable(wl.Spec.PodSets)
	}
	return step{status: wl, urgent: true}
}

// conclude finishes the Workload with the job's result. One that is only announced
// is waited for, unless the last Pods are already going and the quota is wanted.
func (s situation) conclude(outcome jobs.Outcome) step {
	wanted := workload.IsStopping(s.wl) || s.wl.DeletionTimestamp != nil || s.job.Suspended()
	if outcome.Final || wanted && !s.job.Active() && !workload.RunsRemotely(s.wl) {
		return s.finish(string(outcome.Result), outcome.Message)
	}
	return step{}
}

// letGo frees the quota of a job that is being deleted. A finalizer may keep it
// for long, and its Pods with it.
func (s situation) letGo() step {
	outcome := s.job.Outcome()
	switch {
	case s.wl == nil:
		return step{}
	// Deleting a Job can make it fail, which a hub must not take for its result.
	case outcome.Final && !jobs.FromHub(s.wl):
		return s.conclude(outcome)
	case s.wl.DeletionTimestamp != nil:
		return dropFinalizer(s.wl)
	case s.job.Active():
		return step{}
	case workload.RunsRemotely(s.wl):
		// A finish would free the quota before the run is gone.
		return discard(s.wl)
	case jobs.FromHub(s.wl) && !workload.IsCopy(s.wl) && !workload.IsFinished(s.wl):
		// Kueue's hub would take any finish for the job's. A Workload that is gone, it retries.
		return step{remove: true, urgent: true}
	}
	return s.finish(kueue.WorkloadFinishedReasonOwnerNotFound, "Its job was deleted.")
}

func (s situation) finish(reason, message string) step {
	wl := s.wl.DeepCopy()
	if !workload.Finish(wl, reason, message, s.now) {
		return step{}
	}
	return step{status: wl, urgent: true}
}

func dropFinalizer(wl *kueue.Workload) step {
	wl = wl.DeepCopy()
	if workload.RunsRemotely(wl) || !controllerutil.RemoveFinalizer(wl, kueue.ResourceInUseFinalizerName) {
		return step{}
	}
	return step{update: wl, urgent: true}
}

// discard gets rid of a Workload that no job runs under.
func discard(wl *kueue.Workload) step {
	if wl.DeletionTimestamp == nil {
		return step{remove: true, urgent: true}
	}
	return dropFinalizer(wl)
}

// runsOnWorker reports whether the job is a hub's, with its Pods on another cluster.
func (s situation) runsOnWorker() bool {
	placed := s.wl != nil && workload.Condition(s.wl, regatta.WorkloadPlaced) != nil
	return jobs.Delegated(s.job) || s.dispatched || placed && s.job.Undispatchable() == ""
}

func isAdmitted(wl *kueue.Workload) bool {
	return workload.IsReserved(wl) && workload.IsAdmitted(wl) && !workload.IsEvicted(wl)
}
