package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func declareGoneCommand(e *env) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "declare-gone WORKER",
		Aliases: []string{"gone"},
		Short:   "Say that nothing runs on a lost worker, so that its jobs run elsewhere",
		Long: "Say that nothing runs on a worker that is out of reach. Its jobs are written off and queued again, whatever\n" +
			"their lost-worker policy. If you are wrong, they run twice. The hub takes the worker back when it answers.",
		GroupID:           groupFleet,
		Args:              takes(1, 1, "one worker"),
		ValidArgsFunction: onlyFirst(e.completeWorkers),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			c, err := e.client()
			if err != nil {
				return err
			}
			cluster, err := outOfReach(ctx, c, args[0])
			if err != nil {
				return err
			}
			if !yes && cluster.Annotations[regatta.GoneAnnotation] != "true" {
				if err := e.showRuns(ctx, cluster.Name); err != nil {
					e.warn("its jobs cannot be listed: " + err.Error())
				}
				if !e.confirm(ctx, fmt.Sprintf("Any job that is still alive on %s will run twice. Declare it gone?", cluster.Name)) {
					return errors.New("nothing was changed; answer y, or pass --yes")
				}
				// It may have come back while the question stood.
				if cluster, err = outOfReach(ctx, c, cluster.Name); err != nil {
					return err
				}
			}
			said, err := marks{regatta.GoneAnnotation: new("true")}.put(ctx, c, cluster, "declared gone")
			if err == nil {
				fmt.Fprintln(e.Out, cluster.Name, said)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask")
	return cmd
}

// outOfReach reads a worker that the hub has tried and failed to reach, and refuses any other.
func outOfReach(ctx context.Context, c client.Reader, name string) (*kueue.MultiKueueCluster, error) {
	cluster, err := registered(ctx, c, name)
	switch {
	case err != nil:
		return nil, err
	case meta.IsStatusConditionTrue(cluster.Status.Conditions, kueue.MultiKueueClusterActive):
		return nil, fmt.Errorf("%s still answers the hub; to move its jobs, use kubectl regatta drain %[1]s", cluster.Name)
	case !meta.IsStatusConditionFalse(cluster.Status.Conditions, kueue.MultiKueueClusterActive):
		return nil, fmt.Errorf("the hub has not yet tried to reach %s; check that its controller runs", cluster.Name)
	}
	return cluster, nil
}
