package dispatch

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// A real server's cache cannot be made to lag on demand.
func TestADeletedWorkloadFindsTheJobThatTheCacheLacks(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "train", UID: "new"}}
	namesake := job.DeepCopy()
	namesake.UID = "old"
	for name, test := range map[string]struct {
		cached, stored []client.Object
		deleted, found bool
	}{
		"the cache lags":            {stored: []client.Object{job}, deleted: true, found: true},
		"it still shows a namesake": {cached: []client.Object{namesake}, stored: []client.Object{job}, deleted: true, found: true},
		"the job is really gone":    {stored: []client.Object{namesake}, deleted: true},
		"a live Workload can wait":  {stored: []client.Object{job}},
	} {
		t.Run(name, func(t *testing.T) {
			wl := &kueue.Workload{
				ObjectMeta: metav1.ObjectMeta{Namespace: "team", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, jobs.Batch.GVK())}},
				Status:     kueue.WorkloadStatus{Conditions: []metav1.Condition{{Type: regatta.WorkloadPlaced, Status: metav1.ConditionTrue}}},
			}
			if test.deleted {
				wl.DeletionTimestamp = new(metav1.Now())
			}
			kinds := jobs.NewRegistry(nil, jobs.Batch)
			seen := &observation{key: client.ObjectKeyFromObject(wl), World: race.World{Workload: wl}}
			if err := seen.findJob(t.Context(), kinds, jobstore.Uncached(kinds, holding(test.cached)), jobstore.Uncached(kinds, holding(test.stored))); err != nil {
				t.Fatal(err)
			}
			if found := seen.Job != nil; found != test.found {
				t.Errorf("The job is found: %t, want %t", found, test.found)
			}
		})
	}
}

func holding(objects []client.Object) client.Reader {
	builder := fake.NewClientBuilder()
	for _, object := range objects {
		builder.WithObjects(object.DeepCopyObject().(client.Object))
	}
	return builder.Build()
}
