package armada

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// views returns what a request's object is, and would become. Both are nil if no permission can be needed.
func (g *guard) views(ctx context.Context, request admission.Request) (before, after *view, err error) {
	if request.SubResource != "" {
		return g.subresourceViews(ctx, request)
	}
	if len(request.Object.Raw) == 0 && g.hasEnded(schema.GroupVersionKind(request.Kind), request.OldObject.Raw) {
		// Tidying up cancels nothing.
		return nil, nil, nil
	}
	before, errBefore := g.decode(request.OldObject.Raw)
	after, err = g.decode(request.Object.Raw)
	return before, after, errors.Join(errBefore, err)
}

func (g *guard) decode(raw []byte) (*view, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	var object unstructured.Unstructured
	if err := utiljson.Unmarshal(raw, &object.Object); err != nil {
		return nil, err
	}
	return g.view(&object), nil
}

func (g *guard) view(object *unstructured.Unstructured) *view {
	return viewOf(object, g.jobs.Kinds().Queued(podKind) != nil)
}

// hasEnded reports whether raw is a job or a Workload that is known to have finished.
func (g *guard) hasEnded(gvk schema.GroupVersionKind, raw []byte) bool {
	if gvk.GroupKind() == workloadKind {
		var wl kueue.Workload
		return json.Unmarshal(raw, &wl) == nil && workload.IsFinished(&wl)
	}
	kind := g.jobs.Kinds().Lookup(gvk.GroupKind())
	if kind == nil || kind.GVK() != gvk {
		return false
	}
	object := kind.NewObject()
	if utiljson.Unmarshal(raw, object) != nil {
		return false
	}
	job, err := kind.Read(object)
	return err == nil && job.Outcome().Final
}

// subresourceViews is for a scale or an eviction, whose request does not show the object
// that it is about. That is read only in a namespace that leads to some Queue.
func (g *guard) subresourceViews(ctx context.Context, request admission.Request) (before, after *view, err error) {
	if leads, err := g.leadsToQueue(ctx, request.Namespace); !leads {
		return nil, nil, err
	}
	gvk, err := g.mapper.KindFor(schema.GroupVersionResource(request.Resource))
	if err != nil {
		return nil, nil, err
	}
	var object unstructured.Unstructured
	object.SetGroupVersionKind(gvk)
	if err := g.server.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name}, &object); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	if request.SubResource != "scale" {
		return g.view(&object), nil, nil
	}
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(request.Object.Raw, &scale); err != nil {
		return nil, nil, err
	}
	before, after = g.view(&object), g.view(&object)
	after.size = int64(scale.Spec.Replicas)
	return before, after, nil
}

func (g *guard) leadsToQueue(ctx context.Context, namespace string) (bool, error) {
	var queues kueue.LocalQueueList
	if err := g.reader.Holding(ctx, &kueue.LocalQueue{}).List(ctx, &queues, client.InNamespace(namespace)); err != nil {
		return false, fmt.Errorf("listing LocalQueues: %w", err)
	}
	for i := range queues.Items {
		if q, err := g.queueOf(ctx, namespace, string(queues.Items[i].Spec.ClusterQueue)); q != nil || err != nil {
			return q != nil, err
		}
	}
	return false, nil
}
