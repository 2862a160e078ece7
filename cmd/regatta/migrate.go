package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/migration"
)

type migrationFlags struct {
	kubeconfig, namespace string
	force, dryRun         bool
	workers               map[string]string
}

// planner reads a cluster and plans one of the two moves.
type planner func(ctx context.Context, cluster *migration.Cluster) (*migration.Plan, error)

func preflightCommand() *cobra.Command {
	flags := &migrationFlags{dryRun: true}
	return flags.command("preflight", "List what a takeover from Kueue would change, and change nothing", planTakeover)
}

func takeoverCommand() *cobra.Command {
	flags := &migrationFlags{}
	cmd := flags.command("takeover", "Stop Kueue, and let the Regatta that is installed beside it go on with its jobs", planTakeover)
	cmd.Flags().BoolVar(&flags.force, "force", false, "go on despite the obstacles that allow it, such as live jobs of a kind that Regatta does not serve")
	return cmd
}

func handbackCommand() *cobra.Command {
	flags := &migrationFlags{}
	cmd := flags.command("handback", "Stop Regatta, and let Kueue go on with its jobs", flags.planHandback)
	cmd.Flags().BoolVar(&flags.force, "force", false, "go on despite the obstacles that allow it, such as a job that Kueue would restart")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "list what would change, and change nothing")
	cmd.Flags().StringToStringVar(&flags.workers, "worker", nil, "`NAME=FILE`: reach this MultiKueueCluster with that kubeconfig, not with the hub's Secret")
	return cmd
}

func (f *migrationFlags) command(name, summary string, plan planner) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: summary,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context(), cmd.OutOrStdout(), plan) },
	}
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "an administrator's kubeconfig `file`; without one, kubectl's")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", config.DefaultNamespace, "the namespace of Kueue and Regatta")
	return cmd
}

func (f *migrationFlags) run(ctx context.Context, out io.Writer, makePlan planner) error {
	// What the library logs, it also returns.
	log.SetLogger(logr.Discard())
	server, err := loadServer(f.kubeconfig)
	if err != nil {
		return err
	}
	cluster, err := migration.Connect(server, f.namespace)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Cluster %s, namespace %s\n", server.Host, f.namespace)
	plan, err := makePlan(ctx, cluster)
	if err != nil {
		return err
	}

	blocked := plan.Blocked(f.force)
	plan.Print(out, f.dryRun || blocked)
	switch {
	case blocked:
		return errors.New("there are obstacles; nothing was changed")
	case len(plan.Steps) == 0:
		fmt.Fprintln(out, "\nThere is nothing to change.")
	case !f.dryRun:
		fmt.Fprintln(out)
		if err := cluster.Apply(ctx, plan, out); err != nil {
			return fmt.Errorf("%w\nNo job is lost. Run 'regatta takeover' or 'regatta handback' to go on in either direction", err)
		}
		fmt.Fprintln(out, "Done.")
	}
	return nil
}

func planTakeover(ctx context.Context, cluster *migration.Cluster) (*migration.Plan, error) {
	state, err := cluster.Observe(ctx)
	if err != nil {
		return nil, err
	}
	return migration.Takeover(state), nil
}

func (f *migrationFlags) planHandback(ctx context.Context, cluster *migration.Cluster) (_ *migration.Plan, err error) {
	workers := map[string]*rest.Config{}
	for name, path := range f.workers {
		// The empty path would mean kubectl's cluster, which is the hub.
		if path == "" {
			return nil, fmt.Errorf("--worker %s names no file", name)
		}
		if workers[name], err = loadServer(path); err != nil {
			return nil, fmt.Errorf("--worker %s: %w", name, err)
		}
	}
	state, err := cluster.Observe(ctx)
	if err != nil {
		return nil, err
	}
	if err := cluster.ObserveWorkers(ctx, state, workers); err != nil {
		return nil, err
	}
	return migration.Handback(state), nil
}
