// Package visibility serves Kueue's visibility API: the Workloads that wait in a
// queue, in the order in which the admission core would take them.
//
// Start at [Setup]. The order is the core's own, read at each request.
package visibility

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/worker/internal/engine"
)

const (
	group        = "visibility." + kueue.Group
	kind         = "PendingWorkloadsSummary"
	defaultLimit = 1000
)

// summary is the answer, which is the same in both versions.
type summary struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Items             []pendingWorkload `json:"items"`
}

type pendingWorkload struct {
	metav1.ObjectMeta      `json:"metadata"`
	Priority               int32  `json:"priority"`
	LocalQueueName         string `json:"localQueueName"`
	PositionInClusterQueue int    `json:"positionInClusterQueue"`
	PositionInLocalQueue   int    `json:"positionInLocalQueue"`
}

// Guard returns an error unless the caller may see the jobs of a ClusterQueue.
type Guard func(ctx context.Context, r *aggregated.Request, clusterQueue string) error

type api struct {
	version schema.GroupVersion
	cache   client.Reader
	engine  *engine.Engine
	guard   Guard
}

// Setup adds the routes to server. guard may be nil.
func Setup(server *aggregated.Server, cache client.Reader, e *engine.Engine, guard Guard) {
	for _, version := range []string{"v1beta1", "v1beta2"} {
		a := api{schema.GroupVersion{Group: group, Version: version}, cache, e, guard}
		route := aggregated.Route{GroupVersion: a.version, Verb: aggregated.Get, Resource: "clusterqueues/pendingworkloads", Kind: kind}
		server.Handle(route, aggregated.JSON(a.inClusterQueue))
		route.Resource, route.Namespaced = "localqueues/pendingworkloads", true
		server.Handle(route, aggregated.JSON(a.inLocalQueue))
	}
}

func (a api) inClusterQueue(ctx context.Context, r *aggregated.Request) (*summary, error) {
	return a.summarize(ctx, r, r.Name, func(*admit.Workload) bool { return true })
}

func (a api) inLocalQueue(ctx context.Context, r *aggregated.Request) (*summary, error) {
	var lq kueue.LocalQueue
	if err := a.cache.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, &lq); err != nil {
		return nil, err
	}
	return a.summarize(ctx, r, string(lq.Spec.ClusterQueue), func(w *admit.Workload) bool {
		return w.Key.Namespace == r.Namespace && w.LocalQueue == r.Name
	})
}

func (a api) summarize(ctx context.Context, r *aggregated.Request, clusterQueue string, wanted func(*admit.Workload) bool) (*summary, error) {
	offset, offsetErr := views.Count(r.Query, "offset", 0)
	limit, limitErr := views.Count(r.Query, "limit", defaultLimit)
	if err := cmp.Or(offsetErr, limitErr); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if a.guard != nil {
		if err := a.guard(ctx, r, clusterQueue); err != nil {
			return nil, err
		}
	}
	waiting, err := a.engine.Waiting(ctx, clusterQueue)
	if err != nil {
		return nil, err
	}
	if waiting == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{Group: group, Resource: "clusterqueues"}, clusterQueue)
	}
	return &summary{
		TypeMeta:   metav1.TypeMeta{APIVersion: a.version.String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name},
		Items:      page(waiting, wanted, offset, cmp.Or(limit, defaultLimit)),
	}, nil
}

// page numbers all the waiting Workloads, and returns a stretch of those that are wanted.
func page(waiting []*admit.Workload, wanted func(*admit.Workload) bool, offset, limit int) []pendingWorkload {
	items, ahead := []pendingWorkload{}, map[client.ObjectKey]int{}
	for i := 0; i < len(waiting) && len(items) < limit; i++ {
		w := waiting[i]
		local := client.ObjectKey{Namespace: w.Key.Namespace, Name: w.LocalQueue}
		ahead[local]++
		if !wanted(w) {
			continue
		}
		if offset--; offset >= 0 {
			continue
		}
		items = append(items, pendingWorkload{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: w.Key.Namespace, Name: w.Key.Name, CreationTimestamp: w.Object.CreationTimestamp, OwnerReferences: w.Object.OwnerReferences,
			},
			Priority: w.Priority, LocalQueueName: w.LocalQueue, PositionInClusterQueue: i, PositionInLocalQueue: ahead[local] - 1,
		})
	}
	return items
}
