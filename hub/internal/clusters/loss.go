package clusters

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/memo"
)

// Reasons of the Lost condition.
const (
	reasonCounting = "Counting"
	reasonBraked   = "ManyWorkersLost"
	reasonTimedOut = "TimedOut"
)

const (
	// checkpoints is how many times the count is stored on its way to the timeout.
	// A hub that dies forgets no more than the time since the last one.
	checkpoints = 10

	// together is how close in time losses must be to look like one.
	together = time.Minute
)

// silence is the timer of a worker that is out of reach. It is stored in the Lost
// condition, so later releases must go on reading these keys.
type silence struct {
	// Counted is how long the hub had been up and failing to reach it, as of Until.
	Counted metav1.Duration  `json:"counted"`
	Until   metav1.MicroTime `json:"until"`

	// WasActive tells a worker that was lost from one that never answered.
	WasActive bool `json:"wasActive,omitempty"`
}

// silenceOf returns the stored timer of cluster's present outage, or a nil condition.
func silenceOf(cluster *kueue.MultiKueueCluster, state fleet.State) (*metav1.Condition, silence) {
	lost := meta.FindStatusCondition(cluster.Status.Conditions, regatta.ClusterLost)
	if lost == nil {
		return nil, silence{}
	}
	_, stored, _ := memo.Read[silence](lost.Message)
	if state.WasConnected && state.Since.After(stored.Until.Time) {
		// The worker has answered since, too briefly for that to be stored.
		return nil, silence{}
	}
	return lost, stored
}

// ContactOf says how a registered worker stands. A stored loss counts only once
// this process has failed to reach the worker too.
func ContactOf(cluster *kueue.MultiKueueCluster, state fleet.State) race.Contact {
	switch {
	case state.Connection != nil:
		return race.Connected
	case state.Problem == nil && !state.WasConnected:
		return race.Connecting
	case state.Problem == nil:
		return race.Silent
	case DeclaredGone(cluster):
		return race.Gone
	}
	if lost, _ := silenceOf(cluster, state); lost != nil && lost.Status == metav1.ConditionTrue {
		return race.Lost
	}
	return race.Silent
}

// DeclaredGone reports whether an operator has said that nothing runs on a worker.
func DeclaredGone(cluster metav1.Object) bool {
	return cluster.GetAnnotations()[regatta.GoneAnnotation] == "true"
}

// countSilence returns the Lost condition of a worker that is out of reach, and when
// to count again, which is zero for never. peers are the other workers.
func countSilence(cluster *kueue.MultiKueueCluster, state fleet.State, peers []kueue.MultiKueueCluster,
	timeout time.Duration, now time.Time,
) (metav1.Condition, time.Time) {
	stored, timer := silenceOf(cluster, state)
	if stored != nil && stored.Status == metav1.ConditionTrue {
		return *stored, time.Time{}
	}
	lostAt := state.Since
	if stored == nil {
		timer.WasActive = state.WasConnected || meta.IsStatusConditionTrue(cluster.Status.Conditions, kueue.MultiKueueClusterActive)
	} else {
		lostAt = changedAt(cluster)
	}
	wasBraked := stored != nil && stored.Reason == reasonBraked

	if timer.WasActive && lostWithMost(lostAt, peers) {
		if wasBraked {
			return *stored, time.Time{}
		}
		timer.Until = metav1.NewMicroTime(now)
		return lostCondition(metav1.ConditionFalse, reasonBraked, timer, fmt.Sprintf(
			"Most workers went out of reach together, which looks like the hub's own network, so their jobs stay where they are. "+
				"If this one is really gone: kubectl annotate multikueuecluster %s %s=true", cluster.Name, regatta.GoneAnnotation)), time.Time{}
	}

	// Time before this process first failed to reach the worker is the hub's own downtime.
	from := state.Since
	if timer.Until.After(from) {
		from = timer.Until.Time
	}
	if wasBraked {
		from = now
	}
	step := max(timeout/checkpoints, time.Second)
	if due := from.Add(min(step, timeout-timer.Counted.Duration)); stored != nil && !wasBraked && now.Before(due) {
		return *stored, due
	}
	timer.Counted.Duration = (timer.Counted.Duration + max(0, now.Sub(from))).Round(time.Millisecond)
	timer.Until = metav1.NewMicroTime(now)
	if timer.Counted.Duration >= timeout {
		return lostCondition(metav1.ConditionTrue, reasonTimedOut, timer,
			fmt.Sprintf("It has been out of reach for %s, so the lost-worker policy applies to its jobs.", timeout)), time.Time{}
	}
	counting := lostCondition(metav1.ConditionFalse, reasonCounting, timer,
		fmt.Sprintf("Any job that runs there stays until it has been out of reach for %s.", timeout))
	return counting, now.Add(min(step, timeout-timer.Counted.Duration))
}

// lostWithMost reports whether a worker lost at that time is one of at least two,
// and of more than half of those that were active a minute before.
func lostWithMost(lostAt time.Time, peers []kueue.MultiKueueCluster) bool {
	lost, active := 1, 1
	for i := range peers {
		peer := &peers[i]
		_, timer := silenceOf(peer, fleet.State{})
		switch apart := changedAt(peer).Sub(lostAt); {
		case meta.IsStatusConditionTrue(peer.Status.Conditions, kueue.MultiKueueClusterActive):
			active++
		case !timer.WasActive, apart < -together:
		case apart > together:
			active++
		default:
			active++
			lost++
		}
	}
	return lost >= 2 && 2*lost > active
}

// changedAt returns when cluster's Active condition last changed its status.
func changedAt(cluster *kueue.MultiKueueCluster) time.Time {
	if active := meta.FindStatusCondition(cluster.Status.Conditions, kueue.MultiKueueClusterActive); active != nil {
		return active.LastTransitionTime.Time
	}
	return time.Time{}
}

func lostCondition(status metav1.ConditionStatus, reason string, timer silence, text string) metav1.Condition {
	return metav1.Condition{Type: regatta.ClusterLost, Status: status, Reason: reason, Message: memo.Write(text, timer)}
}
