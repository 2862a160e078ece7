package race

import (
	"slices"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// tidy removes from each worker the next of our objects that no stage has kept.
func (d *decision) tidy() {
	for _, s := range d.sites {
		job, remote := d.spareJob(s), d.spareCopy(s)
		if d.Hub.Paused && d.mayBeUnknownRun(s) {
			continue
		}
		switch {
		case job != nil && !job.Outcome().Final:
			// The job goes before its copy, so that a last-moment result is not cut short.
			d.call(s, callAbout(Stop, d.removable(job.Parts()), d.couldBeWrong(s.jobClaim)))
		case remote != nil:
			// A copy goes before its finished job, so that it can start no latecomer.
			d.removeCopy(s, remote)
		case job != nil:
			d.call(s, callAbout(Discard, d.removable(job.Parts()), d.couldBeWrong(s.jobClaim)))
		}
	}
}

func (d *decision) removeCopy(s *site, remote *kueue.Workload) {
	switch {
	case deleting(remote):
		// A stock worker waits for the hub to do this.
		freed := remote.DeepCopy()
		freed.Finalizers = slices.DeleteFunc(freed.Finalizers, func(name string) bool { return name == kueue.ResourceInUseFinalizerName })
		d.call(s, Call{Verb: Amend, Object: remote, Edited: freed})
	case workload.IsAdmitted(remote) || s.Job != nil:
		d.call(s, Call{Verb: Discard, Object: remote, Verify: d.couldBeWrong(s.copyClaim)})
	default:
		// As long as it stays unadmitted it cannot have won, whatever the hub says by now.
		d.call(s, Call{Verb: Withdraw, Object: remote})
	}
}

// spareJob returns the job on s if it is this name's to remove.
func (d *decision) spareJob(s *site) jobs.Job {
	if !s.jobClaim.madeByThisHub() {
		return nil
	}
	object := s.Job.Object()
	// The orphan of another Workload name is removed by the decision for that name.
	if deleting(object) || slices.Contains(d.kept, object.GetUID()) || d.wl != nil && WorkloadNameOf(object) != d.wl.Name {
		return nil
	}
	return s.Job
}

// spareCopy returns the copy on s if it is this name's to remove.
func (d *decision) spareCopy(s *site) *kueue.Workload {
	if !s.copyClaim.madeByThisHub() || slices.Contains(d.kept, s.Copy.UID) {
		return nil
	}
	if deleting(s.Copy) && !slices.Contains(s.Copy.Finalizers, kueue.ResourceInUseFinalizerName) {
		return nil
	}
	return s.Copy
}

// mayBeUnknownRun reports whether s holds something that a hub restored from an
// older snapshot could have forgotten.
func (d *decision) mayBeUnknownRun(s *site) bool {
	if s.copyClaim == Orphaned || s.jobClaim == Orphaned {
		return true
	}
	return s.jobClaim == Ours && jobs.Attempt(s.Job.Object()) > d.record.Attempt && !workload.IsFinished(d.wl)
}

// couldBeWrong reports whether a stale view of the hub could make a needed object
// look spare. It cannot once the object's own Workload has finished.
func (d *decision) couldBeWrong(claim Claim) bool {
	return claim != Ours || !workload.IsFinished(d.wl)
}
