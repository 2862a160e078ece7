package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/regatta-fleet/regatta/internal/build"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/operator"
)

type controllerFlags struct {
	config, kubeconfig string
	featureGates       map[string]string
	verbosity          int
}

func controllerCommand(name, summary string, setup role) *cobra.Command {
	var flags controllerFlags
	cmd := &cobra.Command{
		Use:     name,
		Short:   summary,
		Example: "  regatta " + name + " --config controller_manager_config.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(cmd.Context(), name, setup) },
	}
	cmd.Flags().StringVar(&flags.config, "config", "", "`file` that holds the Configuration; without one, the defaults apply")
	cmd.Flags().StringVar(&flags.kubeconfig, "kubeconfig", "", "kubeconfig `file` of this cluster; without one, kubectl's or else the Pod's credentials")
	cmd.Flags().StringToStringVar(&flags.featureGates, "feature-gates", nil, "Kueue's feature gates, as `Name=true,...`; accepted with a warning, since Regatta has none")
	cmd.Flags().IntVarP(&flags.verbosity, "verbosity", "v", 0, "how much to log, from 0 to 5")
	return cmd
}

func (f *controllerFlags) run(ctx context.Context, name string, setup role) error {
	operator.LogTo(os.Stderr, f.verbosity)
	operator.PaceCollector()
	cfg, warnings, err := configuration.Load(f.config)
	if err != nil {
		return err
	}
	for _, gate := range slices.Sorted(maps.Keys(f.featureGates)) {
		warnings = append(warnings, configuration.FeatureGateWarning(gate))
	}
	for _, warning := range warnings {
		slog.Warn(warning)
	}
	server, err := loadServer(f.kubeconfig)
	if err != nil {
		return err
	}
	mgr, err := operator.NewManager(ctx, server, cfg)
	if err != nil {
		return err
	}
	store, err := jobstore.New(ctx, mgr, jobs.NewRegistry(cfg.Integrations.ExternalFrameworks))
	if err != nil {
		return err
	}
	if err := setup(ctx, mgr, cfg, store); err != nil {
		return err
	}
	slog.Info("Regatta is starting", "role", name, "version", build.Version(), "namespace", cfg.Namespace)
	return mgr.Start(ctx)
}

func loadServer(kubeconfig string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	server, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no cluster to work on; pass --kubeconfig, or run this in a Pod")
	}
	if err != nil {
		return nil, fmt.Errorf("reading this cluster's kubeconfig: %w", credential.Redact(err))
	}
	return server, nil
}
