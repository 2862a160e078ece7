package race

import (
	"fmt"
	"slices"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const (
	// settlingTime is how long a job keeps its quota though no worker can take
	// it, since queues and jobs are often applied together.
	settlingTime = 5 * time.Second

	// verdictLag is how long a worker may take to notice a queue that is as new as the copy.
	verdictLag = time.Second
)

// giveUpIfHopeless gives the job's quota back if no worker that answers will take
// it, so that it does not block the queue behind it. Those that were ruled out get
// another chance when it returns.
func (d *decision) giveUpIfHopeless(placed placement.Placement) bool {
	var (
		refused bool
		due     time.Time
		closed  []string
		mute    []*site
	)
	settled := workload.ReservedAt(d.wl).Add(settlingTime)
	for _, s := range d.sites {
		switch outlook := placed.PassedOver(s.Name).Outlook; {
		case !s.Member:
		case d.record.RuledOut[s.Name] != "":
			refused = true
		case d.eligible(s) && (s.Contact == Unregistered || s.Contact == Gone):
			closed = append(closed, s.Name)
		case outlook == placement.OnChange:
			refused, due, closed = true, latest(due, settled), append(closed, s.Name)
		case outlook == placement.OnResumption, s.Contact != Connecting && s.Contact != Connected:
			mute, closed = append(mute, s), append(closed, s.Name)
		case d.neverFits(s):
			refused, due = true, latest(due, settled, d.askedAt(s).Add(verdictLag))
		case s.Contact == Connecting, !d.cluttered(s) && (!slices.Contains(placed.Nominees, s.Name) || answered(d.entry(s))):
			return false
		default:
			mute = append(mute, s)
		}
	}
	if !refused || !d.passed(due) {
		return false
	}
	pause, waited := d.waitedFor(mute, placed)
	if !waited {
		return false
	}

	message := "No worker can take it. " + d.verdicts(placed)
	d.tell(Unplaceable, "", message)
	d.plan.closed = closed
	if len(mute) > 0 {
		// One of them might, so this is no try: their fault must deactivate nothing.
		d.record.RuledOut = nil
		d.requeue(message, pause)
	} else {
		d.useTry(message, true)
	}
	return true
}

// waitedFor reports whether workers that cannot answer now have had their time, and
// how long to pause before they are tried again.
func (d *decision) waitedFor(mute []*site, placed placement.Placement) (pause time.Duration, waited bool) {
	pause = longestBackOff
	for _, s := range mute {
		since := s.Since
		switch {
		case d.entry(s) != nil, s.Contact == Connected && s.Copy == nil && d.offered(s) && d.nominated(s):
			since = d.askedAt(s)
		case s.Contact == Connected:
			since = latest(since, workload.ReservedAt(d.wl))
		}
		if !d.passed(since.Add(d.brief())) {
			return 0, false
		}
		// The end of a cordon or a stop ends the pause by itself.
		if placed.PassedOver(s.Name).Outlook != placement.OnResumption {
			pause = min(pause, d.Now.Sub(since))
		}
	}
	return pause, true
}

// neverFits reports whether s has declined the job for a reason that no other
// job's end can change.
func (d *decision) neverFits(s *site) bool {
	entry := d.entry(s)
	if !answered(entry) || workload.IsReserved(entry) {
		return false
	}
	reason := workload.Condition(entry, kueue.WorkloadQuotaReserved).Reason
	// Older Kueue's reasons do not say, so there the worker's quota has to.
	vague := reason == kueue.WorkloadPending || reason == kueue.WorkloadInadmissible
	return vague && s.Prospect.Room == placement.Uncovered ||
		slices.Contains([]string{kueue.WorkloadExceedsMaxQuota, kueue.WorkloadNoMatchingFlavor, kueue.WorkloadMisconfigured}, reason)
}

// resumeIfWorthwhile ends the pause of a job that no worker could take, once one can.
func (d *decision) resumeIfWorthwhile() {
	if d.Memory.closed == nil || !workload.IsActive(d.wl) || !workload.AwaitsRequeue(d.wl) || d.passed(workload.RequeueAt(d.wl)) {
		return
	}
	for _, option := range d.rules.Eligible(d.candidates()) {
		if s := d.site(option.Worker); s.Contact == Connected && slices.Contains(d.Memory.closed, s.Name) {
			workload.Requeue(d.wl, kueue.WorkloadBackoffFinished, fmt.Sprintf("Worker %q may be able to take it now.", s.Name), d.Now)
			return
		}
	}
}
