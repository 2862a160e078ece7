// Package facts works out what the history should say, from what the hub's objects show.
//
// Start at [Of]. It does no I/O and is given the time. Each fact has an identity that does
// not depend on who saw it or when, so seeing a Workload again records nothing twice.
package facts

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/hub/internal/summary"
	"github.com/regatta-fleet/regatta/internal/views"
)

// Sighting is one version of a hub's Workload.
type Sighting struct {
	Workload *kueue.Workload
	// Before is the version that was seen last, if any was.
	Before *kueue.Workload
	// Gone says that no version follows.
	Gone bool
	Now  time.Time
}

// Of returns all that a sighting shows of its job.
func Of(s Sighting) store.Change {
	wl := s.Workload
	job := &store.Job{Job: summary.Of(wl), Version: wl.ResourceVersion, Seen: s.Now}
	if s.Gone {
		job.Version = ""
	}
	if s.Gone && !job.State.Final() {
		job.State, job.Since, job.Message = views.Cancelled, metav1.NewTime(s.Now), "It was deleted."
	}
	runs := runsOf(s, job.Job)
	return store.Change{UID: wl.UID, Job: job, Runs: runs, Entries: timeline(s, job.Job, runs)}
}
