package race

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// preemptionTurn is how long a worker may take to make room before another gets to try.
const preemptionTurn = 5 * time.Minute

// candidates describes the members to placement.
func (d *decision) candidates() []placement.Candidate {
	candidates := make([]placement.Candidate, 0, len(d.sites))
	for _, s := range d.sites {
		if !s.Member {
			continue
		}
		candidate := placement.Candidate{Name: s.Name, Profile: s.Profile, Prospect: s.Prospect, Reach: reachOf(s.Contact), Obstacle: d.obstacle(s)}
		if d.offered(s) {
			candidate.TriedAt, candidate.TriedFull = s.last.firstOfferedAt, s.last.offeredFull
		}
		// To be on an external dispatcher's list is not yet to have been asked.
		onItsWay := s.Copy == nil && s.last.call.Verb == Offer && d.offered(s) && (s.last.inFlight || s.last.result.Reply != Faulted)
		asked := d.Hub.Dispatcher != placement.External || d.entry(s) != nil || onItsWay
		if candidate.Listed = d.nominated(s); candidate.Listed && asked {
			candidate.Standing, candidate.Unable = d.standing(s), d.neverFits(s)
			if candidate.Standing == placement.Declined {
				candidate.Cramped, candidate.Gated = isCramped(s.Copy), isBlocked(s.Copy)
			}
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}

func reachOf(contact Contact) placement.Reach {
	switch contact {
	case Connected:
		return placement.Connected
	case Connecting:
		return placement.Connecting
	case Silent:
		return placement.Silent
	}
	return placement.Away
}

func (d *decision) obstacle(s *site) placement.Refusal {
	switch {
	case d.record.RuledOut[s.Name] != "":
		return placement.Refusal{Why: d.record.RuledOut[s.Name], Outlook: placement.OnChange}
	case s.Contact == Unregistered:
		return placement.Refusal{Why: "no MultiKueueCluster has that name", Outlook: placement.OnChange}
	case s.LacksKind:
		return placement.Refusal{Why: "the API server does not serve its kind of job to the hub", Outlook: placement.OnChange}
	case s.Bar.ForGood:
		return placement.Refusal{Why: s.Bar.Why, Outlook: placement.OnChange}
	case s.Bar.Why != "":
		return placement.Refusal{Why: s.Bar.Why}
	case d.cluttered(s):
		return placement.Refusal{Why: "an earlier copy is still being removed"}
	}
	return placement.Refusal{}
}

// cluttered reports whether s has something left of an earlier attempt, which is
// removed and waited for.
func (d *decision) cluttered(s *site) bool { return s.Job != nil || s.Copy != nil && d.entry(s) == nil }

// standing says how far a nominee has come.
func (d *decision) standing(s *site) placement.Standing {
	entry := d.entry(s)
	switch {
	case s.Contact == Connecting:
		return placement.Asked
	case s.Contact == Silent && s.Prospect.Provisions && s.Prospect.Reserved:
		// A blip must not make a second cluster buy nodes.
		return d.until(s.Since.Add(d.brief()), placement.Preparing, placement.Dawdling)
	case s.Contact != Connected, entry == nil && s.last.call.Verb == Offer && s.last.result.Reply == Faulted:
		return placement.Dawdling
	case !answered(entry):
		return d.until(d.askedAt(s).Add(s.Prospect.Patience), placement.Asked, placement.Dawdling)
	case workload.IsReserved(entry) && !workload.IsEvicted(entry) && s.Prospect.Provisions:
		return d.until(workload.ReservedAt(entry).Add(d.provisioningTurn(s)), placement.Preparing, placement.Stalled)
	case workload.IsReserved(entry):
		// Quota alone wins nothing: the worker's own checks may never pass.
		return d.until(d.askedAt(s).Add(s.Prospect.Patience), placement.Checking, placement.Stalled)
	case d.hasTurn(s):
		return placement.Preparing
	}
	return placement.Declined
}

// provisioningTurn doubles each time that the job comes back to s. Workers that all need
// longer than the policy allows would otherwise pass it round for ever.
func (d *decision) provisioningTurn(s *site) time.Duration {
	const mostDoublings = 6
	return d.rules.ProvisioningTime() << min(max(0, s.last.turns-1), mostDoublings)
}

func (d *decision) until(deadline time.Time, before, after placement.Standing) placement.Standing {
	if d.passed(deadline) {
		return after
	}
	return before
}

func (d *decision) askedAt(s *site) time.Time {
	switch {
	case d.offered(s):
		return s.last.offeredAt
	case s.Copy == nil && s.Job == nil:
		// The offer is about to go out.
		return d.Now
	}
	return latest(s.Since, workload.ReservedAt(d.wl))
}

// answered reports whether a worker has said anything about entry, which may be nil.
func answered(entry *kueue.Workload) bool {
	return entry != nil && workload.Condition(entry, kueue.WorkloadQuotaReserved) != nil
}

// hasTurn reports whether s is preempting for the job, or is about to, and still has time.
func (d *decision) hasTurn(s *site) bool {
	since := d.askedAt(s)
	open := gateIsOpen(s.Copy)
	if open {
		since = workload.Gate(s.Copy, kueue.MultiKueuePreemptionGate).LastTransitionTime.Time
	}
	return (isPreempting(s.Copy) || open && (isBlocked(s.Copy) || workload.IsReserved(s.Copy))) && !d.passed(since.Add(preemptionTurn))
}

func isPreempting(entry *kueue.Workload) bool {
	waiting := workload.Condition(entry, kueue.WorkloadQuotaReserved)
	// Older Kueue has one reason for every wait, and tells them apart in words.
	return waiting != nil && (waiting.Reason == kueue.WorkloadWaitingForPreemptedWorkloads && !isBlocked(entry) ||
		waiting.Reason == kueue.WorkloadPending && strings.Contains(waiting.Message, "Pending the preemption of"))
}

// isCramped reports whether entry waits for room in its worker's topology, and cannot preempt for it.
func isCramped(entry *kueue.Workload) bool {
	waiting := workload.Condition(entry, kueue.WorkloadQuotaReserved)
	return waiting != nil && !isBlocked(entry) && (waiting.Reason == kueue.WorkloadTopologyPlacementFailed ||
		waiting.Reason == kueue.WorkloadPending && strings.Contains(waiting.Message, `topology "`))
}

func isBlocked(entry *kueue.Workload) bool {
	return meta.IsStatusConditionTrue(entry.Status.Conditions, kueue.WorkloadBlockedOnPreemptionGates)
}

func gateIsOpen(entry *kueue.Workload) bool {
	gate := workload.Gate(entry, kueue.MultiKueuePreemptionGate)
	return gate != nil && gate.Position == kueue.PreemptionGatePositionOpen
}

// passTheGate lets the worker that has waited longest preempt for the job, once no
// nominee may simply fit it. At most one gate is open at a time.
func (d *decision) passTheGate(nominees []string) {
	var next, open *site
	for _, s := range d.sites {
		entry := d.entry(s)
		switch {
		case entry == nil || !slices.Contains(nominees, s.Name):
		case s.busy && s.last.call.Verb == SetGate, d.hasTurn(s):
			return
		case gateIsOpen(entry):
			open = s
		case isBlocked(entry) && (next == nil || blockedAt(entry).Before(blockedAt(next.Copy))):
			next = s
		}
	}
	switch {
	case next == nil:
	case open != nil:
		d.setGate(open, kueue.PreemptionGatePositionClosed)
	default:
		d.setGate(next, kueue.PreemptionGatePositionOpen)
	}
}

// blockedAt returns when entry joined the line for the gate. A turn sends it to the back.
func blockedAt(entry *kueue.Workload) time.Time {
	since := workload.Condition(entry, kueue.WorkloadBlockedOnPreemptionGates).LastTransitionTime.Time
	if gate := workload.Gate(entry, kueue.MultiKueuePreemptionGate); gate != nil {
		return latest(since, gate.LastTransitionTime.Time)
	}
	return since
}

func (d *decision) setGate(s *site, position kueue.PreemptionGatePosition) {
	edited := s.Copy.DeepCopy()
	workload.SetGate(edited, kueue.MultiKueuePreemptionGate, position, d.Now)
	d.call(s, Call{Verb: SetGate, Object: s.Copy, Edited: edited})
}
