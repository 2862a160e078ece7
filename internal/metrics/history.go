package metrics

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

// HistoryLoss is why the history lacks a record.
type HistoryLoss string

// The ways to lose one.
const (
	// HistoryOverflowed found no room while it waited for the database.
	HistoryOverflowed HistoryLoss = "overflow"
	// HistoryUnseen is the outcome of a job that went while no hub was recording.
	HistoryUnseen HistoryLoss = "unseen"
	// HistoryNoLog is a run's log that its worker refused, or did not give in time.
	HistoryNoLog HistoryLoss = "log"
)

// These are not among the vectors, since followers have them too.
var (
	historyDropped = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "regatta_history_dropped_total", Help: "Records that the history will never have.",
	}, []string{reasonLabel})
	historyPruned = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "regatta_history_pruned_jobs_total", Help: "Jobs deleted from the history for their age.",
	})
)

// HistoryStanding is how a replica's recorder is doing.
type HistoryStanding struct {
	Up      bool
	Pending int
}

// RegisterHistory adds the history's metrics. Each scrape calls standing.
func RegisterHistory(standing func() HistoryStanding) error {
	for _, why := range []HistoryLoss{HistoryOverflowed, HistoryUnseen, HistoryNoLog} {
		HistoryDropped(why, 0)
	}
	return errors.Join(
		ctrlmetrics.Registry.Register(historyDropped),
		ctrlmetrics.Registry.Register(historyPruned),
		ctrlmetrics.Registry.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "regatta_history_up", Help: "1 if the last call to the history's database worked, else 0.",
		}, func() float64 { return oneIf(standing().Up) })),
		ctrlmetrics.Registry.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "regatta_history_pending", Help: "Jobs with changes that wait to be stored in the history.",
		}, func() float64 { return float64(standing().Pending) })),
	)
}

// HistoryDropped records that the history has lost that many records.
func HistoryDropped(why HistoryLoss, records int) {
	historyDropped.WithLabelValues(string(why)).Add(float64(records))
}

// HistoryPruned records the deletion of old jobs.
func HistoryPruned(jobs int) { historyPruned.Add(float64(jobs)) }
