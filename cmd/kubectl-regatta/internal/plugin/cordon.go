package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// workerPrefix starts a worker's name in the output of -o name.
const workerPrefix = "multikueuecluster." + kueue.Group + "/"

func cordonCommand(e *env) *cobra.Command {
	return marking(e, "cordoned", marks{regatta.CordonAnnotation: new("true")}, &cobra.Command{
		Use:   "cordon WORKER...",
		Short: "Keep new jobs away from workers",
		Long:  "Keep new jobs away from workers. Those that run there go on, and wait for their worker if it goes out of reach.",
	})
}

func uncordonCommand(e *env) *cobra.Command {
	return marking(e, "uncordoned", marks{regatta.CordonAnnotation: nil, regatta.DrainAnnotation: nil}, &cobra.Command{
		Use:   "uncordon WORKER...",
		Short: "End a cordon or a drain, so that workers get jobs again",
	})
}

// marking makes cmd annotate each worker that it names.
func marking(e *env, done string, m marks, cmd *cobra.Command) *cobra.Command {
	dryRun := rehearsalFlag(cmd, "Have the hub check the change, and not make it")
	cmd.GroupID, cmd.Args, cmd.ValidArgsFunction = groupFleet, takes(1, -1, "one or more workers"), e.completeWorkers
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		c, err := e.client()
		if err != nil {
			return err
		}
		return e.each(ctx, args, func(name string) error {
			cluster, err := registered(ctx, c, name)
			if err != nil {
				return err
			}
			said, err := m.put(ctx, dryRun.through(c), cluster, done)
			if err == nil {
				fmt.Fprintln(e.Out, cluster.Name, said+dryRun.note())
			}
			return err
		})
	}
	return cmd
}

// registered reads a worker's MultiKueueCluster.
func registered(ctx context.Context, c client.Reader, name string) (*kueue.MultiKueueCluster, error) {
	name = strings.TrimPrefix(name, workerPrefix)
	cluster := &kueue.MultiKueueCluster{}
	switch err := c.Get(ctx, client.ObjectKey{Name: name}, cluster); {
	case apierrors.IsNotFound(err):
		return nil, noSuchWorker(name)
	case meta.IsNoMatchError(err):
		return nil, fmt.Errorf("this cluster has no MultiKueueClusters; check that the context is the hub's: %w", err)
	default:
		return cluster, err
	}
}

func noSuchWorker(name string) error {
	return fmt.Errorf("the hub has no worker %q; kubectl regatta clusters lists them", name)
}

// marks are annotations to set, or to remove where the value is nil.
type marks map[string]*string

// put changes object's annotations, and returns done, with "already" before it if they were as wanted.
func (m marks) put(ctx context.Context, c client.Client, object client.Object, done string) (string, error) {
	changes := false
	for key, want := range m {
		have, set := object.GetAnnotations()[key]
		changes = changes || set != (want != nil) || set && have != *want
	}
	if !changes {
		return "already " + done, nil
	}
	patch, err := json.Marshal(map[string]map[string]marks{"metadata": {"annotations": m}})
	if err != nil {
		return "", err
	}
	return done, c.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}
