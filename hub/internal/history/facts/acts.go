package facts

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// ActsOnJob returns what somebody did to a job since it was last seen. A Workload does not say who.
func ActsOnJob(s Sighting) []store.Entry {
	before, wl, l := s.Before, s.Workload, lines{now: s.Now}
	act := func(id string, what views.Happening, message string) {
		l.add(id, views.Entry{Time: metav1.NewTime(s.Now), What: what, Message: message})
	}
	if IsCancelled(s) && (before == nil || !IsCancelled(Sighting{Workload: before})) {
		act("", views.JobCancelled, "")
	}
	if before == nil {
		return l.entries
	}
	if was, is := workload.Priority(before), workload.Priority(wl); was != is {
		act(wl.ResourceVersion, views.JobReprioritized, fmt.Sprintf("From %d to %d.", was, is))
	}
	if was, is := workload.IsActive(before), workload.IsActive(wl); was != is {
		act(wl.ResourceVersion, either(is, views.JobReactivated, views.JobDeactivated), "")
	}
	if workload.PreemptedOnRequest(wl) && !workload.PreemptedOnRequest(before) {
		// It has the time of the eviction that it caused.
		l.add(wl.ResourceVersion, views.Entry{Time: workload.Condition(wl, kueue.WorkloadPreempted).LastTransitionTime, What: views.JobPreempted})
	}
	return l.entries
}

// ActsOnWorker returns what somebody did to a MultiKueueCluster between two of its versions.
func ActsOnWorker(before, after metav1.Object, now time.Time) []store.Entry {
	l := lines{now: now}
	act := func(what views.Happening, message string) {
		l.add(versionOf(after), views.Entry{
			Time: metav1.NewTime(now), What: what, Object: "multikueuecluster/" + after.GetName(), Cluster: after.GetName(), Message: message,
		})
	}
	switch was, is := clusters.MaintenanceOf(before), clusters.MaintenanceOf(after); {
	case !is.DrainAt.IsZero() && !is.DrainAt.Equal(was.DrainAt):
		act(views.WorkerDrained, "Its jobs are to leave: "+after.GetAnnotations()[regatta.DrainAnnotation]+".")
	case is.Cordoned != was.Cordoned:
		act(either(is.Cordoned, views.WorkerCordoned, views.WorkerUncordoned), "")
	case is.DrainAt.IsZero() && !was.DrainAt.IsZero():
		act(views.WorkerCordoned, "Its drain was called off.")
	}
	if is := isSet(after, regatta.GoneAnnotation); is != isSet(before, regatta.GoneAnnotation) {
		act(either(is, views.WorkerDeclaredGone, views.WorkerDeclaredBack), "")
	}
	return l.entries
}

// ActsOnHub is [ActsOnWorker] for the hub controller's Namespace.
func ActsOnHub(before, after metav1.Object, now time.Time) []store.Entry {
	l := lines{now: now}
	if is := isSet(after, regatta.PausedAnnotation); is != isSet(before, regatta.PausedAnnotation) {
		l.add(versionOf(after), views.Entry{Time: metav1.NewTime(now), What: either(is, views.QueuePaused, views.QueueResumed), Object: "namespace/" + after.GetName()})
	}
	return l.entries
}

func versionOf(object metav1.Object) string {
	return string(object.GetUID()) + "/" + object.GetResourceVersion()
}

func isSet(object metav1.Object, annotation string) bool {
	return object.GetAnnotations()[annotation] == "true"
}

func either(first bool, a, b views.Happening) views.Happening {
	if first {
		return a
	}
	return b
}
