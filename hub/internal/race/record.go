package race

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/memo"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Reasons of the Placed condition while it is True.
const (
	reasonPlaced      = "Placed"
	reasonUnreachable = "WorkerUnreachable"
	reasonLingers     = "PodNotTerminating"
)

// Reasons of the Placed condition while it is False.
const (
	reasonNotPlaced  = "NotPlaced"
	reasonRunGone    = "RunGone"
	reasonWrittenOff = "WrittenOff"
)

// Record is what the hub must not forget about a Workload, though eviction clears
// status.clusterName. It is stored in the Placed condition, so later releases must
// go on reading these keys.
type Record struct {
	// Live says that a run may exist on Cluster. It is the condition's status.
	Live bool `json:"-"`

	// Attempt counts the placements so far. Cluster and Copy are the last one's.
	Attempt int       `json:"attempt,omitempty"`
	Cluster string    `json:"cluster,omitempty"`
	Copy    types.UID `json:"copyUID,omitempty"`

	// FalseStarts counts the placements on which the job never ran.
	FalseStarts int `json:"falseStarts,omitempty"`

	// Tries counts the times that trouble with a copy sent the job back to its queue.
	Tries int `json:"tries,omitempty"`

	// RuledOut says, by worker, why it is not tried again while others are left.
	RuledOut map[string]string `json:"ruledOut,omitempty"`

	// UnregisteredAt is when Cluster was found to have no MultiKueueCluster,
	// which is where the time of a loss is otherwise kept.
	UnregisteredAt metav1.Time `json:"unregisteredAt,omitzero"`

	reason, text string
}

// RecordOf returns the record that wl holds.
func RecordOf(wl *kueue.Workload) Record {
	placed := workload.Condition(wl, regatta.WorkloadPlaced)
	if placed == nil {
		return Record{}
	}
	text, record, _ := memo.Read[Record](placed.Message)
	record.Live, record.reason, record.text = placed.Status == metav1.ConditionTrue, placed.Reason, text
	return record
}

// RunsOn reports whether wl has a run on record on that worker.
func RunsOn(wl *kueue.Workload, worker string) bool {
	return workload.RunsRemotely(wl) && RecordOf(wl).Cluster == worker
}

// LastWorker returns where the job was last placed, or "" if it has never run anywhere.
func (r *Record) LastWorker() string {
	if r.FalseStarts >= r.Attempt {
		return ""
	}
	return r.Cluster
}

// Text returns the words that people read above the record.
func (r *Record) Text() string { return r.text }

// say sets the words that people read above the record.
func (r *Record) say(reason, text string) { r.reason, r.text = reason, text }

func (r *Record) ruleOut(worker, why string) {
	if r.RuledOut == nil {
		r.RuledOut = map[string]string{}
	}
	r.RuledOut[worker] = clip(why)
	if r.reason == "" {
		r.say(reasonNotPlaced, "No worker has admitted it yet.")
	}
}

// store puts r into wl, unless there was never anything to record.
func (r *Record) store(wl *kueue.Workload, now time.Time) {
	if r.reason == "" {
		return
	}
	status := metav1.ConditionFalse
	if r.Live {
		status = metav1.ConditionTrue
	}
	workload.SetCondition(wl, metav1.Condition{
		Type: regatta.WorkloadPlaced, Status: status, Reason: r.reason, Message: memo.Write(r.text, r),
	}, now)
}

// clip shortens what a worker said, so that no number of them fills a condition.
func clip(text string) string {
	const limit = 200
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}
