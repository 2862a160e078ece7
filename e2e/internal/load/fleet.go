// Package load puts jobs through a sandbox that has no nodes, and measures what they cost.
//
// Start at [Start]. The driver stands in for the Job controllers: a Job completes as soon
// as it starts. It uses only Kueue's API, so Regatta and stock Kueue get the same load.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/operator"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

const (
	namespace = "load"
	// name is that of the flavor, the check and its config.
	name = "load"

	// senders is how many requests the driver has in flight.
	senders  = 4
	patience = 10 * time.Minute
)

// Fleet is a sandbox under load.
type Fleet struct {
	*sandbox.Sandbox
	// clusters has the hub first, if there is one. Jobs are submitted to the first.
	clusters []cluster
}

type cluster struct {
	*sandbox.Cluster
	client client.WithWatch
}

// Start starts a sandbox with those options, but without nodes, queues or v1beta1.
func Start(ctx context.Context, options sandbox.Options) (*Fleet, error) {
	options.Nodes, options.Empty, options.NoV1beta1 = 0, true, true
	box, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	f := &Fleet{Sandbox: box}
	for _, c := range append([]*sandbox.Cluster{box.Hub}, box.Workers...) {
		if c == nil {
			continue
		}
		direct, err := client.NewWithWatch(c.Config, client.Options{Scheme: operator.NewScheme()})
		if err == nil {
			err = direct.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
		}
		if err != nil {
			box.Stop()
			return nil, err
		}
		f.clusters = append(f.clusters, cluster{c, direct})
	}
	return f, nil
}

func (f *Fleet) front() cluster { return f.clusters[0] }

func (f *Fleet) workers() []cluster { return f.clusters[len(f.clusters)-len(f.Workers):] }

// Federate gives each worker a queue with room for that many jobs, and the hub one with room for onHub.
func (f *Fleet) Federate(ctx context.Context, slots, onHub int) error {
	config := &kueue.MultiKueueConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
	for _, worker := range f.workers() {
		config.Spec.Clusters = append(config.Spec.Clusters, worker.Name)
		if err := worker.open(ctx, newQueue(name, slots)); err != nil {
			return err
		}
	}
	check := &kueue.AdmissionCheck{ObjectMeta: config.ObjectMeta, Spec: kueue.AdmissionCheckSpec{
		ControllerName: kueue.MultiKueueControllerName,
		Parameters:     &kueue.AdmissionCheckParametersReference{APIGroup: kueue.Group, Kind: "MultiKueueConfig", Name: name},
	}}
	hub, cq := f.front(), newQueue(name, onHub)
	cq.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{AdmissionChecks: []kueue.AdmissionCheckStrategyRule{{Name: name}}}
	return errors.Join(hub.client.Create(ctx, config), hub.client.Create(ctx, check), hub.open(ctx, cq))
}

// open creates the queues, each with a LocalQueue of its name, and waits until they are active.
func (c cluster) open(ctx context.Context, queues ...*kueue.ClusterQueue) error {
	if err := c.client.Create(ctx, &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
		return err
	}
	return each(ctx, len(queues), senders, func(ctx context.Context, i int) error {
		cq := queues[i]
		lq := &kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cq.Name}, Spec: kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(cq.Name)},
		}
		if err := errors.Join(c.client.Create(ctx, cq), c.client.Create(ctx, lq)); err != nil {
			return err
		}
		return until(ctx, "queue "+cq.Name+" is active", func(ctx context.Context) (bool, error) {
			err := c.client.Get(ctx, client.ObjectKeyFromObject(lq), lq)
			return meta.IsStatusConditionTrue(lq.Status.Conditions, kueue.LocalQueueActive), err
		})
	})
}

func newQueue(queue string, cpus int) *kueue.ClusterQueue {
	return &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: queue}, Spec: kueue.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups: []kueue.ResourceGroup{{
			CoveredResources: []corev1.ResourceName{corev1.ResourceCPU},
			Flavors: []kueue.FlavorQuotas{{
				Name: name, Resources: []kueue.ResourceQuota{{Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(int64(cpus), resource.DecimalSI)}},
			}},
		}},
	}}
}

func newJob(job string) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: job, Labels: map[string]string{kueue.QueueLabel: name}},
		Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers: []corev1.Container{{
				Name: "main", Image: "busybox", Command: []string{"true"},
				Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}},
			}},
		}}},
	}
}

func newWorkload(workload, queue string) *kueue.Workload {
	return &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workload},
		Spec:       kueue.WorkloadSpec{QueueName: queue, PodSets: []kueue.PodSet{{Name: "main", Count: 1, Template: newJob("").Spec.Template}}},
	}
}

// each calls do for each number below count, that many at a time.
func each(ctx context.Context, count, atOnce int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

func until(ctx context.Context, what string, done wait.ConditionWithContextFunc) error {
	if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, done); err != nil {
		return fmt.Errorf("waiting until %s: %w", what, cmp.Or(context.Cause(ctx), err))
	}
	return nil
}
