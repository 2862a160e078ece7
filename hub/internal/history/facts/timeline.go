package facts

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// lines collects entries in the order in which things happen to a job.
type lines struct {
	entries []store.Entry
	now     time.Time
}

func (l *lines) add(id string, entry views.Entry) {
	l.entries = append(l.entries, store.Entry{Entry: entry, ID: string(entry.What) + "/" + id, Seen: l.now.Add(time.Duration(len(l.entries)))})
}

// timeline returns the entries that the Workload's status bears witness to.
func timeline(s Sighting, job views.Job, runs []store.Run) []store.Entry {
	wl, record, l := s.Workload, race.RecordOf(s.Workload), lines{now: s.Now}
	l.add("", views.Entry{Time: wl.CreationTimestamp, What: views.JobSubmitted, User: job.User, Message: fmt.Sprintf("To queue %q.", job.Queue)})
	for _, act := range ActsOnJob(s) {
		// Here they take their place before their effects, whoever reports them too.
		if act.What != views.JobCancelled {
			act.Seen = s.Now.Add(1)
			l.entries = append(l.entries, act)
		}
	}
	l.addRace(s, job, record)
	for _, run := range runs {
		l.add(fmt.Sprint(run.Number), views.Entry{Time: run.Started, What: views.JobStarted, Cluster: run.Cluster})
	}

	if workload.IsEvicted(wl) {
		evicted, count := workload.Condition(wl, kueue.WorkloadEvicted), fmt.Sprint(job.Evictions)
		entry := views.Entry{Time: evicted.LastTransitionTime, What: views.JobEvicted, Message: evicted.Reason + ": " + evicted.Message}
		if record.Live {
			entry.Cluster = record.Cluster
		}
		l.add(count, entry)
		if job.State == views.Queued {
			l.add(count, views.Entry{Time: job.Since, What: views.JobRequeued})
		}
	}

	if IsCancelled(s) {
		at := job.Since
		if wl.DeletionTimestamp != nil {
			at = *wl.DeletionTimestamp
		}
		l.add("", views.Entry{Time: at, What: views.JobCancelled})
	}
	if job.State == views.Succeeded || job.State == views.Failed {
		l.add("", views.Entry{Time: job.Since, What: views.Happening(job.State), Cluster: job.Cluster, Message: job.Message})
	}
	return l.entries
}

func (l *lines) addRace(s Sighting, job views.Job, record race.Record) {
	wl, now := s.Workload, metav1.NewTime(s.Now)
	if workload.IsReserved(wl) && !workload.IsEvicted(wl) {
		reservedAt := metav1.NewTime(workload.ReservedAt(wl))
		round := fmt.Sprintf("%d/%d", job.Evictions, reservedAt.Unix())
		l.add(round, views.Entry{Time: reservedAt, What: views.JobReserved, Message: fmt.Sprintf("In ClusterQueue %q.", job.ClusterQueue)})
		offeredAt := now
		if s.Before == nil || !workload.IsReserved(s.Before) {
			// The first nominees are written with the reservation.
			offeredAt = reservedAt
		}
		for _, worker := range wl.Status.NominatedClusterNames {
			l.add(round+"/"+worker, views.Entry{Time: offeredAt, What: views.JobOffered, Cluster: worker})
		}
	}
	if job.State.Final() {
		return
	}
	for _, worker := range slices.Sorted(maps.Keys(record.RuledOut)) {
		why := record.RuledOut[worker]
		l.add(worker+"/"+why, views.Entry{Time: now, What: views.JobRuledOut, Cluster: worker, Message: why})
	}
}

// IsCancelled reports whether the job was deleted before it had a result.
func IsCancelled(s Sighting) bool {
	if finished := workload.Condition(s.Workload, kueue.WorkloadFinished); workload.IsFinished(s.Workload) {
		return finished.Reason == kueue.WorkloadFinishedReasonOwnerNotFound
	}
	return s.Gone || s.Workload.DeletionTimestamp != nil
}
