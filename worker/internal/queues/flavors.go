package queues

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/regatta-fleet/regatta/api/kueue/v1beta1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// showFlavors keeps the annotation from which v1beta1 serves lq's status.flavors.
// On success lq is what the server stored.
func (r reporter) showFlavors(ctx context.Context, lq *kueue.LocalQueue) error {
	flavors, err := r.flavorsOf(ctx, lq)
	if err != nil {
		return err
	}
	before := lq.DeepCopy()
	delete(lq.Annotations, v1beta1.FlavorsAnnotation)
	if len(flavors) > 0 {
		encoded, err := json.Marshal(flavors)
		if err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&lq.ObjectMeta, v1beta1.FlavorsAnnotation, string(encoded))
	}
	return writes.Object(ctx, r.client, before, lq)
}

// flavorsOf describes the flavors of lq's ClusterQueue, less those that do not exist.
func (r reporter) flavorsOf(ctx context.Context, lq *kueue.LocalQueue) ([]v1beta1.LocalQueueFlavorStatus, error) {
	var cq kueue.ClusterQueue
	if err := r.client.Get(ctx, client.ObjectKey{Name: string(lq.Spec.ClusterQueue)}, &cq); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var flavors []v1beta1.LocalQueueFlavorStatus
	for _, group := range cq.Spec.ResourceGroups {
		for _, quota := range group.Flavors {
			var flavor kueue.ResourceFlavor
			if err := r.client.Get(ctx, client.ObjectKey{Name: string(quota.Name)}, &flavor); apierrors.IsNotFound(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			topology, err := r.topologyOf(ctx, &flavor)
			if err != nil {
				return nil, err
			}
			flavors = append(flavors, v1beta1.LocalQueueFlavorStatus{
				Name:       v1beta1.ResourceFlavorReference(flavor.Name),
				Resources:  group.CoveredResources,
				NodeLabels: flavor.Spec.NodeLabels,
				NodeTaints: flavor.Spec.NodeTaints,
				Topology:   topology,
			})
		}
	}
	return flavors, nil
}

// topologyOf returns nil unless flavor names a Topology that exists.
func (r reporter) topologyOf(ctx context.Context, flavor *kueue.ResourceFlavor) (*v1beta1.TopologyInfo, error) {
	if flavor.Spec.TopologyName == nil {
		return nil, nil
	}
	var topology kueue.Topology
	if err := r.client.Get(ctx, client.ObjectKey{Name: *flavor.Spec.TopologyName}, &topology); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	info := &v1beta1.TopologyInfo{Name: topology.Name}
	for _, level := range topology.Spec.Levels {
		info.Levels = append(info.Levels, level.NodeLabel)
	}
	return info, nil
}

// everyLocalQueue is for changes to flavors and topologies. They are rare, and may
// show in any number of queues.
func (r reporter) everyLocalQueue(ctx context.Context, _ client.Object) []reconcile.Request {
	return r.localQueues(ctx)
}

func (r reporter) localQueuesOf(ctx context.Context, cq client.Object) []reconcile.Request {
	return r.localQueues(ctx, client.MatchingFields{index.LocalQueueClusterQueue: cq.GetName()})
}

func (r reporter) localQueues(ctx context.Context, matching ...client.ListOption) []reconcile.Request {
	return reads.Requests(ctx, r.client, &kueue.LocalQueueList{}, func(*kueue.LocalQueue) bool { return true }, matching...)
}
