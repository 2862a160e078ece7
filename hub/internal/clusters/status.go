package clusters

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/internal/phrase"
	"github.com/regatta-fleet/regatta/kubeconfigs"
)

// Findings are what dispatch has learned about a connected worker.
type Findings struct {
	// Unresponsive says that copies get no answer there.
	Unresponsive bool

	// Busy says that a worker which is to be drained may still have a run.
	Busy bool

	// Unserved names the kinds of job that it does not have, and Refusals say why the hub cannot use others.
	Unserved, Refusals []string

	// PodsHidden says that the hub may not list Pods there.
	PodsHidden bool

	// UnknownRuns names the jobs of our origin that the hub does not know and leaves alone.
	UnknownRuns []string
}

// ShowConnected sets the conditions of a worker that the hub is connected to.
// unreadable names the kinds of queue that it may not watch there.
func ShowConnected(cluster *kueue.MultiKueueCluster, unreadable []string, findings Findings, now time.Time) {
	message := "The hub is connected and watches its copies."
	if len(unreadable) > 0 {
		message += fmt.Sprintf(" It cannot see all about the worker's room: let it list and watch %s there.", strings.Join(unreadable, ", "))
	}
	if len(findings.Unserved) > 0 {
		message += fmt.Sprintf(" The worker does not serve %s, so it gets no such jobs.", strings.Join(findings.Unserved, ", "))
	}
	if len(findings.Refusals) > 0 {
		const lead = " It gets no jobs of one kind, because "
		message += lead + strings.Join(findings.Refusals, "."+lead) + "."
	}
	if findings.PodsHidden {
		message += " It cannot confirm that a stopped run's Pods are gone, only that its job is: let it list pods there."
	}
	set(cluster, now, metav1.Condition{
		Type: kueue.MultiKueueClusterActive, Status: metav1.ConditionTrue, Reason: kueue.MultiKueueClusterActiveReasonActive, Message: message,
	})
	meta.RemoveStatusCondition(&cluster.Status.Conditions, regatta.ClusterLost)
	showMaintenance(cluster, findings.Busy, now)

	setWhile(cluster, now, findings.Unresponsive, regatta.ClusterUnresponsive, "CopiesUnanswered",
		"Its API server answers but its queueing controller does not, so it is tried last. "+
			"Check that controller. This clears when it next answers a copy.")
	setWhile(cluster, now, len(findings.UnknownRuns) > 0, regatta.ClusterUnknownRuns, "NoWorkloadOnHub",
		fmt.Sprintf("It has jobs of this hub's origin that the hub does not know: %s. "+
			"Those that this hub made are removed once dispatch is not paused. Delete any others there when they are no longer needed.",
			someOf(findings.UnknownRuns)))
}

// ShowFailing sets the conditions of a worker that is out of reach, and returns when
// to do so again.
func ShowFailing(cluster *kueue.MultiKueueCluster, state fleet.State, peers []kueue.MultiKueueCluster,
	timeout time.Duration, now time.Time,
) time.Time {
	lost, again := countSilence(cluster, state, peers, timeout, now)

	active := metav1.Condition{
		Type: kueue.MultiKueueClusterActive, Status: metav1.ConditionFalse, Reason: kueue.MultiKueueClusterActiveReasonClientConnectionFailed,
		Message: fmt.Sprintf("Worker %q gets no new jobs, because %v.", cluster.Name, state.Problem),
	}
	if unusable, ok := errors.AsType[*kubeconfigs.Error](state.Problem); ok {
		active.Reason, active.Message = unusable.Reason, unusable.Message
	}
	set(cluster, now, active)
	set(cluster, now, lost)
	showMaintenance(cluster, !wasDrained(cluster), now)
	meta.RemoveStatusCondition(&cluster.Status.Conditions, regatta.ClusterUnresponsive)
	return again
}

func set(cluster *kueue.MultiKueueCluster, now time.Time, condition metav1.Condition) {
	condition.ObservedGeneration, condition.LastTransitionTime = cluster.Generation, metav1.NewTime(now)
	meta.SetStatusCondition(&cluster.Status.Conditions, condition)
}

func setWhile(cluster *kueue.MultiKueueCluster, now time.Time, holds bool, conditionType, reason, message string) {
	if !holds {
		meta.RemoveStatusCondition(&cluster.Status.Conditions, conditionType)
		return
	}
	set(cluster, now, metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message})
}

// someOf lists as many names as a condition has room for.
func someOf(names []string) string {
	return phrase.Some(slices.Sorted(slices.Values(names)), 100)
}
