package race

import (
	"fmt"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// hasResult reports whether a remote job's result has come or is coming. One that
// is being deleted has none: its controller may count the dying Pods as failures.
func hasResult(job jobs.Job) bool {
	return job != nil && !deleting(job.Object()) && job.Outcome().Decided()
}

// NeedsProofOfNoJob reports whether a result would be dropped if wl's job were missing.
// A cache's word is then not enough: it may lag the job's creation.
func NeedsProofOfNoJob(wl *kueue.Workload) bool { return deleting(wl) && workload.RunsRemotely(wl) }

// collect brings home the result of the run, or waits for it to be final.
func (d *decision) collect(r run) {
	outcome := r.job.Outcome()
	switch {
	case d.Job == nil:
		if d.disowned() {
			// The result has nowhere to go, and nothing is left to wait for.
			workload.Finish(d.wl, string(outcome.Result), outcome.Message, d.Now)
		}
	case !outcome.Final:
		if !d.unwanted() {
			d.mirror(r.job)
		}
		d.awaitLastPods(r, outcome)
	case d.awaitsStart() && workload.IsAdmitted(d.wl) && !d.unwanted() && !d.passed(d.startDeadline(r.site)):
		// The hub's job is about to be started, which a finished one never is.
	default:
		if d.plan.JobEdits = d.Job.Mirror(r.job); len(d.plan.JobEdits) > 0 {
			return
		}
		// All of its status is here, and does not say that it has ended. Only the Workload can.
		if d.look(r.site); r.fresh {
			workload.Finish(d.wl, string(outcome.Result), outcome.Message, d.Now)
		}
	}
}

// awaitLastPods bounds the wait for a result that is announced, but that a Pod
// which never ends keeps from becoming final.
func (d *decision) awaitLastPods(r run, outcome jobs.Outcome) {
	if !d.passed(outcome.Since.Add(gracePeriod(d.wl))) {
		return
	}
	if d.look(r.site); r.fresh && d.giveUpOn(remains{run: r, what: "job", since: outcome.Since}) {
		d.plan.JobEdits = d.Job.Conclude(outcome, d.Now)
	}
}

// keepForInspection leaves a run that has ended on its worker, for as long as the policy says.
func (d *decision) keepForInspection() {
	r, finishedAt := d.runOn(d.site(d.record.Cluster)), workload.Condition(d.wl, kueue.WorkloadFinished).LastTransitionTime
	if d.Policy.KeepFinishedFor.Duration > 0 && r.job != nil && r.job.Outcome().Final && !d.disowned() &&
		!d.passed(finishedAt.Add(d.Policy.KeepFinishedFor.Duration)) {
		d.keepRun()
	}
}

// collectLateResult takes the result of a run that was written off, as long as no
// other run has been placed. It reports whether there is one.
func (d *decision) collectLateResult() bool {
	if d.Job == nil {
		return false
	}
	for _, s := range d.sites {
		if s.jobClaim == Ours && hasResult(s.Job) {
			// Back on record, the run is looked after like any other.
			d.place(s.Name, d.record.Attempt, jobs.Fence(s.Job.Object()))
			d.wl.Status.NominatedClusterNames = nil
			d.tell(TakenUp, s.Name, fmt.Sprintf("Its run on worker %q reached a result after it was written off.", s.Name))
			d.keepRun()
			return true
		}
	}
	return false
}
