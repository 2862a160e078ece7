package race

import (
	"fmt"
	"slices"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// recheck is how often a job that is held up looks for changes that bring it no event.
const recheck = 2 * time.Second

// Racing reports whether wl is due for a worker: it has quota, and its MultiKueue
// check is the only one left to pass.
func Racing(wl *kueue.Workload, check string) bool {
	if wl == nil || workload.Check(wl, check) == nil || !workload.HoldsQuota(wl) || workload.IsEvicted(wl) ||
		workload.RunsRemotely(wl) || deleting(wl) {
		return false
	}
	return !slices.ContainsFunc(wl.Status.AdmissionChecks, func(other kueue.AdmissionCheckState) bool {
		return other.State != kueue.CheckStateReady && (other.Name != check || other.State != kueue.CheckStatePending)
	})
}

// contest finds a worker for a Workload that has no run on record.
func (d *decision) contest() {
	// A deposed hub may have mirrored once more after the run was gone, and its Workload with it.
	if d.record.Attempt > 0 || d.Job != nil && d.Job.Active() && d.seesEveryWorker() {
		d.halt()
	}
	if !Racing(d.wl, d.Check) || !d.dispatchable() || d.heldByOtherHub() {
		if d.Hub.Dispatcher != placement.External {
			d.wl.Status.NominatedClusterNames = nil
		}
		d.resumeIfWorthwhile()
		return
	}
	if d.Hub.Paused {
		for _, s := range d.sites {
			d.keepEntry(s)
		}
		d.answer(kueue.CheckStatePending, fmt.Sprintf(
			"Dispatch is paused. To resume, remove annotation %s from the hub's Namespace.", regatta.PausedAnnotation))
		return
	}

	for _, s := range d.sites {
		d.ruleOutIfUnfit(s)
	}
	if winner := d.winner(); winner != nil && d.allAsked() {
		d.crown(winner)
		return
	}
	if placed := d.rules.Place(d.candidates(), d.Share, d.Now); !d.giveUpIfHopeless(placed) {
		d.nominate(placed)
	}
}

// dispatchable reports whether the Workload has a job that can be sent to a
// worker, and rejects it if it never will.
func (d *decision) dispatchable() bool {
	var why string
	switch owner, owned := jobs.OwnerOf(d.wl); {
	case !owned:
		why = "It belongs to no job, so there is nothing to run on a worker. Submit a job with a queue label instead."
	case !d.Served:
		why = fmt.Sprintf("The hub does not serve the kind %q. See integrations.frameworks in its configuration, or kubectl get jobkinds.", owner.Kind.Kind)
	case d.Job == nil:
		return false
	default:
		if why = d.Job.Undispatchable(); why == "" {
			return true
		}
	}
	d.answer(kueue.CheckStateRejected, why)
	d.tell(Undispatched, "", why)
	return false
}

// heldByOtherHub reports whether a hub of our origin, perhaps this one before it
// was rebuilt, has a run of the same job.
func (d *decision) heldByOtherHub() bool {
	i := slices.IndexFunc(d.sites, func(s *site) bool { return s.jobClaim == OtherHubs })
	if i < 0 {
		return false
	}
	why := fmt.Sprintf("Worker %q has a job of this name from another hub with origin %q, so running it could repeat that run. "+
		"Delete either job, or give each hub its own multiKueue.origin.", d.sites[i].Name, d.Hub.Origin)
	if d.answer(kueue.CheckStatePending, why) {
		d.tell(Held, d.sites[i].Name, why)
	}
	d.wakeAt(d.Now.Add(recheck))
	return true
}

// entry returns the copy with which s takes part in the present race, or nil.
func (d *decision) entry(s *site) *kueue.Workload {
	if s.copyClaim != Ours || s.removing() || jobs.Attempt(s.Copy) != d.record.Attempt+1 || d.spoiled(s.Copy) != nil {
		return nil
	}
	return s.Copy
}

func (d *decision) keepEntry(s *site) {
	if entry := d.entry(s); entry != nil && d.nominated(s) {
		d.keep(entry)
	}
}

func (d *decision) nominated(s *site) bool {
	return slices.Contains(d.wl.Status.NominatedClusterNames, s.Name)
}

// eligible reports whether the job may be placed on s, now or once it is in reach.
func (d *decision) eligible(s *site) bool {
	return s.Member && d.record.RuledOut[s.Name] == "" && d.rules.Forbid(s.Name, s.Profile).Why == ""
}

// offered reports whether this hub has offered s a copy under the present reservation.
func (d *decision) offered(s *site) bool {
	return !s.last.offeredAt.IsZero() && !s.last.offeredAt.Before(workload.ReservedAt(d.wl))
}

// ruleOutIfUnfit passes over a worker that refuses or spoils its copy.
func (d *decision) ruleOutIfUnfit(s *site) {
	if !d.eligible(s) || !d.nominated(s) {
		return
	}
	var why string
	switch {
	case s.denial != "":
		why = "its Workload was refused: " + s.denial
	case s.copyClaim == Foreign || s.copyClaim == OtherHubs:
		why = fmt.Sprintf("another Workload is already called %q", d.wl.Name)
	case s.jobClaim == Foreign:
		why = fmt.Sprintf("another job is already called %q", s.Job.Object().GetName())
	// A copy from an earlier reservation may differ through no fault of the worker's.
	case s.copyClaim == Ours && jobs.Attempt(s.Copy) > d.record.Attempt && d.offered(s) && d.spoiled(s.Copy) != nil:
		why = d.spoiled(s.Copy).what
	default:
		return
	}
	d.record.ruleOut(s.Name, why)
	d.tell(Refused, s.Name, sentence(fmt.Sprintf("On worker %q, %s", s.Name, why)))
}

// winner returns the nominee that admitted its copy first, or nil.
func (d *decision) winner() *site {
	var first *site
	for _, s := range d.sites {
		entry := d.entry(s)
		if entry == nil || !d.nominated(s) || !d.eligible(s) || !workload.IsAdmitted(entry) || workload.IsEvicted(entry) ||
			!workload.IsActive(entry) || s.Job != nil || s.Bar.Why != "" {
			continue
		}
		if first == nil || admittedAt(entry).Before(admittedAt(first.Copy)) {
			first = s
		}
	}
	return first
}

// removing reports whether the copy on s is being deleted, or a request to that
// effect may still land.
func (s *site) removing() bool {
	last := s.last
	return deleting(s.Copy) || last.call.Verb.Deletes() && last.call.Object.GetUID() == s.Copy.UID && (last.inFlight || last.result.Reply != Outdated)
}

func admittedAt(wl *kueue.Workload) time.Time {
	return workload.Condition(wl, kueue.WorkloadAdmitted).LastTransitionTime.Time
}

// allAsked reports whether the hub has had the chance to find a run to take up.
func (d *decision) allAsked() bool {
	return !slices.ContainsFunc(d.sites, func(s *site) bool { return s.Member && s.Contact == Connecting })
}

// seesEveryWorker reports whether no run can hide from the hub, such as one that Kueue evicted.
func (d *decision) seesEveryWorker() bool {
	return !slices.ContainsFunc(d.sites, func(s *site) bool { return s.Contact != Connected && s.Contact != Gone && s.Contact != Unregistered })
}

// crown records the winner. Its job is created only if that write lands.
func (d *decision) crown(s *site) {
	d.place(s.Name, d.record.Attempt+1, s.Copy.UID)
	d.showPlacement()
	d.keepRun()
	d.tell(Placed, s.Name, fmt.Sprintf("Placed on worker %q.", s.Name))
	if mismatch := d.flavorMismatch(s); mismatch != "" {
		d.answer(kueue.CheckStateReady, mismatch)
		d.tell(OtherFlavor, s.Name, mismatch)
	}

	// The cache shows the copy, so only a call in flight still needs its turn.
	s.busy = s.last.inFlight
	d.call(s, callAbout(Launch, d.Hub.jobCopy(d.Job, d.wl, d.record), false))
}

// flavorMismatch says if the worker has given its copy another flavor than the hub charged.
func (d *decision) flavorMismatch(s *site) string {
	given, required := d.Flavors.Departure(s.Copy.Status.Admission)
	if given == "" {
		return ""
	}
	return fmt.Sprintf("Worker %q admitted it in flavor %q, but the hub charged %q. Stock Kueue ignores annotation %s: "+
		"give the job a node selector that only one flavor matches.", s.Name, given, required, regatta.FlavorsAnnotation)
}

// nominate records where placement wants copies, and offers each nominee one.
func (d *decision) nominate(placed placement.Placement) {
	if d.Hub.Dispatcher != placement.External && !sameSet(placed.Nominees, d.wl.Status.NominatedClusterNames) {
		d.wl.Status.NominatedClusterNames = placed.Nominees
	}
	if d.plan.bid = placed.Bid; !placed.Wake.IsZero() {
		d.wakeAt(placed.Wake)
	}

	if slices.ContainsFunc(d.sites, func(s *site) bool { return s.Member && s.Job != nil }) {
		// A namesake's end is news only to the Workload that it names.
		d.wakeAt(d.Now.Add(recheck))
	}

	undecided := !d.allAsked()
	for _, option := range placed.Bid.Options {
		if !slices.Contains(placed.Nominees, option.Worker) {
			continue
		}
		s := d.site(option.Worker)
		switch {
		case d.entry(s) != nil:
			d.keepEntry(s)
			d.restorePriority(s)
			d.claim(s)
		case s.Copy == nil:
			d.call(s, Call{Verb: Offer, Object: d.workloadCopy(), Groundwork: d.groundwork(s)})
		}
		if option.Standing == placement.Asked && s.Copy == nil {
			d.wakeAt(d.Now.Add(s.Prospect.Patience))
		}
		undecided = undecided || option.Standing == placement.Asked || option.Standing == placement.Checking
	}
	if !undecided {
		d.passTheGate(placed.Nominees)
		d.explainWait(placed)
	}
}

func sameSet(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(name string) bool { return !slices.Contains(b, name) })
}
