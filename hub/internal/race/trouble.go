package race

import (
	"fmt"
	"slices"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const (
	// maxTries is how often trouble sends a job back to its queue before it is deactivated.
	maxTries = 8

	// Once every worker has been tried, the next round waits between these two.
	firstBackOff, longestBackOff = 5 * time.Second, 5 * time.Minute
)

// trouble is why a copy will not bring its job to an end.
type trouble struct {
	topic Topic

	// what completes the sentence "On worker W, ...".
	what string

	// blameless trouble says nothing of whether the job can run there, so it
	// neither rules the worker out nor uses a try.
	blameless bool

	// falseStart says that the job never ran there.
	falseStart bool

	// outOfTime says that the job has used up its maximum execution time.
	outOfTime bool

	// outcome is set if the job's result is known all the same.
	outcome jobs.Outcome
}

func failed(format string, args ...any) *trouble {
	return &trouble{topic: Troubled, what: fmt.Sprintf(format, args...)}
}

// diagnose returns what is wrong with the run on record, or nil.
func (d *decision) diagnose(r run) *trouble {
	jobGone := r.job == nil || deleting(r.job.Object())
	var lostPart string
	if r.job != nil {
		lostPart = d.Job.Compare(r.job).Lost
	}
	switch {
	case r.denial != "":
		return &trouble{topic: Refused, what: "its job was refused: " + r.denial, falseStart: true}
	case r.copy == nil || deleting(r.copy) && !workload.IsFinished(r.copy):
		return failed("its Workload was deleted")
	case (jobGone || d.stopsByDeletion()) && finishReason(r.copy) == kueue.WorkloadFinishedReasonSucceeded && !d.deletedByEviction(r.copy):
		// Deleting a job can make it look failed. Only an evicted Pod that exits with 0 can look succeeded.
		return &trouble{outcome: jobs.Outcome{Result: jobs.Succeeded, Final: true,
			Message: fmt.Sprintf("It succeeded on worker %q, where its job was deleted before the hub had read it.", r.Name)}}
	}
	if spoiled := d.spoiled(r.copy); spoiled != nil {
		return spoiled
	}
	switch {
	case !r.DrainAt.IsZero() && d.passed(r.DrainAt):
		return &trouble{topic: Drained, what: "it was stopped because the worker is being drained", blameless: true}
	case workload.IsEvicted(r.copy) || !workload.IsAdmitted(r.copy):
		return eviction(r.copy)
	case r.jobClaim == Foreign || r.jobClaim == OtherHubs:
		return &trouble{topic: Refused, what: fmt.Sprintf("another job is already called %q", r.Job.Object().GetName()), falseStart: !d.Job.Active()}
	case r.job != nil && jobGone, r.Job == nil && (d.Job.Active() || len(r.pods) > 0):
		return failed("its job was deleted")
	case lostPart != "":
		return failed("its Pod %q was deleted", lostPart)
	case r.job == nil && !r.last.launchFailsSince.IsZero() && d.passed(r.last.launchFailsSince.Add(d.brief())):
		return &trouble{topic: Troubled, what: "its job could not be created in time", blameless: true, falseStart: true}
	case r.job != nil && !wasStarted(r.job) && d.passed(d.startDeadline(r.site)):
		return &trouble{topic: Troubled, what: "its job did not start in time", blameless: r.Prospect.Sick, falseStart: true}
	}
	return nil
}

// spoiled returns why a copy can never be admitted as the hub meant it, or nil.
func (d *decision) spoiled(remote *kueue.Workload) *trouble {
	_, cause := workload.EvictionReason(remote)
	switch changed := alteration(remote, d.wl, d.record.Live); {
	case workload.IsFinished(remote) && !d.deletedByEviction(remote):
		finished := workload.Condition(remote, kueue.WorkloadFinished)
		return failed("its Workload ended as %s: %s", finished.Reason, clip(finished.Message))
	case cause == kueue.WorkloadMaximumExecutionTimeExceeded:
		return &trouble{topic: Evicted, what: "it used up its maximum execution time", outOfTime: true}
	case !workload.IsActive(remote) && workload.IsEvicted(remote):
		return failed("its Workload was deactivated: %s", clip(workload.Condition(remote, kueue.WorkloadEvicted).Message))
	case changed != "":
		return failed("the %s of its Workload changed", changed)
	}
	return nil
}

// deletedByEviction reports whether it was an eviction that took a copy's job, and so may have finished it.
func (d *decision) deletedByEviction(remote *kueue.Workload) bool {
	return d.stopsByDeletion() && workload.IsEvicted(remote)
}

func eviction(remote *kueue.Workload) *trouble {
	evicted := workload.Condition(remote, kueue.WorkloadEvicted)
	if evicted == nil {
		return failed("its Workload is no longer admitted")
	}
	return &trouble{
		topic: Evicted,
		what:  fmt.Sprintf("it was evicted (%s): %s", evicted.Reason, clip(evicted.Message)),
		blameless: slices.Contains([]string{
			kueue.WorkloadEvictedByPreemption, kueue.WorkloadEvictedByNodeFailures,
			kueue.WorkloadEvictedByClusterQueueStopped, kueue.WorkloadEvictedByLocalQueueStopped,
			// It has quota again since, and the reason is lost.
			kueue.WorkloadQuotaReserved,
		}, evicted.Reason),
	}
}

func finishReason(remote *kueue.Workload) string {
	if !workload.IsFinished(remote) {
		return ""
	}
	return workload.Condition(remote, kueue.WorkloadFinished).Reason
}

// wasStarted reports whether a job that was created suspended has ever run.
func wasStarted(job jobs.Job) bool {
	return !job.Suspended() || job.Object().GetGeneration() > 1
}

// startDeadline returns when the job on s should have started, counting only time
// in which the hub was connected to the worker.
func (d *decision) startDeadline(s *site) time.Time {
	return latest(d.placedAt(), s.Since, s.Job.Object().GetCreationTimestamp().Time).Add(d.brief())
}

// brief is how long a job that is not running yet bears with a worker that fails it.
func (d *decision) brief() time.Duration { return min(time.Minute, max(d.Hub.LostTimeout, cacheLag)) }

// retry sends the job back to its queue because of trouble on worker.
func (d *decision) retry(worker string, t *trouble) {
	message := sentence(fmt.Sprintf("On worker %q, %s", worker, t.what))
	if t.falseStart {
		d.record.FalseStarts++
		d.rules = d.readRules()
	}
	switch {
	case t.outOfTime:
		// The worker's clock started first. The hub's would say the same in a moment.
		if !workload.Deactivate(d.wl, kueue.WorkloadMaximumExecutionTimeExceeded, message, d.Now) {
			return
		}
	case t.blameless:
		d.requeue(message, 0)
	default:
		d.record.ruleOut(worker, t.what)
		d.useTry(message, !slices.ContainsFunc(d.sites, d.eligible))
	}
	d.tell(t.topic, worker, message)
}

// useTry requeues the job, after a pause if no worker is left to try, or has it
// deactivated if that was its last try.
func (d *decision) useTry(message string, exhausted bool) {
	if d.record.reason == "" {
		d.record.say(reasonNotPlaced, "No worker has admitted it yet.")
	}
	d.record.Tries++
	switch {
	case d.record.Tries >= maxTries:
		// Whoever activates it again means to give it all its tries.
		d.record.Tries, d.record.RuledOut = 0, nil
		message = fmt.Sprintf("%s That was the last of %d tries.", message, maxTries)
		if !d.answer(kueue.CheckStateRejected, message) {
			workload.Deactivate(d.wl, kueue.WorkloadEvictedByAdmissionCheck, message, d.Now)
		}
	case exhausted:
		d.record.RuledOut = nil
		d.requeue(message, doubled(firstBackOff, d.record.Tries-1, longestBackOff))
	default:
		d.requeue(message, 0)
	}
}

// requeue evicts the Workload as its check asking for a retry would, but in the
// same write. Its quota returns once no run is on record.
func (d *decision) requeue(message string, after time.Duration) {
	if workload.Check(d.wl, d.Check) == nil {
		// The check was taken off the queue while the job ran.
		workload.Evict(d.wl, kueue.WorkloadEvictedByAdmissionCheck, message, d.Now)
		return
	}
	answer := kueue.AdmissionCheckState{Name: d.Check, State: kueue.CheckStateRetry, Message: message}
	if after > 0 {
		answer.RequeueAfterSeconds = new(int32(after.Seconds()))
	}
	workload.SetCheck(d.wl, answer, d.Now)
	workload.Retry(d.wl, d.Now)
}
