package reads

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Requests fills list from a cache, and returns a request for each item that is wanted.
// wanted must not change its argument. A failure is logged, since a watch cannot return one.
func Requests[P client.Object](ctx context.Context, cache client.Reader, list client.ObjectList, wanted func(P) bool, matching ...client.ListOption) (requests []reconcile.Request) {
	err := cache.List(ctx, list, append(matching, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			if object := item.(P); wanted(object) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot find what a change concerns")
	}
	return requests
}

// Every returns a handler by which any change concerns all cached objects of blank's kind.
func Every(cache client.Reader, blank client.ObjectList) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return Requests(ctx, cache, blank.DeepCopyObject().(client.ObjectList), func(client.Object) bool { return true })
	})
}
