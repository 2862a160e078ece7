package armada

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type pointer[T any] interface {
	*T
	client.Object
}

type getter interface {
	Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error
}

// get returns nil if there is no such object.
func get[T any, P pointer[T]](ctx context.Context, from getter, key client.ObjectKey) (P, error) {
	// The name may come from a label that nothing has checked yet.
	if !isName(key.Name) {
		return nil, nil
	}
	object := P(new(T))
	switch err := from.Get(ctx, key, object); {
	case err == nil:
		return object, nil
	case client.IgnoreNotFound(err) == nil:
		return nil, nil
	default:
		return nil, fmt.Errorf("reading %T %q: %w", object, key.Name, err)
	}
}

// reader never waits for a cache to fill, since webhooks are called before that.
type reader struct {
	cache  cache.Cache
	server client.Reader
	// trustsAbsence is for what is usually absent. Otherwise the server is asked, since
	// a queue is often applied in the same breath as its first job.
	trustsAbsence bool
}

func (r reader) Get(ctx context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if r.holding(ctx, object) == r.cache {
		if err := r.cache.Get(ctx, key, object); err == nil || r.trustsAbsence && client.IgnoreNotFound(err) == nil {
			return err
		}
	}
	return r.server.Get(ctx, key, object)
}

// holding returns the cache if it has all objects of that kind, and otherwise the server.
func (r reader) holding(ctx context.Context, kind client.Object) client.Reader {
	if informer, err := r.cache.GetInformer(ctx, kind, cache.BlockUntilSynced(false)); err == nil && informer.HasSynced() {
		return r.cache
	}
	return r.server
}

func (r reader) trusting() reader {
	r.trustsAbsence = true
	return r
}
