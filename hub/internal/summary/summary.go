// Package summary says in a few words where a job stands, from its hub Workload alone.
//
// Start at [Of]. The live views and the history both use it, so they name a state alike.
package summary

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Of describes wl's job. ClusterQueue is empty unless it has quota.
func Of(wl *kueue.Workload) views.Job {
	record := race.RecordOf(wl)
	job := views.Job{
		TypeMeta:   views.Kind("QueuedJob"),
		ObjectMeta: metav1.ObjectMeta{Namespace: wl.Namespace, Name: wl.Name, UID: wl.UID, CreationTimestamp: wl.CreationTimestamp},
		Object:     objectOf(wl),
		User:       wl.Annotations[regatta.SubmitterAnnotation],
		Queue:      wl.Spec.QueueName,
		Priority:   workload.Priority(wl),
		Requests:   requests(wl),
		Cluster:    record.LastWorker(),
		Since:      wl.CreationTimestamp,
	}
	if wl.Status.Admission != nil {
		job.ClusterQueue = string(wl.Status.Admission.ClusterQueue)
	}
	if stats := wl.Status.SchedulingStats; stats != nil {
		for _, evictions := range stats.Evictions {
			job.Evictions += int(evictions.Count)
		}
	}
	var shownBy string
	job.State, shownBy = stateOf(wl)
	if condition := workload.Condition(wl, shownBy); condition != nil && (job.State != views.Stopping || workload.IsEvicted(wl)) {
		job.Since, job.Message = condition.LastTransitionTime, condition.Message
	}
	if check := workload.CheckIn(wl, kueue.CheckStatePending); job.State == views.Placing && check != nil {
		job.Message = check.Message
	}
	if job.State == views.Running && record.Live {
		job.Message = record.Text()
	}
	return job
}

// stateOf returns wl's state, and the type of the condition that tells of it.
func stateOf(wl *kueue.Workload) (views.State, string) {
	switch {
	case workload.IsFinished(wl) && workload.Condition(wl, kueue.WorkloadFinished).Reason == kueue.WorkloadFinishedReasonSucceeded:
		return views.Succeeded, kueue.WorkloadFinished
	case workload.IsFinished(wl) && workload.Condition(wl, kueue.WorkloadFinished).Reason == kueue.WorkloadFinishedReasonOwnerNotFound:
		return views.Cancelled, kueue.WorkloadFinished
	case workload.IsFinished(wl):
		return views.Failed, kueue.WorkloadFinished
	case workload.IsStopping(wl), wl.DeletionTimestamp != nil:
		return views.Stopping, kueue.WorkloadEvicted
	case !workload.IsActive(wl):
		return views.Deactivated, kueue.WorkloadEvicted
	case workload.IsAdmitted(wl):
		return views.Running, kueue.WorkloadAdmitted
	case workload.IsReserved(wl):
		return views.Placing, kueue.WorkloadQuotaReserved
	}
	return views.Queued, kueue.WorkloadQuotaReserved
}

// objectOf names what the user submitted.
func objectOf(wl *kueue.Workload) views.Object {
	if owner := metav1.GetControllerOfNoCopy(wl); owner != nil {
		return views.Object{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}
	}
	if group, has := jobs.OwnerOf(wl); has {
		return views.Object{APIVersion: "v1", Kind: group.Kind.Kind, Name: group.Name, PodGroup: true}
	}
	return views.Object{APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Name: wl.Name, UID: wl.UID}
}

func requests(wl *kueue.Workload) corev1.ResourceList {
	total := corev1.ResourceList{}
	for i := range wl.Spec.PodSets {
		podSet := &wl.Spec.PodSets[i]
		perPod, _ := workload.PodTotals(&podSet.Template.Spec, workload.Surroundings{})
		for name, amount := range perPod {
			amount = amount.DeepCopy()
			amount.Mul(int64(podSet.Count))
			amount.Add(total[name])
			total[name] = amount
		}
	}
	return total
}
