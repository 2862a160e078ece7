package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
)

// A vector is a metric whose series stay until they are deleted.
type vector interface {
	prometheus.Collector
	DeletePartialMatch(prometheus.Labels) int
}

// vectors lists all that counter, histogram and gaugeVector have made.
var vectors []vector

var (
	attempts = counter("kueue_admission_attempts_total",
		"Passes over the queues that reserved quota (success) or left a Workload waiting (inadmissible).", "result")
	attemptDuration = histogram("kueue_admission_attempt_duration_seconds",
		"Time taken by a pass over the queues.", prometheus.DefBuckets, "result")
	preempted = counter("kueue_preempted_workloads_total",
		"Workloads evicted to make room for one in this ClusterQueue.", preemptorLabel, reasonLabel)
	dispatched = counter("multikueue_workloads_dispatched_total",
		"Copies of Workloads sent to a worker.", clusterQueueLabel, workerLabel)
	admittedRemotely = counter("multikueue_workloads_admitted_total",
		"Workloads placed on a worker.", clusterQueueLabel, workerLabel)
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	v := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	vectors = append(vectors, v)
	return v
}

func histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	v := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	vectors = append(vectors, v)
	return v
}

func gaugeVector(name, help string, labels ...string) *prometheus.GaugeVec {
	v := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	vectors = append(vectors, v)
	return v
}

// Attempted records a pass over the queues, and whether it reserved any quota.
func Attempted(reserved bool, took time.Duration) {
	result := "inadmissible"
	if reserved {
		result = "success"
	}
	attempts.WithLabelValues(result).Inc()
	attemptDuration.WithLabelValues(result).Observe(took.Seconds())
}

// Preempted records an eviction made for a Workload that waits in clusterQueue.
func Preempted(clusterQueue, reason string) { preempted.WithLabelValues(clusterQueue, reason).Inc() }

// Dispatched records that a hub sent a Workload's copy to a worker.
func Dispatched(clusterQueue, cluster string) {
	dispatched.WithLabelValues(clusterQueue, cluster).Inc()
}

// AdmittedRemotely records that a hub placed a Workload on a worker.
func AdmittedRemotely(clusterQueue, cluster string) {
	admittedRemotely.WithLabelValues(clusterQueue, cluster).Inc()
}

// ForgetClusterQueue drops the series of a ClusterQueue that is gone.
func ForgetClusterQueue(name string) {
	forget(prometheus.Labels{clusterQueueLabel: name})
	forget(prometheus.Labels{preemptorLabel: name})
}

// ForgetLocalQueue drops the series of a LocalQueue that is gone or no longer selected.
func ForgetLocalQueue(key types.NamespacedName) {
	forget(prometheus.Labels{nameLabel: key.Name, namespaceLabel: key.Namespace})
}

// ForgetCohort drops the series of a cohort that is gone.
func ForgetCohort(name string) { forget(prometheus.Labels{cohortLabel: name}) }

func forget(labels prometheus.Labels) {
	for _, v := range vectors {
		v.DeletePartialMatch(labels)
	}
}
