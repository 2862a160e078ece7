package jobstore

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Uncached returns a reader that asks server. Of a group it takes only the parts that match.
func Uncached(kinds *jobs.Registry, server client.Reader, matching ...client.ListOption) Reader {
	return uncached{kinds, server, matching}
}

type uncached struct {
	kinds    *jobs.Registry
	server   client.Reader
	matching []client.ListOption
}

func (u uncached) Get(ctx context.Context, ref jobs.Ref) (jobs.Job, error) {
	kind := u.kinds.Lookup(ref.Kind)
	if kind == nil {
		return nil, fmt.Errorf("the kind %s is no longer served", ref.Kind)
	}
	if !ref.Group {
		object := kind.NewObject()
		if err := u.server.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, object); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return assemble(kind, ref, []jobs.Object{object}), nil
	}

	list, options := kind.NewList(), []client.ListOption{
		client.InNamespace(ref.Namespace), client.MatchingLabels(kind.Traits().Labels), client.MatchingLabels{kueue.PodGroupNameLabel: ref.Name},
	}
	if err := u.server.List(ctx, list, append(options, u.matching...)...); err != nil {
		return nil, err
	}
	var parts []jobs.Object
	err := meta.EachListItem(list, func(item runtime.Object) error {
		parts = append(parts, item.(jobs.Object))
		return nil
	})
	return assemble(kind, ref, parts), err
}

// Mapper returns a mapper that knows the registry's kinds without asking any API server,
// even those that this cluster lacks, and leaves the others to rest.
func Mapper(kinds *jobs.Registry, rest meta.RESTMapper) meta.RESTMapper { return mapper{rest, kinds} }

type mapper struct {
	meta.RESTMapper
	kinds *jobs.Registry
}

func (m mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	entry, _ := m.kinds.Entry(kind)
	if entry.Resource == "" || len(versions) == 0 {
		return m.RESTMapper.RESTMapping(kind, versions...)
	}
	gvk := kind.WithVersion(versions[0])
	return &meta.RESTMapping{GroupVersionKind: gvk, Resource: gvk.GroupVersion().WithResource(entry.Resource), Scope: meta.RESTScopeNamespace}, nil
}
