package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// The ready-made queues. The first three names are those of Kueue's examples, which can be applied over them.
const (
	flavorName       = "default-flavor"
	clusterQueueName = "cluster-queue"
	LocalQueue       = "user-queue"
	// Check names the hub's AdmissionCheck, its MultiKueueConfig and its DispatchPolicy.
	Check = "multikueue"

	// WorkerCPUs is each worker's quota, small enough that a dozen Jobs have to queue. The hub has the sum.
	WorkerCPUs   = 3
	memoryPerCPU = 4 << 30

	// maxQueueWorkers is the schema's limit on a MultiKueueConfig's clusters.
	maxQueueWorkers = 20
)

// federate registers the workers with the hub and makes the queues, and waits until all are active.
func (s *Sandbox) federate(ctx context.Context) error {
	if s.Hub != nil && len(s.Workers) > 0 {
		s.progress.Print("Connecting the hub to its workers.")
		if err := s.register(ctx); err != nil {
			return err
		}
	}
	if s.options.Empty {
		return nil
	}
	s.progress.Print("Creating the queues.")
	return s.eachCluster(ctx, func(ctx context.Context, c *Cluster) error {
		if c == s.Hub {
			return c.createQueues(ctx, names(s.Workers))
		}
		return c.createQueues(ctx, nil)
	})
}

func (s *Sandbox) register(ctx context.Context) error {
	var secrets, registrations []client.Object
	for _, worker := range s.Workers {
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: worker.Name},
			Data:       map[string][]byte{kueue.MultiKueueConfigSecretKey: worker.HubAccess},
		})
		registrations = append(registrations, &kueue.MultiKueueCluster{
			ObjectMeta: metav1.ObjectMeta{Name: worker.Name},
			Spec: kueue.MultiKueueClusterSpec{ClusterSource: kueue.ClusterSource{
				KubeConfig: &kueue.KubeConfig{LocationType: kueue.SecretLocationType, Location: worker.Name},
			}},
		})
	}
	for _, objects := range [][]client.Object{secrets, registrations} {
		if err := s.Hub.create(ctx, objects...); err != nil {
			return err
		}
	}
	for _, worker := range s.Workers {
		registration := &kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: worker.Name}}
		if err := s.Hub.awaitActive(ctx, registration, &registration.Status.Conditions); err != nil {
			return err
		}
	}
	return nil
}

// createQueues makes queues that send their Jobs to workers, or run them here if there are none.
func (c *Cluster) createQueues(ctx context.Context, workers []string) error {
	clusterQueue := newClusterQueue(int64(WorkerCPUs * max(1, len(workers))))
	localQueue := &kueue.LocalQueue{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: LocalQueue},
		Spec:       kueue.LocalQueueSpec{ClusterQueue: clusterQueueName},
	}
	objects := []client.Object{&kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: flavorName}}, clusterQueue, localQueue}
	if len(workers) > 0 {
		clusterQueue.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{
			AdmissionChecks: []kueue.AdmissionCheckStrategyRule{{Name: Check}},
		}
		objects = append(objects,
			&kueue.MultiKueueConfig{ObjectMeta: metav1.ObjectMeta{Name: Check}, Spec: kueue.MultiKueueConfigSpec{Clusters: workers}},
			&kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: Check}, Spec: kueue.AdmissionCheckSpec{
				ControllerName: kueue.MultiKueueControllerName,
				Parameters:     &kueue.AdmissionCheckParametersReference{APIGroup: kueue.Group, Kind: "MultiKueueConfig", Name: Check},
			}})
	}
	if len(workers) > 0 && c.sandbox.options.programOn(c.Name) == Regatta {
		objects = append(objects, &regatta.DispatchPolicy{
			ObjectMeta: metav1.ObjectMeta{Name: Check},
			Spec:       regatta.DispatchPolicySpec{KeepFinishedFor: metav1.Duration{Duration: time.Hour}},
		})
	}
	if err := markApplied(objects); err != nil {
		return err
	}
	if err := c.create(ctx, objects...); err != nil {
		return err
	}
	if err := c.awaitActive(ctx, clusterQueue, &clusterQueue.Status.Conditions); err != nil {
		return err
	}
	return c.awaitActive(ctx, localQueue, &localQueue.Status.Conditions)
}

// markApplied lets "kubectl apply" of a namesake replace an object, where it would otherwise warn and merge the two.
func markApplied(objects []client.Object) error {
	for _, object := range objects {
		applied, err := json.Marshal(object)
		if err != nil {
			return err
		}
		object.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)})
	}
	return nil
}

func newClusterQueue(cpus int64) *kueue.ClusterQueue {
	return &kueue.ClusterQueue{
		ObjectMeta: metav1.ObjectMeta{Name: clusterQueueName},
		Spec: kueue.ClusterQueueSpec{
			NamespaceSelector: &metav1.LabelSelector{},
			ResourceGroups: []kueue.ResourceGroup{{
				CoveredResources: []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory},
				Flavors: []kueue.FlavorQuotas{{Name: flavorName, Resources: []kueue.ResourceQuota{
					{Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(cpus, resource.DecimalSI)},
					{Name: corev1.ResourceMemory, NominalQuota: *resource.NewQuantity(cpus*memoryPerCPU, resource.BinarySI)},
				}}},
			}},
		},
	}
}

// awaitActive reads object again and again until conditions, which point into it, say that it is active.
func (c *Cluster) awaitActive(ctx context.Context, object client.Object, conditions *[]metav1.Condition) error {
	return c.Controller.await(ctx, func(ctx context.Context) error {
		if err := c.client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		switch active := meta.FindStatusCondition(*conditions, "Active"); {
		case active == nil:
			return fmt.Errorf("%s has no status yet", describe(object))
		case active.Status != metav1.ConditionTrue:
			return fmt.Errorf("%s is not active: %s", describe(object), active.Message)
		}
		return nil
	})
}
