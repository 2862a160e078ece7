package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/views"
)

type drain struct {
	*env
	after, timeout time.Duration
	wait           bool
	dryRun         *rehearsal
	hubNamespace   *string
}

func drainCommand(e *env) *cobra.Command {
	d := &drain{env: e}
	cmd := &cobra.Command{
		Use:   "drain WORKER",
		Short: "Cordon a worker, and move its jobs elsewhere",
		Long: "Cordon a worker, stop its jobs, and wait until none runs there. The jobs start from zero elsewhere.\n" +
			"The hub does the work, so the drain goes on if this command ends. Uncordon ends it.",
		Example:           "  kubectl regatta drain worker-1 --dry-run\n  kubectl regatta drain worker-1 --after 2h --wait=false",
		GroupID:           groupFleet,
		Args:              takes(1, 1, "one worker"),
		ValidArgsFunction: onlyFirst(e.completeWorkers),
		RunE: func(cmd *cobra.Command, args []string) error {
			if d.after < 0 || d.timeout < 0 {
				return usageError(cmd, errors.New("--after and --timeout cannot be negative"))
			}
			return d.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().DurationVar(&d.after, "after", 0, "Cordon now, and give its jobs this long to end by themselves")
	cmd.Flags().DurationVar(&d.timeout, "timeout", 0, "How long to wait before giving up. Zero means for ever")
	cmd.Flags().BoolVar(&d.wait, "wait", true, "Wait until no job runs there")
	d.dryRun = rehearsalFlag(cmd, "Only list the jobs that would be stopped, and how long each has run")
	d.hubNamespace = hubNamespaceFlag(cmd)
	return cmd
}

func (d *drain) run(ctx context.Context, name string) error {
	c, err := d.client()
	if err != nil {
		return err
	}
	cluster, err := registered(ctx, c, name)
	if err != nil {
		return err
	}
	name = cluster.Name
	if err := d.showRuns(ctx, name); err != nil && *d.dryRun {
		return err
	} else if err != nil {
		d.warn("its jobs cannot be listed: " + err.Error())
	}

	when, done := "now", "draining"
	if d.after > 0 {
		when = time.Now().Add(d.after).UTC().Format(time.RFC3339)
		done = "cordoned, and drains at " + when
	}
	if done, err = (marks{regatta.DrainAnnotation: &when}).put(ctx, d.dryRun.through(c), cluster, done); err != nil {
		return err
	}
	fmt.Fprintln(d.Out, name, done+d.dryRun.note())
	if !d.wait || bool(*d.dryRun) {
		return nil
	}
	if d.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.timeout)
		defer cancel()
	}
	if err = d.await(ctx, c, name); err == nil {
		fmt.Fprintln(d.Out, name, "drained")
	} else if ctx.Err() != nil {
		return fmt.Errorf("%s is not drained after %s; the drain goes on, and kubectl regatta jobs -A --worker %[1]s shows what is left", name, d.timeout)
	}
	return err
}

func (d *drain) await(ctx context.Context, c client.Client, name string) error {
	var said string
	for pause := pollQuickly; ; pause = pollSlowly {
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		cluster, err := registered(ctx, c, name)
		if passing(err) {
			continue
		} else if err != nil {
			return err
		}
		// Whoever may not read the namespace loses only a hint.
		var home corev1.Namespace
		paused := c.Get(ctx, client.ObjectKey{Name: *d.hubNamespace}, &home) == nil && home.Annotations[regatta.PausedAnnotation] == "true"
		drained, obstacle, err := drainProgress(cluster, paused)
		if drained || err != nil {
			return err
		}
		if obstacle != "" && obstacle != said {
			d.warn(obstacle)
		}
		said = obstacle
	}
}

// drainProgress says whether a drain is done, and else what holds it up, if anything does.
func drainProgress(cluster *kueue.MultiKueueCluster, paused bool) (drained bool, obstacle string, err error) {
	_, asked := cluster.Annotations[regatta.DrainAnnotation]
	switch cordon := meta.FindStatusCondition(cluster.Status.Conditions, regatta.ClusterCordoned); {
	case !asked:
		return false, "", fmt.Errorf("somebody uncordoned %s before it was drained", cluster.Name)
	case cordon != nil && cordon.Reason == regatta.ClusterReasonDrained:
		return true, "", nil
	case paused:
		return false, "the hub is paused, so the drain waits for kubectl regatta resume", nil
	case meta.IsStatusConditionFalse(cluster.Status.Conditions, kueue.MultiKueueClusterActive):
		return false, fmt.Sprintf("%s is out of reach, so the drain waits for it; if nothing runs there, use kubectl regatta declare-gone %[1]s", cluster.Name), nil
	}
	return false, "", nil
}

// showRuns lists the jobs of all namespaces that may be alive on a worker, the oldest first.
func (e *env) showRuns(ctx context.Context, worker string) error {
	v, err := e.views()
	if err != nil {
		return err
	}
	running, err := allPages(ctx, v.Jobs, "", views.Query{Cluster: worker, States: []views.State{views.Running, views.Stopping}, Ascending: true}, 0)
	if err != nil {
		return viewError(err)
	}
	if len(running.Items) == 0 {
		_, err := fmt.Fprintf(e.ErrOut, "No jobs run on %s.\n", worker)
		return err
	}
	rows, now := [][]string{{"NAMESPACE", "NAME", "QUEUE", "PRIORITY", "REQUESTS", "RUNNING FOR"}}, time.Now()
	for _, job := range running.Items {
		ranFor := age(job.Since.Time, now)
		if job.State == views.Stopping {
			// Its time is that of the eviction.
			ranFor = "<stopping>"
		}
		rows = append(rows, []string{job.Namespace, shortName(job), job.Queue, fmt.Sprint(job.Priority), amounts(job.Requests), ranFor})
	}
	return new(grid).write(e.Out, rows)
}
