package fleet

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// watchSpan is how long the server keeps each watch open. Having to renew it is
// what shows that a quiet watch is alive, and that the hub may still make it.
const watchSpan = 20 * time.Second

// mirror caches one kind of a worker's objects, and knows whether it is keeping up.
type mirror struct {
	resource string
	object   client.Object
	empty    client.ObjectList
	only     client.MatchingLabels
	indexers toolscache.Indexers

	// fail, if set, is told when a list or a watch cannot be made. If the mirror is
	// dispensable, that leaves out a refusal of its kind.
	fail        func(error)
	dispensable bool

	store     toolscache.Indexer
	synced    func() bool
	startedAt time.Time

	// watchedAt is when the last watch opened, and failure is that of the last request.
	watchedAt atomic.Pointer[time.Time]
	failure   atomic.Pointer[error]
	// lapses counts the requests that have failed.
	lapses atomic.Int64
}

func (m *mirror) start(ctx context.Context, remote client.WithWatch, handler Handler) {
	informer := jobstore.Feed{
		Client: remote, Object: m.object, List: m.empty, Only: m.only, Indexers: m.indexers, WatchSeconds: new(int64(watchSpan.Seconds())),
		Note: func(verb string, err error) {
			// A mirror that was stopped has no more say in the connection.
			if ctx.Err() == nil {
				m.note(verb, err)
			}
		},
	}.Start(ctx)
	m.store, m.startedAt, m.synced = informer.GetIndexer(), time.Now(), func() bool { return false }
	// This fails only if ctx has ended already.
	if registration, err := informer.AddEventHandler(jobstore.Handler(handler)); err == nil {
		m.synced = registration.HasSynced
	}
}

func (m *mirror) note(verb string, err error) {
	if err == nil {
		if m.failure.Store(nil); verb == "watch" {
			m.watchedAt.Store(new(time.Now()))
		}
		return
	}
	m.lapses.Add(1)
	if m.failure.Store(&err); m.fail != nil && m.refused() == nil {
		m.fail(explain(verb, m.resource, err))
	}
}

func (m *mirror) failing() bool { return m.failure.Load() != nil }

// refused returns the worker's refusal of a kind that the connection can do without, or nil.
func (m *mirror) refused() error {
	if failure := m.failure.Load(); failure != nil && m.dispensable && isRefusal(*failure) {
		return *failure
	}
	return nil
}

// current reports whether the cache is filled and follows the worker.
func (m *mirror) current() bool {
	watchedAt := m.watchedAt.Load()
	return m.synced() && !m.failing() && watchedAt != nil && time.Since(*watchedAt) < watchSpan+probeTimeout
}

// stalled reports whether the cache should be following the worker by now, and is not.
func (m *mirror) stalled() bool {
	filling := m.watchedAt.Load() == nil || !m.synced()
	return !m.current() && m.refused() == nil && (!filling || time.Since(m.startedAt) > syncTimeout)
}

func (m *mirror) get(key types.NamespacedName) client.Object {
	item, _, _ := m.store.GetByKey(key.String())
	object, _ := item.(client.Object)
	return object
}

func (m *mirror) list() []client.Object {
	var objects []client.Object
	for _, item := range m.store.List() {
		if object, ok := item.(client.Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}
