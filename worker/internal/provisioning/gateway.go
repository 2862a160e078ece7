package provisioning

import (
	"context"
	"fmt"
	"sync/atomic"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// access is the way to a cluster's ProvisioningRequests, or the reason that there is none.
type access struct {
	requests client.Client
	unserved string
	// hidden is whether requests may exist although they are not served.
	hidden bool

	crd   types.UID
	close context.CancelFunc
}

// gateway follows the CRD of ProvisioningRequests, and keeps a cache of them for as
// long as it is served. The manager's cache would wait for it at the start, and
// complain for ever after its removal.
type gateway struct {
	// lifetime is that of the process, which a cache may share.
	lifetime context.Context
	mgr      manager.Manager
	crds     client.Reader
	server   client.WithWatch

	// current is nil until the CRD has been looked for.
	current   atomic.Pointer[access]
	listeners []chan event.GenericEvent
	// events carries each request that changes.
	events chan event.GenericEvent
	// doubts fires when the cache fails to list or watch.
	doubts chan event.GenericEvent
}

// changes returns a source that fires whenever the access changes. Call it before the start.
func (g *gateway) changes(h handler.EventHandler) source.Source {
	listener := make(chan event.GenericEvent, 1)
	g.listeners = append(g.listeners, listener)
	return source.Channel(listener, h)
}

func (g *gateway) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	crd, err := reads.Find[apiextensionsv1.CustomResourceDefinition](ctx, g.crds, client.ObjectKey{Name: autoscaling.CRDName})
	if err != nil {
		return reconcile.Result{}, err
	}
	if unserved := whyUnserved(crd); unserved != "" {
		g.shut(unserved, !isGone(crd))
		return reconcile.Result{}, nil
	}
	err = g.probe(ctx)
	if current := g.current.Load(); err == nil && (current == nil || current.crd != crd.UID) {
		err = g.open(ctx, crd.UID)
	}
	switch {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		// A kind is served a moment after its CRD is established.
		return reconcile.Result{RequeueAfter: cacheLag}, nil
	case isRefusal(err):
		g.shut(fmt.Sprintf("ProvisioningRequests cannot be read: %v. Regatta must be able to list and watch them, and keeps trying.", err), true)
		return reconcile.Result{RequeueAfter: refusalPause}, nil
	case err != nil:
		return reconcile.Result{}, fmt.Errorf("watching ProvisioningRequests: %w", err)
	}
	return reconcile.Result{}, nil
}

// probe does what a cache must be able to do. The cache itself would only try for ever.
func (g *gateway) probe(ctx context.Context) error {
	var requests autoscaling.ProvisioningRequestList
	if err := g.server.List(ctx, &requests, client.Limit(1)); err != nil {
		return err
	}
	stream, err := g.server.Watch(ctx, &requests, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: requests.ResourceVersion}})
	if err == nil {
		stream.Stop()
	}
	return err
}

func isGone(crd *apiextensionsv1.CustomResourceDefinition) bool {
	return crd == nil || crd.DeletionTimestamp != nil
}

// whyUnserved says why crd, which may be nil, serves no requests and how to mend that, or returns "".
func whyUnserved(crd *apiextensionsv1.CustomResourceDefinition) string {
	switch {
	case isGone(crd):
		return fmt.Sprintf("The cluster has no CRD %s. Install it with an autoscaler that answers ProvisioningRequests; no restart is needed.", autoscaling.CRDName)
	case !apihelpers.HasServedCRDVersion(crd, autoscaling.GroupVersion.Version):
		return fmt.Sprintf("CRD %s does not serve version %s. Upgrade it and the autoscaler.", crd.Name, autoscaling.GroupVersion.Version)
	case !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established):
		return fmt.Sprintf("CRD %s is not established. See its conditions.", crd.Name)
	}
	return ""
}

func (g *gateway) open(ctx context.Context, crd types.UID) (err error) {
	kind := &autoscaling.ProvisioningRequest{}
	view, err := narrowView(ctx, g.mgr, kind, nil, func(ctx context.Context, r *toolscache.Reflector, err error) {
		toolscache.DefaultWatchErrorHandler(ctx, r, err)
		signal(g.doubts)
	})
	if err != nil {
		return err
	}
	open, stop := context.WithCancel(g.lifetime)
	defer func() {
		if err != nil {
			stop()
		}
	}()
	informer, err := view.GetCache().GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	go func() {
		if err := view.Start(open); err != nil {
			log.FromContext(ctx).Error(err, "The cache of ProvisioningRequests has stopped")
		}
	}()
	if !view.GetCache().WaitForCacheSync(ctx) {
		return context.Cause(ctx)
	}
	// A handler is first told of all that the cache holds, which must find the access in place.
	g.publish(&access{requests: view.GetClient(), crd: crd, close: stop})
	_, err = informer.AddEventHandler(g.forward(open))
	return err
}

func (g *gateway) forward(ctx context.Context) toolscache.ResourceEventHandler {
	send := func(object any) {
		if missed, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		select {
		case g.events <- event.GenericEvent{Object: object.(client.Object)}:
		case <-ctx.Done():
		}
	}
	return toolscache.ResourceEventHandlerFuncs{AddFunc: send, DeleteFunc: send, UpdateFunc: func(before, after any) { send(before); send(after) }}
}

// shut publishes why there is no access, unless that is known.
func (g *gateway) shut(why string, hidden bool) {
	if current := g.current.Load(); current == nil || current.unserved != why {
		g.publish(&access{unserved: why, hidden: hidden})
	}
}

func (g *gateway) publish(next *access) {
	if last := g.current.Swap(next); last != nil && last.close != nil {
		last.close()
	}
	for _, listener := range g.listeners {
		signal(listener)
	}
}

func signal(listener chan<- event.GenericEvent) {
	select {
	case listener <- event.GenericEvent{}:
	default: // It has yet to hear of the last change, and will then see this one.
	}
}
