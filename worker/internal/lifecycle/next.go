// Package lifecycle is the Workload controller. It moves a Workload on in every way
// that needs neither the admission core nor its job: admission checks, stopped
// queues, deactivation, timers, requeueing, the finalizer and retention.
//
// Start at next, which decides one write from plain values, the time among them.
//
// Callers can rely on three things:
//   - A Workload that is admitted at once and runs to its end gets one write from
//     here, which removes its finalizer.
//   - Every timer is kept in the Workload, and so outlives the process.
//   - A hub's copy is never deleted here, and its spec changes only to deactivate it.
package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// world is all that a decision depends on, apart from the Workload.
type world struct {
	now time.Time

	// leadingSince is when this process began to decide.
	leadingSince time.Time

	// localQueue and clusterQueue are nil if they do not exist.
	localQueue   *kueue.LocalQueue
	clusterQueue *kueue.ClusterQueue

	// jobIsServed is whether the Workload belongs to a kind of job that we run.
	jobIsServed bool
	// leftByKueue is whether it belongs to a kind that only Kueue would run.
	leftByKueue bool

	podsReady *config.WaitForPodsReady
	retention config.WorkloadRetentionPolicy
}

type action int

const (
	wait action = iota
	writeStatus
	writeObject
	deleteWorkload
	deleteJob
)

// A step is one write, or a wait for the next change or until wakeAt.
type step struct {
	action action
	wakeAt time.Time
}

// next decides the next step for wl, and makes in wl the change to be written.
func next(wl *kueue.Workload, w world) step {
	switch {
	case w.leftByKueue && wl.DeletionTimestamp == nil:
		return step{}
	case isOrphan(wl) && workload.Finish(wl, kueue.WorkloadFinishedReasonOwnerNotFound, "Its job is gone.", w.now):
		return step{action: writeStatus}
	case mayGo(wl, w) && controllerutil.RemoveFinalizer(wl, kueue.ResourceInUseFinalizerName):
		return step{action: writeObject}
	case wl.DeletionTimestamp != nil:
		return step{}
	case workload.IsFinished(wl):
		return retain(wl, w)
	case workload.HeedPreempt(wl, workload.AsksToPreempt(wl), regatta.WorkloadPreemptHeeded, w.now):
		return step{action: writeStatus}
	case workload.AsksToPreempt(wl):
		delete(wl.Annotations, regatta.PreemptAnnotation)
		return step{action: writeObject}
	case !workload.IsActive(wl):
		evicted := workload.EvictInactive(wl, w.now)
		if releaseUnstarted(wl, w) || evicted {
			return step{action: writeStatus}
		}
		return retain(wl, w)
	case meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadDeactivationTarget):
		wl.Spec.Active = new(false)
		return step{action: writeObject}
	case deactivate(wl, w):
		return step{action: writeStatus}
	}

	changed := false
	for _, rule := range statusRules {
		changed = rule(wl, w) || changed
	}
	if changed {
		return step{action: writeStatus}
	}
	return step{wakeAt: nextTimer(wl, w)}
}

// statusRules apply in order to an active Workload, and all share one write.
var statusRules = []func(*kueue.Workload, world) bool{
	retry,
	obeyStop,
	evictUnready,
	releaseUnstarted,
	requeue,
	showAdmissionGates,
	followClusterQueue,
}

// isOrphan reports whether wl's job was deleted without its dependents.
func isOrphan(wl *kueue.Workload) bool {
	job := wl.Labels[kueue.JobUIDLabel]
	// A prebuilt Workload may have other owners, which outlive its job.
	owned := jobs.HasOwner(wl) ||
		slices.ContainsFunc(wl.OwnerReferences, func(owner metav1.OwnerReference) bool { return string(owner.UID) == job })
	return job != "" && !owned && wl.DeletionTimestamp == nil && !workload.IsCopy(wl)
}

// mayGo reports whether wl no longer needs its finalizer.
func mayGo(wl *kueue.Workload, w world) bool {
	switch {
	case workload.RunsRemotely(wl):
		return false
	case workload.IsFinished(wl), len(wl.OwnerReferences) == 0:
		return true
	}
	// The job controller needs an admitted Workload to stop and restore its job.
	stillNeeded := workload.IsAdmitted(wl) && w.jobIsServed
	return wl.DeletionTimestamp != nil && !stillNeeded
}

// belongsToHub reports whether a hub of any make put wl here.
func belongsToHub(wl *kueue.Workload) bool { return workload.IsCopy(wl) || jobs.FromHub(wl) }

// deactivate gives up on a Workload that was rejected or has used up a limit.
func deactivate(wl *kueue.Workload, w world) bool {
	if check := workload.CheckIn(wl, kueue.CheckStateRejected); check != nil {
		return workload.Deactivate(wl, kueue.WorkloadEvictedByAdmissionCheck,
			fmt.Sprintf("Admission check %q rejected it: %q.", check.Name, check.Message), w.now)
	}
	return deactivateOverrun(wl, w) || deactivateNeverReady(wl, w)
}

func retry(wl *kueue.Workload, w world) bool { return workload.Retry(wl, w.now) }

// obeyStop takes the quota of a Workload whose queue is stopped. One that is
// admitted may go on, unless the queue is being drained.
func obeyStop(wl *kueue.Workload, w world) bool {
	for _, stop := range w.stops() {
		if workload.Cancel(wl, kueue.WorkloadSuspended, stop.message, w.now) ||
			stop.policy == kueue.HoldAndDrain && workload.Evict(wl, stop.evictionReason, stop.message, w.now) {
			return true
		}
	}
	return false
}

type stop struct {
	policy         kueue.StopPolicy
	evictionReason string
	message        string
}

// stops returns the stop policies that are in force on the Workload's queues.
func (w world) stops() []stop {
	var stops []stop
	add := func(policy *kueue.StopPolicy, evictionReason, kind, name string) {
		if ptr.Deref(policy, kueue.None) != kueue.None {
			stops = append(stops, stop{*policy, evictionReason,
				fmt.Sprintf("%s %q is stopped. Its Workloads queue again once its stopPolicy is None.", kind, name)})
		}
	}
	if lq := w.localQueue; lq != nil {
		add(lq.Spec.StopPolicy, kueue.WorkloadEvictedByLocalQueueStopped, "LocalQueue", lq.Name)
	}
	if cq := w.clusterQueue; cq != nil {
		add(cq.Spec.StopPolicy, kueue.WorkloadEvictedByClusterQueueStopped, "ClusterQueue", cq.Name)
	}
	return stops
}

// releaseUnstarted frees the quota of a Workload that was evicted before it was
// admitted. It has no job to wait for.
func releaseUnstarted(wl *kueue.Workload, w world) bool {
	return !workload.IsAdmitted(wl) && workload.Release(wl, w.now)
}

// requeue returns a released Workload to its queue once nothing keeps it out.
func requeue(wl *kueue.Workload, w world) bool {
	if !workload.AwaitsRequeue(wl) || workload.RequeueAt(wl).After(w.now) {
		return false
	}
	evictedFor, _ := workload.EvictionReason(wl)
	for _, stop := range w.stops() {
		if stop.evictionReason == evictedFor {
			return false
		}
	}
	reason, message := kueue.WorkloadBackoffFinished, "Its back-off is over."
	switch evictedFor {
	case kueue.WorkloadEvictedByDeactivation:
		reason, message = kueue.WorkloadReactivated, "It was activated again."
	case kueue.WorkloadEvictedByLocalQueueStopped:
		reason, message = kueue.WorkloadLocalQueueRestarted, "Its LocalQueue is no longer stopped."
	case kueue.WorkloadEvictedByClusterQueueStopped:
		reason, message = kueue.WorkloadClusterQueueRestarted, "Its ClusterQueue is no longer stopped."
	}
	return workload.Requeue(wl, reason, message, w.now)
}

// showAdmissionGates explains a wait that the admission core never sees.
func showAdmissionGates(wl *kueue.Workload, w world) bool {
	if len(workload.AdmissionGates(wl)) == 0 {
		return false
	}
	return workload.SetPending(wl, workload.Pending{Reason: kueue.WorkloadAdmissionGated, Message: workload.WhyNotQueued(wl)}, w.clusterQueue, w.now)
}

// followClusterQueue keeps wl's checks in step with its queue, and admits it once
// they are Ready. The core's first answer lists them, and a write from here before
// that would only conflict with it.
func followClusterQueue(wl *kueue.Workload, w world) bool {
	if workload.Condition(wl, kueue.WorkloadQuotaReserved) == nil {
		return false
	}
	changed := workload.ListChecks(wl, w.clusterQueue, w.now)
	changed = workload.ListGates(wl, w.now) || changed
	return workload.IsReserved(wl) && workload.SyncAdmitted(wl, w.now) || changed
}
