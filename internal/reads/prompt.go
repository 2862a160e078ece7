package reads

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
)

// Prompt never waits for a cache to fill, since webhooks are called before that. It also
// asks the API server for what the cache lacks, since a queue is often applied in the
// same breath as its first job.
type Prompt struct {
	cache         cache.Cache
	server        client.Reader
	trustsAbsence bool
}

// NewPrompt returns a reader of c.
func NewPrompt(c cluster.Cluster) Prompt {
	return Prompt{cache: c.GetCache(), server: c.GetAPIReader()}
}

// Trusting returns a reader for what is usually absent, which takes a full cache's word for that.
func (p Prompt) Trusting() Prompt {
	p.trustsAbsence = true
	return p
}

// Get implements [Getter].
func (p Prompt) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if p.cached(ctx, object) {
		if err := p.cache.Get(ctx, key, object, options...); err == nil || p.trustsAbsence && client.IgnoreNotFound(err) == nil {
			return err
		}
	}
	return p.server.Get(ctx, key, object, options...)
}

// Holding returns the cache if it has all objects of that kind, and otherwise the API server.
func (p Prompt) Holding(ctx context.Context, kind client.Object) client.Reader {
	if p.cached(ctx, kind) {
		return p.cache
	}
	return p.server
}

func (p Prompt) cached(ctx context.Context, kind client.Object) bool {
	informer, err := p.cache.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	return err == nil && informer.HasSynced()
}
