package facts

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/hub/internal/summary"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// runsOf returns the job's latest run, if the Workload still tells of one.
func runsOf(s Sighting, job views.Job) []store.Run {
	wl := s.Workload
	var run store.Run
	switch record := race.RecordOf(wl); {
	case record.Attempt > 0:
		// Once the run is gone its start is too. One that nobody saw begin has no length.
		at := workload.Condition(wl, regatta.WorkloadPlaced).LastTransitionTime
		run = store.Run{Number: int64(record.Attempt), Run: views.Run{Cluster: record.Cluster, Started: at, Requests: admitted(wl, job)}}
		if !record.Live {
			run.Ended = at
		}
	case runsOnHub(wl):
		run = hubRun(wl, job)
	case s.Before != nil && runsOnHub(s.Before):
		run = hubRun(s.Before, job)
		run.Ended = metav1.NewTime(s.Now)
	default:
		return nil
	}

	switch evicted := workload.Condition(wl, kueue.WorkloadEvicted); {
	case run.Ended.IsZero() && job.State.Final():
		run.Ended, run.Reason, run.Message = job.Since, string(job.State), job.Message
	case run.Ended.IsZero():
	case workload.IsEvicted(wl):
		run.Reason, run.Message = evicted.Reason, evicted.Message
	case wl.DeletionTimestamp != nil, job.State == views.Cancelled:
		run.Reason, run.Message = string(views.Cancelled), "It was deleted."
	default:
		run.Reason = store.Unknown
	}
	return []store.Run{run}
}

// runsOnHub is false for a run that Kueue placed and that the hub has yet to take up.
func runsOnHub(wl *kueue.Workload) bool {
	return workload.IsAdmitted(wl) && wl.Status.ClusterName == nil
}

// hubRun numbers a run that had no placement by its start.
func hubRun(wl *kueue.Workload, job views.Job) store.Run {
	at := workload.Condition(wl, kueue.WorkloadAdmitted).LastTransitionTime
	return store.Run{Number: at.Unix(), Run: views.Run{Started: at, Requests: admitted(wl, job)}}
}

// admitted returns the requests of as many Pods as were admitted.
func admitted(wl *kueue.Workload, job views.Job) corev1.ResourceList {
	if wl.Status.Admission == nil {
		return job.Requests
	}
	shrunk := wl
	for _, assignment := range wl.Status.Admission.PodSetAssignments {
		for i, podSet := range wl.Spec.PodSets {
			if podSet.Name == assignment.Name && assignment.Count != nil && *assignment.Count != podSet.Count {
				shrunk = shrunk.DeepCopy()
				shrunk.Spec.PodSets[i].Count = *assignment.Count
			}
		}
	}
	if shrunk == wl {
		return job.Requests
	}
	return summary.Of(shrunk).Requests
}
