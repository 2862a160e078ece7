package jobstore

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

const (
	// mostRecent is how many of its own writes the store remembers until a cache shows them.
	mostRecent = 4096

	// fillPatience is how long a read waits for a cache that neither fills nor fails.
	fillPatience = 30 * time.Second
)

// shelf is the cache of one kind.
type shelf struct {
	Index
	informer toolscache.SharedIndexInformer
	recent   toolscache.MutationCache
	stop     context.CancelFunc

	// failure is that of the last list or watch, and failed is closed at the first.
	failure atomic.Pointer[error]
	failed  <-chan struct{}
}

func startShelf(ctx context.Context, server client.WithWatch, kind jobs.Kind) *shelf {
	s := &shelf{}
	ctx, s.stop = context.WithCancel(ctx)
	waiting, giveUp := context.WithCancel(ctx)
	s.failed = waiting.Done()
	s.informer = Feed{
		Client: server, Object: kind.NewObject(), List: kind.NewList(), Only: kind.Traits().Labels, Indexers: Indexers(kind),
		Note: func(_ string, err error) {
			if err == nil {
				s.failure.Store(nil)
			} else if s.failure.Swap(&err) == nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
				klog.FromContext(ctx).Error(err, "Cannot watch jobs", "kind", kind.GVK().GroupKind())
			}
			if err != nil {
				giveUp()
			}
		},
	}.Start(ctx)
	cached := s.informer.GetIndexer()
	s.recent = toolscache.NewIntegerResourceVersionMutationCacheWithOptions(klog.FromContext(ctx), cached,
		toolscache.MutationCacheOptions{Indexer: cached, MaxCacheSize: mostRecent})
	s.Index = Index{Kind: kind, Objects: s.recent}
	return s
}

// await returns once the cache has filled, or why it has not.
func (s *shelf) await(ctx context.Context) error {
	if s.informer.HasSynced() {
		return nil
	}
	select {
	case <-s.informer.HasSyncedChecker().Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.failed:
	case <-time.After(fillPatience):
	}
	cause := errors.New("its cache has not filled yet")
	if failure := s.failure.Load(); failure != nil {
		cause = *failure
	}
	// The cause is not wrapped, or a kind that is not found would pass for a job that is not.
	return fmt.Errorf("reading jobs of kind %s: %s", s.Kind.GVK().Kind, cause.Error())
}

func (s *shelf) tell(listener Listener) {
	// This fails only on a cache that has stopped, and so has nothing to tell.
	_, _ = s.informer.AddEventHandler(Handler(func(object client.Object, gone bool) { listener(s.Kind, object, gone) }))
}
