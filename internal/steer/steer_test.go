package steer

import (
	"context"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	builtin "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

var queued = map[string]string{kueue.QueueLabel: "main"}

func hubWith(t *testing.T, objects ...client.Object) *fake.ClientBuilder {
	t.Helper()
	scheme, kinds := runtime.NewScheme(), runtime.NewSchemeBuilder(builtin.AddToScheme, kueue.AddToScheme, regatta.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...)
}

func train(labels map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "team", Name: "train", UID: "owner", Labels: labels}
}

func shown(apiVersion, kind string) views.Job {
	return views.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "asked", UID: "workload"}, State: views.Running,
		Object: views.Object{APIVersion: apiVersion, Kind: kind, Name: "train", UID: "owner"},
	}
}

func TestOnlyAnOwnerThatPointsBackCounts(t *testing.T) {
	hub := hubWith(t, &regatta.JobKind{ObjectMeta: metav1.ObjectMeta{Name: "renders.example.com"}, Spec: regatta.JobKindSpec{Kind: "Render"}}).Build()
	for name, c := range map[string]struct {
		apiVersion, kind            string
		labels                      map[string]string
		named, clusterScoped, wants bool
	}{
		"a queued Job":             {apiVersion: "batch/v1", kind: "Job", labels: queued, wants: true},
		"a Job with no queue":      {apiVersion: "batch/v1", kind: "Job", named: true, wants: true},
		"an unrelated Job":         {apiVersion: "batch/v1", kind: "Job"},
		"its prebuilt Workload":    {apiVersion: "batch/v1", kind: "Job", labels: map[string]string{kueue.PrebuiltWorkloadLabel: "asked"}, wants: true},
		"another prebuilt one":     {apiVersion: "batch/v1", kind: "Job", labels: map[string]string{kueue.PrebuiltWorkloadLabel: "other", kueue.QueueLabel: "main"}},
		"a Secret":                 {apiVersion: "v1", kind: "Secret", named: true},
		"a Deployment":             {apiVersion: "apps/v1", kind: "Deployment", labels: queued},
		"a Pod that is not queued": {apiVersion: "v1", kind: "Pod", named: true},
		"a declared kind":          {apiVersion: "example.com/v1", kind: "Render", named: true, wants: true},
		"another custom resource":  {apiVersion: "example.com/v1", kind: "Database", named: true},
		"one in no namespace":      {apiVersion: "example.com/v1", kind: "Render", labels: queued, clusterScoped: true},
		"another Workload":         {apiVersion: kueue.GroupVersion.String(), kind: "Workload", labels: queued},
	} {
		job, object := shown(c.apiVersion, c.kind), &metav1.PartialObjectMetadata{ObjectMeta: train(c.labels)}
		if c.named {
			job.Name = jobs.WorkloadNameFor(kindOf(job.Object), object)
		}
		if c.clusterScoped {
			object.Namespace = ""
		}
		if got, err := pointsBack(t.Context(), hub, job, object); got != c.wants || err != nil {
			t.Errorf("%s: got %t and %v, want %t", name, got, err, c.wants)
		}
	}
}

func TestNoActionTouchesASecret(t *testing.T) {
	hub, job := hubWith(t, &corev1.Secret{ObjectMeta: train(nil)}).Build(), shown("v1", "Secret")
	for _, err := range []error{Cancel(t.Context(), hub, job), Preempt(t.Context(), hub, job), Reprioritize(t.Context(), hub, job, Priority{Class: "high"})} {
		if !apierrors.IsConflict(err) || !strings.Contains(err.Error(), "is not its job") {
			t.Errorf("Got %v, want a refusal", err)
		}
	}
}

// A real server cannot be made to write between a read and a delete.
func TestCancelLooksAgainAtAJobThatChanges(t *testing.T) {
	for condition, stays := range map[batchv1.JobConditionType]bool{batchv1.JobComplete: true, batchv1.JobFailureTarget: true, batchv1.JobSuspended: false} {
		job := &batchv1.Job{ObjectMeta: train(queued)}
		hub := hubWith(t, job).WithInterceptorFuncs(interceptor.Funcs{
			Delete: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.DeleteOption) error {
				if len(job.Status.Conditions) == 0 {
					job.Status.Conditions = []batchv1.JobCondition{{Type: condition, Status: corev1.ConditionTrue}}
					if err := c.Status().Update(ctx, job); err != nil {
						return err
					}
				}
				return c.Delete(ctx, object, options...)
			},
		}).Build()
		err := Cancel(t.Context(), hub, shown("batch/v1", "Job"))
		if found := hub.Get(t.Context(), client.ObjectKeyFromObject(job), job) == nil; found != stays || apierrors.IsConflict(err) != stays {
			t.Errorf("%s: found is %t, with the error %v", condition, found, err)
		}
	}
}

func TestAnotherKindHasEndedWithItsWorkload(t *testing.T) {
	job := shown("example.com/v1", "Render")
	wl := &kueue.Workload{ObjectMeta: job.ObjectMeta}
	wl.Status.Conditions = []metav1.Condition{{Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue, Reason: "Succeeded"}}
	err := checkUnfinished(t.Context(), hubWith(t, wl).Build(), job, []client.Object{&metav1.PartialObjectMetadata{}})
	if !apierrors.IsConflict(err) {
		t.Errorf("Got %v, want a conflict", err)
	}
}
