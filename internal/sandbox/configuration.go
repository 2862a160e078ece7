package sandbox

import (
	"fmt"
	"io"
	"os"
	"path"

	"sigs.k8s.io/yaml"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
)

// checkConfiguration gives the controller's own verdict on overlay, before any cluster is started for it.
func checkConfiguration(overlay []byte, progress io.Writer) error {
	cfg, warnings, err := configuration.Overlay(configuration.Default(), overlay)
	if err != nil {
		return fmt.Errorf("the controllers would refuse this configuration: %w", err)
	}
	if cfg.Namespace != Namespace {
		warnings = append(warnings, "namespace is ignored: a sandbox's controllers live in "+Namespace)
	}
	for _, warning := range warnings {
		fmt.Fprintln(progress, "Warning:", warning)
	}
	return nil
}

// configure writes the controller's file: the sandbox's defaults, then overlay, then what the sandbox must control.
func (r *Controller) configure(overlay []byte) error {
	compose := r.regattaConfiguration
	if r.Program == Kueue {
		compose = r.kueueConfiguration
	}
	data, err := compose(overlay)
	if err != nil {
		return fmt.Errorf("the controller would refuse this configuration: %w", err)
	}
	var common settings
	if err := yaml.Unmarshal(data, &common); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.overlay, r.settings = overlay, common
	return os.WriteFile(r.ConfigFile, data, 0o600)
}

// settings are what the sandbox reads back from either program's Configuration.
type settings struct {
	LeaderElection struct{ LeaderElect bool }
	Health         config.Health
}

func (r *Controller) regattaConfiguration(overlay []byte) ([]byte, error) {
	defaults := configuration.Default()
	defaults.LeaderElection.LeaderElect = new(false)
	defaults.Regatta.Kubeconfigs.Directory = r.cluster.sandbox.path(kubeconfigsDir)
	if r.cluster.Name == hubName {
		defaults.Regatta.History = config.History{Enabled: true, SQLiteFile: r.cluster.sandbox.path(stateDir, "history.db")}
	}
	if r.cluster.sandbox.options.Everything {
		defaults.Integrations.Frameworks = frameworks.Names()
		tenancy := &defaults.Regatta.Tenancy
		tenancy.Armada.Enabled, tenancy.MCAD.Enabled, tenancy.KubeSlice.Enabled = true, true, true
	}
	cfg, _, err := configuration.Overlay(defaults, overlay)
	if err != nil {
		return nil, err
	}
	cfg.Namespace, cfg.LeaderElection.ResourceNamespace = Namespace, Namespace
	cfg.Webhook = config.Webhook{Host: loopback.Host, Port: r.webhookPort.Number, CertDir: r.certDir}
	cfg.InternalCertManagement.Enable = false
	cfg.Health.HealthProbeBindAddress = r.healthPort.Address()
	cfg.Metrics.BindAddress = r.metricsPort.Address()
	cfg.VisibilityServer, cfg.PprofBindAddress = config.VisibilityServer{}, ""
	// Their APIServices are installed or not, whatever the overlay says.
	if cfg.Regatta.Views.Enabled = r.cluster.servesViews(); cfg.Regatta.Views.Enabled {
		cfg.VisibilityServer = config.VisibilityServer{BindAddress: loopback.Host, BindPort: int32(r.viewsPort.Number)}
	}
	return yaml.Marshal(cfg)
}

func (s settings) readinessURL() string {
	return "http://" + path.Join(s.Health.HealthProbeBindAddress, s.Health.ReadinessEndpointName)
}
