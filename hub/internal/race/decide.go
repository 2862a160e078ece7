package race

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Decide returns the next steps for the Workload name that world describes.
//
// Each stage says which objects on workers it still needs. Whatever else is ours
// is then removed, so losers, stopped runs and orphans all go the same way.
func Decide(world World) Plan {
	d := newDecision(world)
	switch {
	case d.wl == nil:
	case d.Unreadable, !d.Served && jobs.HasOwner(d.wl) && d.wasDispatched():
		d.standAside()
		return d.plan
	case workload.IsFinished(d.wl):
		d.keepForInspection()
	case d.Job != nil && d.Job.Outcome().Final:
		d.awaitFinish()
		return d.finish()
	default:
		d.takeUp()
		if d.record.Live {
			d.follow()
		} else if !d.collectLateResult() {
			d.contest()
		}
	}
	d.tidy()
	return d.finish()
}

// decision is a [Plan] in the making.
type decision struct {
	World
	plan Plan

	// wl and record start as the Workload was observed, and end as it is to be stored.
	wl     *kueue.Workload
	record Record

	rules placement.Rules
	sites []*site

	// kept holds the UIDs of the objects on workers that are still needed.
	kept []types.UID
}

// site is a [Site], with the best view there is and what the hub is doing there.
type site struct {
	*Site
	View
	last *dealing

	// fresh says that View, and pods, were just read from the API server.
	fresh bool
	pods  []Pod

	// denial is what the worker said if it just refused to create an object.
	denial string

	copyClaim, jobClaim Claim

	// busy means that the worker can take no call in this plan.
	busy bool
}

// cached returns what the worker's caches show, even if there is a better view.
func (s *site) cached() View { return s.Site.View }

func newDecision(world World) *decision {
	d := &decision{World: world, wl: world.Workload.DeepCopy()}
	if d.wl != nil {
		d.record = RecordOf(d.wl)
		if d.Job != nil {
			d.Job = d.Job.Under(world.Workload)
		}
		d.rules = d.readRules()
	}
	sites := make([]site, len(world.Sites))
	d.sites = make([]*site, len(sites))
	for i := range sites {
		sites[i] = d.newSite(&world.Sites[i])
		d.sites[i] = &sites[i]
	}
	return d
}

func (d *decision) newSite(observed *Site) site {
	s := site{Site: observed, View: observed.View, last: d.Memory.of(observed.Name)}
	if s.Contact != Connected {
		s.View, s.busy = View{}, true
		return s
	}

	// A sighting from before the present record proves nothing about its run.
	if seen := s.last.result.Sighting; s.last.unread && seen != nil && s.last.call.run == d.record.Copy {
		s.View, s.pods, s.fresh = seen.View, seen.Pods, true
	}
	if s.last.unread && (s.last.call.Verb == Offer || s.last.call.Verb == Launch) {
		s.denial = s.last.result.Denial
	}
	if s.Copy != nil {
		s.copyClaim = d.Hub.ClaimOn(s.Copy, d.wl)
	}
	if s.Job != nil {
		s.jobClaim = d.Hub.ClaimOn(s.Job.Object(), d.wl)
		if s.Copy != nil && cmp.Or(jobs.Fence(s.Job.Object()), s.Copy.UID) == s.Copy.UID {
			s.Job = s.Job.Under(s.Copy)
		}
	}

	switch {
	case s.last.inFlight:
		s.busy = true
	case s.last.resting(observed.View, d.Now):
		d.wakeAt(s.last.restUntil)
		// What a look found can be acted on at once. Only the next look has to wait.
		s.busy = !s.fresh
	case s.fresh:
		// The caches have moved since the look began, perhaps past what it found.
		d.wakeAt(d.Now)
	}
	return s
}

// site returns the worker of that name, which may be registered no longer.
func (d *decision) site(name string) *site {
	if i := slices.IndexFunc(d.sites, func(s *site) bool { return s.Name == name }); i >= 0 {
		return d.sites[i]
	}
	return &site{Site: &Site{Name: name}, last: &noDealing, busy: true}
}

func (d *decision) wasDispatched() bool {
	return d.wl.Status.ClusterName != nil || len(d.wl.Status.NominatedClusterNames) > 0
}

// standAside is for a job that the hub could neither start nor follow. It asks for no room, and takes
// back the copies that it left waiting. One that is admitted may have a run that is out of sight.
func (d *decision) standAside() {
	if d.record.Live {
		d.plan.bid.Winner = d.record.Cluster
	}
	for _, s := range d.sites {
		if s.copyClaim == Ours && isMarked(s.Copy) && s.Copy.UID != d.record.Copy && s.Job == nil && !workload.IsAdmitted(s.Copy) && !deleting(s.Copy) {
			d.call(s, Call{Verb: Withdraw, Object: s.Copy})
		}
	}
}

// awaitFinish covers the moment between the result's arrival on the hub's job and
// the job controller finishing the Workload, which it does not for a deleted one, nor
// for a kind that is not its own.
func (d *decision) awaitFinish() {
	if outcome := d.Job.Outcome(); d.record.Live && (deleting(d.wl) || d.Job.Kind().Traits().External) {
		workload.Finish(d.wl, string(outcome.Result), outcome.Message, d.Now)
	}
}

func (d *decision) finish() Plan {
	if d.wl == nil {
		return d.plan
	}
	if d.record.store(d.wl, d.Now); d.record.Live {
		d.plan.bid.Winner = d.record.Cluster
	}
	if !sameStatus(&d.wl.Status, &d.Workload.Status) {
		d.plan.Workload = d.wl
	}
	return d.plan
}

// sameStatus compares the fields in which each of a decision's changes shows.
// Reflection would take as long as the decision itself.
func sameStatus(a, b *kueue.WorkloadStatus) bool {
	sameCheck := func(a, b kueue.AdmissionCheckState) bool { return a.State == b.State && a.Message == b.Message }
	sameDelay := func(a, b kueue.PodSetAssignment) bool {
		return ptr.Equal(a.DelayedTopologyRequest, b.DelayedTopologyRequest)
	}
	return slices.Equal(a.Conditions, b.Conditions) && slices.EqualFunc(a.AdmissionChecks, b.AdmissionChecks, sameCheck) &&
		slices.Equal(a.NominatedClusterNames, b.NominatedClusterNames) && ptr.Equal(a.ClusterName, b.ClusterName) &&
		slices.Equal(a.ReclaimablePods, b.ReclaimablePods) &&
		(a.Admission == nil || b.Admission == nil || slices.EqualFunc(a.Admission.PodSetAssignments, b.Admission.PodSetAssignments, sameDelay))
}

// call adds c to the plan, unless the worker is busy. The end of whatever keeps it
// busy brings another decision.
func (d *decision) call(s *site, c Call) {
	if s.busy {
		return
	}
	c.Worker, c.cached, c.run, c.full = s.Name, s.cached(), d.record.Copy, s.Prospect.Room == placement.Full
	d.plan.Calls = append(d.plan.Calls, c)
	s.busy = true
}

// look asks for a fresh view of s, unless this decision has one.
func (d *decision) look(s *site) {
	if !s.fresh {
		d.call(s, Call{Verb: Look})
	}
}

func (d *decision) keep(objects ...jobs.Object) {
	for _, object := range objects {
		if object != nil {
			d.kept = append(d.kept, object.GetUID())
		}
	}
}

// wakeAt asks for another decision at that time, or at once if it has passed.
func (d *decision) wakeAt(at time.Time) {
	if d.plan.Wake.IsZero() || at.Before(d.plan.Wake) {
		d.plan.Wake = at
	}
}

// passed reports whether deadline has passed, and if not asks to be woken for it.
func (d *decision) passed(deadline time.Time) bool {
	if d.Now.Before(deadline) {
		d.wakeAt(deadline)
		return false
	}
	return true
}

func (d *decision) tell(topic Topic, worker, message string) {
	d.plan.News = append(d.plan.News, News{Topic: topic, Worker: worker, Message: message})
}

// answer sets the Workload's MultiKueue check, and reports whether that changed it.
func (d *decision) answer(state kueue.CheckState, message string) bool {
	return workload.Check(d.wl, d.Check) != nil &&
		workload.SetCheck(d.wl, kueue.AdmissionCheckState{Name: d.Check, State: state, Message: message}, d.Now)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
