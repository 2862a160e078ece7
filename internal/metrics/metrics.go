// Package metrics publishes Regatta's Prometheus metrics: Kueue's, under their own
// names and labels, and those of the fleet and the history, which start with regatta_.
//
// Start at [Register]. Counters and histograms are fed as things happen, chiefly
// by [Transition]. Gauges are worked out from a [Snapshot] at each scrape, so they
// cost nothing in between and none outlives its queue.
package metrics

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// Labels that several metrics share.
const (
	clusterQueueLabel = "cluster_queue"
	cohortLabel       = "cohort"
	nameLabel         = "name"
	namespaceLabel    = "namespace"
	priorityLabel     = "priority_class"
	flavorLabel       = "flavor"
	resourceLabel     = "resource"
	reasonLabel       = "reason"
	causeLabel        = "underlying_cause"
	statusLabel       = "status"
	workerLabel       = "cluster"
	preemptorLabel    = "preempting_cluster_queue"
)

// source is set while this process decides.
var source atomic.Pointer[func() Snapshot]

// Register adds the metrics to the registry that the manager serves.
func Register(cfg *config.Configuration) error {
	// Only the replica that decides has series, so there is no role of follower.
	role := "standalone"
	if elect := cfg.LeaderElection.LeaderElect; elect != nil && *elect {
		role = "leader"
	}
	withRole := prometheus.WrapRegistererWith(prometheus.Labels{"replica_role": role}, ctrlmetrics.Registry)

	errs := []error{
		ctrlmetrics.Registry.Register(deciding()),
		ctrlmetrics.Registry.Register(buildInfo()),
		withRole.Register(gauges{resources: cfg.Metrics.EnableClusterQueueResources}),
	}
	for _, vector := range vectors {
		errs = append(errs, withRole.Register(vector))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("registering metrics: %w", err)
	}
	return nil
}

// Deciding announces that this process leads and has rebuilt its core. Until stop
// is called, each scrape calls snapshot.
func Deciding(snapshot func() Snapshot) (stop func()) {
	source.Store(&snapshot)
	return func() { source.Store(nil) }
}

func deciding() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "regatta_deciding",
		Help: "1 once this process leads and has rebuilt its state, else 0.",
	}, func() float64 { return oneIf(source.Load() != nil) })
}

func buildInfo() prometheus.Collector {
	labels := prometheus.Labels{
		"git_version": "", "git_commit": "", "build_date": "",
		"go_version": runtime.Version(), "compiler": runtime.Compiler, "platform": runtime.GOOS + "/" + runtime.GOARCH,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		labels["git_version"] = build.Main.Version
		for _, setting := range build.Settings {
			switch setting.Key {
			case "vcs.revision":
				labels["git_commit"] = setting.Value
			case "vcs.time":
				labels["build_date"] = setting.Value
			}
		}
	}
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "kueue_build_info", Help: "Always 1. The labels describe this build of Regatta.", ConstLabels: labels,
	}, func() float64 { return 1 })
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
