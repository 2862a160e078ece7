package jobstore

import (
	"context"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/compact"
)

// Feed describes an informer that tells its owner how each request went. A plain one
// retries in silence while it looks synced.
type Feed struct {
	Client   client.WithWatch
	Object   client.Object
	List     client.ObjectList
	Only     client.MatchingLabels
	Indexers toolscache.Indexers

	// WatchSeconds, if set, is how long the server keeps each watch open.
	WatchSeconds *int64

	// Note is given the verb and the error, or nil, of each list and watch. Nothing else reports them.
	Note func(verb string, err error)
}

// Start returns the informer, which runs until ctx ends.
func (f Feed) Start(ctx context.Context) toolscache.SharedIndexInformer {
	source := &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			// Version "0" would accept a list of any age.
			raw.ResourceVersion = ""
			list, _ := f.List.DeepCopyObject().(client.ObjectList)
			err := f.Client.List(ctx, list, f.Only, &client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue})
			f.Note("list", err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			if f.WatchSeconds != nil {
				raw.TimeoutSeconds = f.WatchSeconds
			}
			stream, err := f.Client.Watch(ctx, f.List, f.Only, &client.ListOptions{Raw: &raw})
			f.Note("watch", err)
			return stream, err
		},
	}
	informer := toolscache.NewSharedIndexInformer(listThenWatch{source}, f.Object, 0, f.Indexers)
	// These fail only on an informer that runs.
	utilruntime.Must(informer.SetTransform(compact.Transform))
	utilruntime.Must(informer.SetWatchErrorHandlerWithContext(func(context.Context, *toolscache.Reflector, error) {}))
	go informer.RunWithContext(logr.NewContext(ctx, logr.Discard()))
	return informer
}

// listThenWatch opts out of streamed lists, so that a refused watch is always a
// fault and never a server that lacks the feature.
type listThenWatch struct{ *toolscache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// Handler passes each object that an informer gains, changes or loses to tell.
func Handler(tell func(object client.Object, gone bool)) toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(item any) { tell(item.(client.Object), false) },
		UpdateFunc: func(old, item any) {
			// A watch that was interrupted shows a namesake as an update.
			if before := old.(client.Object); before.GetUID() != item.(client.Object).GetUID() {
				tell(before, true)
			}
			tell(item.(client.Object), false)
		},
		DeleteFunc: func(item any) {
			if missed, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
				item = missed.Obj
			}
			if object, ok := item.(client.Object); ok {
				tell(object, true)
			}
		},
	}
}
