package jobs

import (
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// State says what can be known about the jobs of a kind.
type State int

const (
	// Served means that they can be read and changed.
	Served State = iota
	// Absent means that the cluster has no such kind, and so no such jobs.
	Absent
	// Blocked means that there may be some, which cannot be read or changed.
	Blocked
)

// Entry is a kind that has a definition, and how it stands on this cluster.
type Entry struct {
	Kind  Kind
	State State

	// Reason and Why give the cause and the fix, unless it is served.
	Reason, Why string

	// Resource is the kind's plural, and InlineStatus says that it has no status subresource.
	Resource     string
	InlineStatus bool
}

// GroupResource names the entry's objects as the API and RBAC do.
func (e Entry) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: e.Kind.GVK().Group, Resource: e.Resource}
}

// Registry holds the kinds that have a definition, which come and go at run time.
// It is safe for concurrent use.
type Registry struct {
	external []schema.GroupKind

	mu       sync.RWMutex
	entries  map[schema.GroupKind]Entry
	watchers []func(schema.GroupKind)
}

// NewRegistry returns a registry in which those kinds are served. The external ones,
// written Kind.version.group, are those that other controllers serve.
func NewRegistry(external []string, served ...Kind) *Registry {
	r := &Registry{entries: map[schema.GroupKind]Entry{}}
	for _, name := range external {
		if gvk, _ := schema.ParseKindArg(name); gvk != nil {
			r.external = append(r.external, gvk.GroupKind())
		}
	}
	for _, kind := range served {
		r.entries[kind.GVK().GroupKind()] = Entry{Kind: kind, Resource: kind.Traits().Resource}
	}
	return r
}

// Replace makes entries all that there are, and tells the watchers of each kind that this changes.
func (r *Registry) Replace(entries []Entry) {
	next := map[schema.GroupKind]Entry{}
	for _, entry := range entries {
		next[entry.Kind.GVK().GroupKind()] = entry
	}
	r.mu.Lock()
	before, watchers := r.entries, r.watchers
	r.entries = next
	r.mu.Unlock()

	either := maps.Clone(before)
	maps.Copy(either, next)
	for kind := range either {
		if before[kind] != next[kind] {
			for _, watcher := range watchers {
				watcher(kind)
			}
		}
	}
}

// Watch has watcher called after each change to a kind's entry. It must not block.
func (r *Registry) Watch(watcher func(schema.GroupKind)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watchers = append(r.watchers, watcher)
}

// Entry returns how a kind stands, and whether it has a definition. The version plays
// no part, since an object can be read at any version that is served.
func (r *Registry) Entry(kind schema.GroupKind) (Entry, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	entry, defined := r.entries[kind]
	return entry, defined
}

// Entries returns every entry, in the order of their names.
func (r *Registry) Entries() []Entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.SortedFunc(maps.Values(r.entries), func(a, b Entry) int {
		return strings.Compare(a.GroupResource().String(), b.GroupResource().String())
	})
}

// Lookup returns the kind if it is known which of its jobs exist, and otherwise nil.
func (r *Registry) Lookup(kind schema.GroupKind) Kind {
	if entry, defined := r.Entry(kind); defined && entry.State != Blocked {
		return entry.Kind
	}
	return nil
}

// Queued is [Registry.Lookup] for the kinds whose jobs Regatta itself starts and stops.
func (r *Registry) Queued(name schema.GroupKind) Kind {
	if kind := r.Lookup(name); kind != nil && !kind.Traits().External {
		return kind
	}
	return nil
}

// QueuedOwner returns the job that a Workload belongs to, and whether Regatta starts and stops it.
func (r *Registry) QueuedOwner(wl metav1.Object) (Ref, bool) {
	owner, has := OwnerOf(wl)
	return owner, has && r.Queued(owner.Kind) != nil
}
