package engine

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// rebuild gives the core all that exists, and subscribes the loop to what follows.
func (e *Engine) rebuild(ctx context.Context) error {
	if err := e.catchUp(ctx); err != nil {
		return err
	}
	e.kinds.Watch(func(kind schema.GroupKind) { e.inbox.post(func() { e.recheckKind(ctx, kind) }) })
	if err := e.subscribe(ctx, e.cache, e.inputs(ctx)); err != nil {
		return err
	}
	e.inbox.drain()
	if known := e.watchNodesIfNeeded(ctx); known != nil {
		// Queues without a topology must neither get ahead of the rest, nor depend on them.
		select {
		case <-known:
		case <-time.After(nodesPatience):
		}
		e.inbox.drain()
	}
	return nil
}

// subscribe passes to the loop all that exists of each kind in turn, and what follows.
func (e *Engine) subscribe(ctx context.Context, source cache.Cache, inputs []input) error {
	for _, in := range inputs {
		informer, err := source.GetInformer(ctx, in.kind)
		if err != nil {
			return fmt.Errorf("watching %T: %w", in.kind, err)
		}
		subscription, err := informer.AddEventHandler(in.handler(e.inbox))
		if err != nil {
			return fmt.Errorf("watching %T: %w", in.kind, err)
		}
		select {
		case <-subscription.HasSyncedChecker().Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// catchUp waits until the cache holds every reservation that is stored now. A
// standby's cache counts as synced however far it lags, and deciding from it would
// give out again the quota that the last leader gave out last.
func (e *Engine) catchUp(ctx context.Context) error {
	const (
		step = 10 * time.Millisecond
		// The Workload that is awaited may be deleted first. Another is then chosen.
		patience = 2 * time.Second
	)
	return wait.PollUntilContextCancel(ctx, patience, true, func(ctx context.Context) (bool, error) {
		newest, err := e.newestWorkload(ctx)
		if err != nil {
			e.log.Error(err, "Cannot decide yet, since Workloads cannot be listed")
			return false, nil
		}
		if newest == nil {
			return true, nil
		}
		// A watch is in order, so a cache that has the newest has all the others.
		cached := func(ctx context.Context) (bool, error) {
			var wl kueue.Workload
			err := e.cache.Get(ctx, client.ObjectKeyFromObject(newest), &wl)
			return err == nil && !isNewer(newest, &wl), nil
		}
		return wait.PollUntilContextTimeout(ctx, step, patience, true, cached) == nil, nil
	})
}

// listPage is how many Workloads are listed at a time. A long backlog in one piece would be
// the process's peak of memory. The pages of one list all show the same moment.
const listPage = 500

// newestWorkload asks the API server which Workload changed last. It returns nil
// if there is none.
func (e *Engine) newestWorkload(ctx context.Context) (newest client.Object, err error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		var page metav1.PartialObjectMetadataList
		page.SetGroupVersionKind(kueue.GroupVersion.WithKind("WorkloadList"))
		return &page, e.uncached.List(ctx, &page, client.Limit(options.Limit), client.Continue(options.Continue))
	})
	pages.PageSize, pages.PageBufferSize = listPage, 0
	err = pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if wl := item.(client.Object); newest == nil || isNewer(wl, newest) {
			newest = wl
		}
		return nil
	})
	return newest, err
}

func isNewer(a, b metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}
