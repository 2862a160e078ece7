// Package jobstore reads and writes the jobs of this cluster, whatever their kinds.
//
// Start at [Store]. Callers can rely on three things:
//   - Its caches come and go with the kinds in the registry.
//   - A cached read never predates a change that was made through it.
//   - A kind whose cache cannot fill gives an error. It never looks empty, nor holds up another.
package jobstore

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// Reader finds jobs. Their objects may be shared with a cache.
type Reader interface {
	// Get returns nil if there is no such job.
	Get(context.Context, jobs.Ref) (jobs.Job, error)
}

// Store caches the jobs of each kind that is served. It is safe for concurrent use.
type Store struct {
	kinds  *jobs.Registry
	server client.WithWatch
	writer client.Client

	// lifetime bounds the caches, which outlive the call that starts them.
	lifetime context.Context

	mu        sync.Mutex
	shelves   map[schema.GroupKind]*shelf
	listeners []Listener
}

// New returns a store that follows kinds until ctx ends.
func New(ctx context.Context, c cluster.Cluster, kinds *jobs.Registry) (*Store, error) {
	server, err := client.NewWithWatch(c.GetConfig(), client.Options{Scheme: c.GetScheme(), HTTPClient: c.GetHTTPClient(), Mapper: Mapper(kinds, c.GetRESTMapper())})
	if err != nil {
		return nil, err
	}
	s := &Store{
		kinds: kinds, server: server, writer: client.WithFieldOwner(server, regatta.FieldManager),
		lifetime: ctx, shelves: map[schema.GroupKind]*shelf{},
	}
	kinds.Watch(func(kind schema.GroupKind) { s.shelfOf(kind) })
	return s, nil
}

// Kinds returns the registry that the store follows.
func (s *Store) Kinds() *jobs.Registry { return s.kinds }

// Uncached returns a reader that asks the API server each time.
func (s *Store) Uncached() Reader { return Uncached(s.kinds, s.server) }

// Get implements [Reader]. A kind that is not served has no jobs.
func (s *Store) Get(ctx context.Context, ref jobs.Ref) (jobs.Job, error) {
	shelf := s.shelfOf(ref.Kind)
	if shelf == nil {
		return nil, nil
	}
	if err := shelf.await(ctx); err != nil {
		return nil, err
	}
	return shelf.Job(ref), nil
}

// Peek returns the job if a cache has it now, and otherwise nil.
func (s *Store) Peek(ref jobs.Ref) jobs.Job {
	if shelf := s.shelfOf(ref.Kind); shelf != nil {
		return shelf.Job(ref)
	}
	return nil
}

// Naming returns the jobs that ask for wl or would be given it. It does not wait for a cache
// to fill, and reports whether all have that could hold one.
func (s *Store) Naming(wl client.Object) (found []jobs.Job, complete bool) {
	kind, complete := jobs.KindServedBy(wl), true
	for _, shelf := range s.all() {
		complete = complete && (shelf.informer.HasSynced() || !kind.Empty() && kind != shelf.Kind.GVK().GroupKind())
		found = append(found, shelf.Naming(client.ObjectKeyFromObject(wl))...)
	}
	return found, complete
}

// In names the cached jobs of a namespace, or of all.
func (s *Store) In(namespace string) (refs []jobs.Ref) {
	for _, shelf := range s.all() {
		for _, object := range objectsOf(shelf.informer.GetStore().List()) {
			if namespace == metav1.NamespaceAll || object.GetNamespace() == namespace {
				refs = append(refs, jobs.RefOf(shelf.Kind, object))
			}
		}
	}
	return refs
}

// Failing reports whether the last attempt to list or watch that kind failed.
func (s *Store) Failing(kind schema.GroupKind) bool {
	shelf := s.shelfOf(kind)
	return shelf != nil && shelf.failure.Load() != nil
}

// Apply makes the edits of a job of that kind, in order, each on the version that it was decided on.
func (s *Store) Apply(ctx context.Context, kind jobs.Kind, edits []jobs.Edit) error {
	entry, _ := s.kinds.Entry(kind.GVK().GroupKind())
	for _, edit := range edits {
		var err error
		switch {
		case edit.After == nil:
			only := client.Preconditions{UID: new(edit.Before.GetUID()), ResourceVersion: new(edit.Before.GetResourceVersion())}
			err = s.writer.Delete(ctx, edit.Before, only, client.PropagationPolicy(metav1.DeletePropagationBackground))
		case edit.Status && !entry.InlineStatus:
			err = writes.Status(ctx, s.writer, edit.Before, edit.After)
		default:
			err = writes.Object(ctx, s.writer, edit.Before, edit.After)
		}
		if err != nil {
			return err
		}
		if shelf := s.shelfOf(kind.GVK().GroupKind()); shelf != nil && edit.After != nil {
			edit.After.SetManagedFields(nil)
			shelf.recent.Mutation(edit.After)
		}
	}
	return nil
}

// shelfOf returns the cache of a kind, or nil if it is not served. It first brings that cache
// in line with the registry, whose word a caller may have heard before the store has.
func (s *Store) shelfOf(name schema.GroupKind) *shelf {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, defined := s.kinds.Entry(name)
	served, current := defined && entry.State == jobs.Served, s.shelves[name]
	if current != nil && (!served || current.Kind != entry.Kind) {
		current.stop()
		delete(s.shelves, name)
	}
	if served && s.shelves[name] == nil {
		s.shelves[name] = startShelf(s.lifetime, s.server, entry.Kind)
		for _, listener := range s.listeners {
			s.shelves[name].tell(listener)
		}
	}
	return s.shelves[name]
}

func (s *Store) all() (shelves []*shelf) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, shelf := range s.shelves {
		shelves = append(shelves, shelf)
	}
	return shelves
}
