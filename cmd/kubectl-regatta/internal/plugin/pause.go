package plugin

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/views"
)

func pauseCommand(e *env) *cobra.Command {
	return pausing(e, "paused", new("true"), &cobra.Command{
		Use:   "pause",
		Short: "Stop the hub from placing jobs and from writing any off",
		Long: "Stop the hub from placing jobs, writing any off, and removing runs that it does not know.\n" +
			"Running jobs go on and their results arrive. This works while the hub's controller is down.",
	})
}

func resumeCommand(e *env) *cobra.Command {
	return pausing(e, "resumed", nil, &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Long:  "End a pause. The hub then also removes the runs that a worker lists under the condition " + regatta.ClusterUnknownRuns + ".",
	})
}

// pausing makes cmd set or remove the annotation that pauses a hub.
func pausing(e *env, done string, value *string, cmd *cobra.Command) *cobra.Command {
	namespace, dryRun := hubNamespaceFlag(cmd), rehearsalFlag(cmd, "Have the hub check the change, and not make it")
	cmd.GroupID, cmd.Args, cmd.ValidArgsFunction = groupFleet, takes(0, 0, "no arguments"), cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		c, err := e.client()
		if err != nil {
			return err
		}
		// On any other namespace the annotation would be accepted, and do nothing.
		if actual := viewsNamespace(ctx, c); actual != "" && actual != *namespace {
			return fmt.Errorf("the hub's controller is in namespace %q, not %q; pass --hub-namespace %[1]s", actual, *namespace)
		}
		var home corev1.Namespace
		if err := c.Get(ctx, client.ObjectKey{Name: *namespace}, &home); apierrors.IsNotFound(err) {
			return fmt.Errorf("there is no namespace %q; give that of the hub's controller with --hub-namespace", *namespace)
		} else if err != nil {
			return err
		}
		said, err := marks{regatta.PausedAnnotation: value}.put(ctx, dryRun.through(c), &home, done)
		if err == nil {
			fmt.Fprintln(e.Out, "hub", said+dryRun.note())
		}
		return err
	}
	return cmd
}

// viewsNamespace returns the namespace that serves the views, or nothing if that cannot be read.
func viewsNamespace(ctx context.Context, c client.Reader) string {
	var service unstructured.Unstructured
	service.SetAPIVersion("apiregistration.k8s.io/v1")
	service.SetKind("APIService")
	if err := c.Get(ctx, client.ObjectKey{Name: views.APIService}, &service); err != nil {
		return ""
	}
	namespace, _, _ := unstructured.NestedString(service.Object, "spec", "service", "namespace")
	return namespace
}
