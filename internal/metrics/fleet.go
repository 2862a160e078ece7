package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

var (
	workerStatus = gaugeVector("regatta_worker_status",
		"1 while a worker is active, lost or unresponsive, and otherwise 0.", workerLabel, "status")
	workerCalls = counter("regatta_worker_calls_total",
		"Calls that the hub made to a worker for a job, by what they do and how they ended.", workerLabel, "call", "result")
	dispatchEvents = counter("regatta_dispatch_events_total",
		"Placements, evictions on workers, write-offs and the like, by the reason of their event.", workerLabel, "reason")
	raceDuration = histogram("regatta_race_duration_seconds",
		"Time from a job's reservation on the hub, which is stored to the second, until a worker has won it.",
		prometheus.ExponentialBuckets(1, 2, 14))
	sweeps = counter("regatta_sweeps_total", "Periodic passes over all copies on the connected workers.")
	swept  = counter("regatta_orphans_removed_total",
		"Workloads and jobs removed from a worker because their Workload on the hub is gone.", workerLabel)
)

// WorkerStands records the conditions of a worker's MultiKueueCluster.
func WorkerStands(worker string, conditions []metav1.Condition) {
	for status, conditionType := range map[string]string{
		"active": kueue.MultiKueueClusterActive, "lost": regatta.ClusterLost, "unresponsive": regatta.ClusterUnresponsive,
	} {
		value := 0.0
		if meta.IsStatusConditionTrue(conditions, conditionType) {
			value = 1
		}
		workerStatus.WithLabelValues(worker, status).Set(value)
	}
}

// CalledWorker records a call that the hub made to a worker for a job.
func CalledWorker(worker, call, result string) {
	workerCalls.WithLabelValues(worker, call, result).Inc()
}

// DispatchEvent records something that happened to a job. worker may be empty.
func DispatchEvent(worker, reason string) { dispatchEvents.WithLabelValues(worker, reason).Inc() }

// Raced records how long it took to find a worker for a job.
func Raced(took time.Duration) { raceDuration.WithLabelValues().Observe(took.Seconds()) }

// Sweeping records a pass over all copies.
func Sweeping() { sweeps.WithLabelValues().Inc() }

// Swept records the removal of an orphan from a worker.
func Swept(worker string) { swept.WithLabelValues(worker).Inc() }

// ForgetWorker drops the series of a worker that is no longer registered.
func ForgetWorker(worker string) { forget(prometheus.Labels{workerLabel: worker}) }
