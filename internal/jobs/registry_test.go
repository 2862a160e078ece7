package jobs

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type madeUpKind struct{ batchKind }

func (madeUpKind) GVK() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "example.com", Version: "v2", Kind: "Render"}
}

func TestKindsComeAndGo(t *testing.T) {
	registry := NewRegistry(nil, Batch)
	var changed []string
	registry.Watch(func(kind schema.GroupKind) { changed = append(changed, kind.Kind) })
	owned := &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{
		{APIVersion: "batch/v1", Kind: "Job", Name: "bystander"},
		{APIVersion: "example.com/v1", Kind: "Render", Name: "scene", Controller: new(true)},
	}}
	batch := registry.Entries()[0]
	for _, step := range []struct {
		name             string
		entries          []Entry
		queued, unserved bool
	}{
		{"defined", []Entry{batch, {Kind: madeUpKind{}}}, true, false},
		{"without its CRD", []Entry{batch, {Kind: madeUpKind{}, State: Absent}}, true, false},
		{"without permission", []Entry{batch, {Kind: madeUpKind{}, State: Blocked}}, false, true},
		{"undefined", []Entry{batch}, false, false},
	} {
		changed = nil
		registry.Replace(step.entries)
		registry.Replace(step.entries)
		expect(t, step.name+": kinds that changed", changed, []string{"Render"})
		owner, queued := registry.QueuedOwner(owned)
		expect(t, step.name+": owner", owner.Name, "scene")
		expect(t, step.name+": queued and unserved", []bool{queued, registry.UnservedOwner(owned) != nil}, []bool{step.queued, step.unserved})
	}
}
