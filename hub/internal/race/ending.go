package race

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// confirmGone ends the record of a run that is not kept, once uncached reads find
// no copy, no job and no live Pod. Suspended is not gone: a worker could resume it.
func (d *decision) confirmGone(r run) {
	left := remains{run: r, since: latest(r.Since, d.calledOffAt())}
	switch {
	case r.job != nil && !deleting(r.job.Object()):
		if left.what = "job"; d.Job != nil {
			d.plan.JobEdits = d.Job.Compare(r.job).Successes
		}
	case r.copy != nil:
		left.what = "Workload"
	case !r.fresh:
		d.look(r.site)
		return
	default:
		if r.job == nil && len(left.pods) == 0 {
			d.close(reasonRunGone, fmt.Sprintf("Its run on worker %q is gone.", r.Name))
			return
		}
		if r.job != nil {
			left.what, left.since = "job", r.job.Object().GetDeletionTimestamp().Time
		}
	}
	if d.giveUpOn(left) {
		d.writeOff(left.String())
	}
}

// remains is what is left on a worker of a run that should be over.
type remains struct {
	run

	// what is the object to name if no Pod is known, and since is when it should
	// have begun to go.
	what  string
	since time.Time
}

// lastPod returns the Pod whose grace period ends last, or has yet to begin.
func (r remains) lastPod() Pod {
	if i := slices.IndexFunc(r.pods, func(pod Pod) bool { return pod.Due.IsZero() }); i >= 0 {
		return r.pods[i]
	}
	return slices.MaxFunc(r.pods, func(a, b Pod) int { return cmp.Or(a.Due.Compare(b.Due), strings.Compare(b.Name, a.Name)) })
}

func (r remains) String() string {
	if len(r.pods) > 0 {
		return fmt.Sprintf("Pod %q on worker %q has not terminated", r.lastPod().Name, r.Name)
	}
	return fmt.Sprintf("Its %s on worker %q has not ended", r.what, r.Name)
}

// giveUpOn reports whether left has stayed so long past its grace period that the
// lost-worker policy stops waiting. Once it is overdue, the record says what to do.
func (d *decision) giveUpOn(left remains) bool {
	due, remedy := left.since.Add(gracePeriod(d.wl)), "Look there for a finalizer, a Pod on a dead node, or a refused deletion."
	if len(left.pods) > 0 {
		pod := left.lastPod()
		due = cmp.Or(pod.Due, due)
		remedy = fmt.Sprintf("If its node is dead, run there: kubectl delete pod -n %s %s --force", d.wl.Namespace, pod.Name)
	}
	if !d.passed(due.Add(cacheLag)) {
		return false
	}
	d.record.say(reasonLingers, fmt.Sprintf("%s, so the job keeps its quota. %s", left, remedy))
	return d.mayWriteOff() && d.passed(due.Add(d.Hub.LostTimeout))
}

// outOfReach applies the lost-worker policy to the run on s.
func (d *decision) outOfReach(s *site) {
	lost, remedy := s.Contact == Lost, fmt.Sprintf("kubectl annotate multikueuecluster %s %s=true", s.Name, regatta.GoneAnnotation)
	if s.Contact == Unregistered {
		d.record.UnregisteredAt = cmp.Or(d.record.UnregisteredAt, metav1.NewTime(d.Now.Truncate(time.Second)))
		lost = d.passed(latest(d.record.UnregisteredAt.Time, d.Hub.Since).Add(d.Hub.LostTimeout))
		remedy = fmt.Sprintf("annotate the Workload with %s=%s", regatta.OnWorkerLostAnnotation, config.WorkerLostRequeue)
	} else {
		d.record.UnregisteredAt = metav1.Time{}
	}

	switch {
	case s.Contact == Gone && !d.Hub.Paused:
		d.writeOff(fmt.Sprintf("Worker %q was declared gone", s.Name))
	case lost && d.mayWriteOff() && !s.Cordoned:
		// A cordoned worker's silence was expected.
		d.writeOff(fmt.Sprintf("Worker %q has been out of reach for %s", s.Name, d.Hub.LostTimeout))
	case d.Hub.Paused && (lost || s.Contact == Gone):
		d.record.say(reasonUnreachable, fmt.Sprintf(
			"Worker %q is out of reach, and failover is paused. To resume, remove annotation %s from the hub's Namespace.",
			s.Name, regatta.PausedAnnotation))
	case lost, s.Contact == Unregistered, s.Contact == Silent && d.unwanted():
		d.record.say(reasonUnreachable, fmt.Sprintf(
			"Worker %q is out of reach and may still be running it, so it keeps its quota. If nothing runs there any more: %s",
			s.Name, remedy))
	}
}

// mayWriteOff reports whether the job may run again while its run may still exist.
// A policy that is not understood is taken as the safe one.
func (d *decision) mayWriteOff() bool {
	policy := cmp.Or(d.annotation(regatta.OnWorkerLostAnnotation), d.Policy.OnWorkerLost, string(d.Hub.OnWorkerLost))
	// A job that the hub does not show may have a policy of its own.
	known := d.Job != nil || d.unwanted()
	return known && !d.Hub.Paused && policy == string(config.WorkerLostRequeue)
}

// writeOff gives up on a run that may still exist. It is removed if it is ever seen again.
func (d *decision) writeOff(why string) {
	message := why + ", so the run there is written off."
	if !d.unwanted() && workload.IsReserved(d.wl) {
		d.requeue(message, 0)
	}
	d.tell(WrittenOff, d.record.Cluster, message)
	d.close(reasonWrittenOff, message)
}

// close ends the record, which lets the Workload's quota and finalizer go.
func (d *decision) close(reason, text string) {
	d.halt()
	d.record.Live, d.record.UnregisteredAt = false, metav1.Time{}
	d.record.say(reason, text)
	d.wl.Status.ClusterName = nil
}

// halt shows on the hub's job that it has no Pods, which the release of quota waits for.
func (d *decision) halt() {
	if d.Job != nil && d.Job.Undispatchable() == "" {
		d.plan.JobEdits = d.Job.Halt(d.Now)
	}
}

// gracePeriod returns the longest time that a Pod of wl may take to terminate.
func gracePeriod(wl *kueue.Workload) time.Duration {
	var seconds int64
	for i := range wl.Spec.PodSets {
		seconds = max(seconds, ptr.Deref(wl.Spec.PodSets[i].Template.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds))
	}
	const year = 365 * 24 * 60 * 60
	return time.Duration(min(seconds, year)) * time.Second
}

// placedAt returns when the run on record was placed.
func (d *decision) placedAt() time.Time {
	if !workload.RunsRemotely(d.Workload) {
		return d.Now
	}
	return workload.Condition(d.Workload, regatta.WorkloadPlaced).LastTransitionTime.Time
}

// calledOffAt returns when the hub called the run off. Where that is not stored, it is no earlier than now.
func (d *decision) calledOffAt() time.Time {
	switch {
	case deleting(d.wl):
		return d.wl.DeletionTimestamp.Time
	case workload.IsStopping(d.wl):
		return workload.Condition(d.wl, kueue.WorkloadEvicted).LastTransitionTime.Time
	}
	return d.Now
}
