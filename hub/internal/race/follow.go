package race

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// run is what a worker shows of the run on record.
type run struct {
	*site

	// copy and job are nil where the worker shows none, or somebody else's.
	copy *kueue.Workload
	job  jobs.Job

	// pods are known only if the view is fresh.
	pods []Pod
}

// follow looks after the run on record, until it has a result or is gone.
func (d *decision) follow() {
	r := d.runOn(d.site(d.record.Cluster))
	switch {
	case r.Contact != Connected:
		d.keepRun()
		d.outOfReach(r.site)
		return
	case hasResult(r.job):
		// This comes before all else: a result beats an eviction.
		d.keepRun()
		d.collect(r)
		return
	}
	d.record.UnregisteredAt = metav1.Time{}

	if !d.unwanted() && d.tend(r) {
		d.keepRun()
		return
	}
	d.confirmGone(r)
}

func (d *decision) runOn(s *site) run {
	r := run{site: s}
	if s.copyClaim == Ours && s.Copy.UID == d.record.Copy {
		r.copy = s.Copy
	}
	if s.jobClaim == Ours {
		fence := jobs.Fence(s.Job.Object())
		if fence == "" && s.Name == d.record.Cluster || fence != "" && fence == d.record.Copy {
			r.job = s.Job
		}
	}
	// Pods are found by the job's name, which a stranger's job or a run that was
	// written off for a stuck Pod may share.
	longAgo := d.placedAt().Add(-d.Hub.LostTimeout / 2)
	r.pods = slices.DeleteFunc(slices.Clone(s.pods), func(pod Pod) bool {
		return r.job == nil && s.Job != nil && pod.Owner == s.Job.Object().GetUID() || !pod.Due.IsZero() && pod.Due.Before(longAgo)
	})
	return r
}

// keepRun keeps the run wherever it shows, since one worker may be registered twice.
func (d *decision) keepRun() {
	for _, s := range d.sites {
		r := d.runOn(s)
		view := View{Copy: r.copy, Job: r.job}
		d.keep(view.copyObject(), view.jobObject())
	}
}

// unwanted reports whether the hub has called the run off. None of the causes can
// pass before the record says that the run is gone.
func (d *decision) unwanted() bool {
	if d.disowned() {
		return true
	}
	if !workload.IsReserved(d.wl) {
		// A run that was taken up goes on while its Workload waits for quota.
		return !workload.IsActive(d.wl)
	}
	return workload.IsEvicted(d.wl) || slices.ContainsFunc(d.wl.Status.AdmissionChecks, func(check kueue.AdmissionCheckState) bool {
		return check.State == kueue.CheckStateRetry || check.State == kueue.CheckStateRejected
	})
}

// disowned reports whether the Workload, or its job, was deleted.
func (d *decision) disowned() bool { return deleting(d.wl) || !jobs.HasOwner(d.wl) }

// tend keeps a wanted run going, and reports whether it is still wanted afterwards.
func (d *decision) tend(r run) bool {
	if d.Job == nil {
		// Either the hub's cache lags, or the Workload is about to be deleted.
		return true
	}
	trouble := d.diagnose(r)
	switch {
	case r.Job == nil && r.cached().Job != nil && d.Hub.ClaimOn(r.cached().Job.Object(), d.wl) == Ours:
		// Its job was deleted, and the cache has yet to tell how far it had come. It may have a result.
		d.wakeAt(d.Now.Add(recheck))
	case trouble == nil:
		d.sayPlaced()
		d.showPlacement()
		d.sustain(r)
	case !r.fresh && r.denial == "":
		// The worker's caches lag each on its own, and so can show what never was.
		d.look(r.site)
	case trouble.outcome.Decided():
		d.plan.JobEdits = d.Job.Conclude(trouble.outcome, d.Now)
	case d.Hub.Paused:
		// Moving it would be a failover.
	case !workload.IsReserved(d.wl):
		// A run that was taken up has no reservation to give back.
		return false
	default:
		d.retry(r.Name, trouble)
		return !d.unwanted()
	}
	return true
}

// showPlacement makes the fields that Kueue defines agree with the record.
func (d *decision) showPlacement() {
	status := &d.wl.Status
	if !workload.IsReserved(d.wl) {
		return
	}
	status.NominatedClusterNames = nil
	if status.ClusterName != nil && *status.ClusterName != d.record.Cluster {
		// The schema lets the name be cleared and then set, but not changed.
		status.ClusterName = nil
		return
	}
	status.ClusterName = new(d.record.Cluster)
	workload.LeaveTopologyToWorker(d.wl, d.Now)
	if check := workload.Check(d.wl, d.Check); check != nil && check.State != kueue.CheckStateReady {
		d.answer(kueue.CheckStateReady, fmt.Sprintf("Worker %q admitted it.", d.record.Cluster))
	}
}

// sustain creates the run's job if need be, and carries changes both ways.
func (d *decision) sustain(r run) {
	switch {
	case r.job != nil:
		d.mirror(r.job)
		d.restorePriority(r.site)
		d.claim(r.site)
		d.alignParts(r)
	case r.Job != nil:
		// An earlier job of ours has the name, and is on its way out.
		d.wakeAt(d.Now.Add(recheck))
	case !r.fresh:
		d.look(r.site)
	case !d.Hub.Paused:
		d.call(r.site, callAbout(Launch, d.Hub.jobCopy(d.Job, d.wl, d.record), true))
	}
}

// awaitsStart reports whether the hub's own job has yet to be started.
func (d *decision) awaitsStart() bool { return jobs.Delegated(d.Job) && d.Job.Suspended() }

// mirror shows the progress of remote on the hub.
func (d *decision) mirror(remote jobs.Job) {
	// A start time on a suspended job would freeze the template that its start edits.
	if d.awaitsStart() || remote.Suspended() {
		return
	}
	d.plan.JobEdits = d.Job.Mirror(remote)

	// The hub job's counters include earlier runs, so only the copy can tell these.
	workload.SetReclaimable(d.wl, remote.Reclaimable(d.wl.Spec.PodSets))
	if d.Hub.TracksReadiness {
		workload.SetPodsReady(d.wl, remote.Ready(), d.Now)
	}
}

// restorePriority gives the copy on s the hub's priority, whichever of them changed.
func (d *decision) restorePriority(s *site) {
	if workload.Priority(s.Copy) != workload.Priority(d.wl) {
		edited := s.Copy.DeepCopy()
		edited.Spec.Priority = new(workload.Priority(d.wl))
		d.call(s, Call{Verb: Amend, Object: s.Copy, Edited: edited})
	}
}
