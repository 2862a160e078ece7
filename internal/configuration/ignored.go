package configuration

import (
	"fmt"
	"maps"
	"slices"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
)

// ignored describes each setting that is valid, but that Regatta does not act on.
func ignored(cfg *config.Configuration) []string {
	var warnings []string
	warnIf := func(set bool, key, instead string) {
		if set {
			warnings = append(warnings, key+" has no effect: "+instead)
		}
	}
	for _, gate := range slices.Sorted(maps.Keys(cfg.FeatureGates)) {
		warnings = append(warnings, FeatureGateWarning(gate))
	}
	for _, framework := range cfg.Integrations.Frameworks {
		warnIf(!frameworks.Supports(framework), fmt.Sprintf("integrations.frameworks[%q]", framework), "Regatta has no such framework, though a JobKind can define its kind")
	}
	for i, mapping := range cfg.Resources.DeviceClassMappings {
		warnIf(len(mapping.Sources) > 0, fmt.Sprintf("resources.deviceClassMappings[%d].sources", i), "a job that claims these devices is held")
	}
	warnIf(len(cfg.Metrics.CustomLabels) > 0, "metrics.customLabels", "metrics carry only their standard labels")
	warnIf(cfg.VisibilityServer != config.VisibilityServer{} && !cfg.Regatta.Views.Enabled, "visibilityServer", "regatta.views.enabled is off")
	warnIf(len(cfg.TLS.CipherSuites) > 0 && cfg.TLS.MinVersion == "VersionTLS13", "tls.cipherSuites", "the suites of TLS 1.3 are fixed")

	hub := cfg.MultiKueue
	warnIf(hub.IncrementalDispatcherConfig.StepSize != 0 && hub.DispatcherName != config.IncrementalDispatcher,
		"multiKueue.incrementalDispatcherConfig", "multiKueue.dispatcherName is not "+config.IncrementalDispatcher)
	return warnings
}

// FeatureGateWarning describes one of Kueue's feature gates, set in a file or by a flag.
func FeatureGateWarning(gate string) string {
	return fmt.Sprintf("feature gate %q has no effect: Regatta has no feature gates", gate)
}
