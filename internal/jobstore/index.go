package jobstore

import (
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

const byGroup, byWorkload = "group", "workload"

// Indexers returns what an informer of that kind needs to serve as an [Index].
func Indexers(kind jobs.Kind) toolscache.Indexers {
	return toolscache.Indexers{
		byGroup: func(item any) ([]string, error) {
			if ref := jobs.RefOf(kind, item.(jobs.Object)); ref.Group {
				return []string{keyOf(ref.Namespace, ref.Name)}, nil
			}
			return nil, nil
		},
		byWorkload: func(item any) ([]string, error) {
			object := item.(jobs.Object)
			return []string{keyOf(object.GetNamespace(), jobs.WantedWorkload(kind, object))}, nil
		},
	}
}

// Index puts jobs together from the cached objects of one kind.
type Index struct {
	Kind    jobs.Kind
	Objects interface {
		GetByKey(key string) (item any, exists bool, err error)
		ByIndex(name, value string) ([]any, error)
	}
}

// Job returns the job of that name, or nil.
func (i Index) Job(ref jobs.Ref) jobs.Job {
	var items []any
	if key := keyOf(ref.Namespace, ref.Name); ref.Group {
		items, _ = i.Objects.ByIndex(byGroup, key)
	} else if item, exists, _ := i.Objects.GetByKey(key); exists {
		items = []any{item}
	}
	return assemble(i.Kind, ref, objectsOf(items))
}

// Naming returns the jobs that ask for that Workload or would be given it.
func (i Index) Naming(workload types.NamespacedName) (found []jobs.Job) {
	items, _ := i.Objects.ByIndex(byWorkload, workload.String())
	parts := map[jobs.Ref][]jobs.Object{}
	for _, object := range objectsOf(items) {
		ref := jobs.RefOf(i.Kind, object)
		parts[ref] = append(parts[ref], object)
	}
	for ref, objects := range parts {
		found = append(found, assemble(i.Kind, ref, objects))
	}
	return found
}

// assemble returns nil if there are no objects, or if the one of that name is a part of another job.
func assemble(kind jobs.Kind, ref jobs.Ref, objects []jobs.Object) jobs.Job {
	if len(objects) == 0 || jobs.RefOf(kind, objects[0]) != ref {
		return nil
	}
	// They were decoded into the kind's own type.
	job, _ := kind.Read(objects...)
	return job
}

func objectsOf(items []any) []jobs.Object {
	objects := make([]jobs.Object, len(items))
	for i, item := range items {
		objects[i] = item.(jobs.Object)
	}
	return objects
}

func keyOf(namespace, name string) string { return namespace + "/" + name }
