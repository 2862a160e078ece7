package jobcontroller

import (
	"context"
	"reflect"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/worker/internal/jobscope"
)

// frozen is a view of a cluster that never catches up, which no real cache can be
// made to be. Its indexes are empty, and it only counts the writes.
type frozen struct {
	client.Client
	objects []client.Object
	writes  int
}

func (f *frozen) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, object := range f.objects {
		if object.GetName() == key.Name {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(object.DeepCopyObject()).Elem())
			return nil
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (f *frozen) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func (f *frozen) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	f.writes++
	return nil
}

func (f *frozen) Delete(context.Context, client.Object, ...client.DeleteOption) error {
	f.writes++
	return nil
}

func (f *frozen) store() frozenJobs { return frozenJobs{jobstore.Uncached(batchOnly, f), f} }

var batchOnly = jobs.NewRegistry(nil, jobs.Batch)

type frozenJobs struct {
	jobstore.Reader
	view *frozen
}

func (frozenJobs) Naming(client.Object) ([]jobs.Job, bool) { return nil, true }

func (f frozenJobs) Apply(_ context.Context, _ jobs.Kind, edits []jobs.Edit) error {
	f.view.writes += len(edits)
	return nil
}

func viewOf(objects ...client.Object) *frozen { return &frozen{objects: objects} }

func TestOnlyTheServersWordStopsARunningJob(t *testing.T) {
	started, waiting := tell(running), tell().wl
	for stops, server := range []*frozen{viewOf(started.wl), viewOf(waiting)} {
		cache := viewOf(started.batch, waiting)
		r := &reconciler{
			cluster:  &cluster{cache: cache, client: cache, server: server, jobs: cache.store(), scope: &jobscope.Scope{}},
			notifier: &notifier{recorder: &events.FakeRecorder{}, latest: map[jobs.Ref]told{}},
		}
		if _, err := r.Reconcile(t.Context(), jobs.RefTo(started.job)); err != nil || cache.writes != stops {
			t.Errorf("%d writes and error %v, want %d", cache.writes, err, stops)
		}
	}
}

func TestWorkloadIsDeletedOnceTheServerLacksItsJob(t *testing.T) {
	s := tell(running)
	namesake := s.batch.DeepCopy()
	namesake.UID = "another"
	for name, tc := range map[string]struct {
		server  *frozen
		deletes int
	}{
		"the cache lags":      {viewOf(s.batch), 0},
		"the job is gone":     {viewOf(), 1},
		"the job is replaced": {viewOf(namesake), 1},
	} {
		cache := viewOf()
		r := &jobless{cluster: &cluster{cache: cache, client: cache, jobs: cache.store()}, kinds: batchOnly, stored: tc.server.store()}
		if _, err := r.Reconcile(t.Context(), s.wl); err != nil || cache.writes != tc.deletes {
			t.Errorf("%s: %d writes and error %v, want %d", name, cache.writes, err, tc.deletes)
		}
	}
}
