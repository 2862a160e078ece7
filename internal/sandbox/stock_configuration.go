package sandbox

import (
	"fmt"

	"sigs.k8s.io/yaml"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
)

// kueueDefaults lift Kueue's shipped rate limits, as Regatta has none, and enable only the kinds that a sandbox has.
const kueueDefaults = `
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
leaderElection: {leaderElect: false, resourceName: c1f6bfd2.kueue.x-k8s.io}
controller:
  groupKindConcurrency: {Job.batch: 10, Workload.kueue.x-k8s.io: 10, ClusterQueue.kueue.x-k8s.io: 10, LocalQueue.kueue.x-k8s.io: 10}
clientConnection: {qps: 2000, burst: 4000}
integrations: {frameworks: [batch/job]}
`

// kueueConfiguration is overlay between the sandbox's defaults and what it must control, less what only Regatta knows.
// It is merged as a document, because Regatta's types would drop keys that Kueue has and add some that it lacks.
func (r *Controller) kueueConfiguration(overlay []byte) ([]byte, error) {
	controlled := fmt.Sprintf(`
namespace: %[1]s
leaderElection: {resourceNamespace: %[1]s}
webhook: {host: %q, port: %d, certDir: %q}
internalCertManagement: {enable: false}
health: {healthProbeBindAddress: %q, readinessEndpointName: /readyz}
metrics: {bindAddress: %q}
featureGates: {VisibilityOnDemand: false}
pprofBindAddress: null
visibilityServer: null
regatta: null
`, Namespace, loopback.Host, r.webhookPort.Number, r.certDir, r.healthPort.Address(), r.metricsPort.Address())

	merged := document{}
	for _, text := range [][]byte{[]byte(kueueDefaults), overlay, []byte(controlled)} {
		var layer document
		if err := yaml.Unmarshal(text, &layer); err != nil {
			return nil, err
		}
		merge(merged, layer)
	}
	// Kueue would take Regatta's dispatcher for an external one, and wait for it.
	if multiKueue, _ := merged["multiKueue"].(document); multiKueue["dispatcherName"] == regatta.HedgedDispatcher {
		delete(multiKueue, "dispatcherName")
	}
	return yaml.Marshal(merged)
}

type document = map[string]any

// merge lays top over base, as a JSON merge patch does.
func merge(base, top document) {
	for key, value := range top {
		below, hadSection := base[key].(document)
		switch above, isSection := value.(document); {
		case value == nil:
			delete(base, key)
		case hadSection && isSection:
			merge(below, above)
		default:
			base[key] = value
		}
	}
}
