package steer

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// Check returns an error unless job's objects are what its Workload says, and a job.
func Check(ctx context.Context, c client.Reader, job views.Job) error {
	_, err := partsOf(ctx, c, job)
	return err
}

// partsOf reads the objects that make up a job. There is at least one.
func partsOf(ctx context.Context, c client.Reader, job views.Job) ([]client.Object, error) {
	if !job.Object.PodGroup {
		object, err := get(ctx, c, job, job.Object)
		if err != nil {
			return nil, err
		}
		return []client.Object{object}, checkOwner(ctx, c, job, object)
	}
	// A group has no UID but its Workload's.
	if _, err := get(ctx, c, job, workloadOf(job)); err != nil {
		return nil, err
	}
	// No selector will do, since a Pod may name its group in an annotation.
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(job.Namespace)); err != nil {
		return nil, err
	}
	var members []client.Object
	for i := range pods.Items {
		pod := &pods.Items[i]
		if ref := jobs.RefOf(jobs.Pod, pod); ref.Group && ref.Name == job.Object.Name && pod.DeletionTimestamp == nil {
			members = append(members, pod)
		}
	}
	if len(members) == 0 {
		return nil, conflict("%s has no Pods left", describe(job))
	}
	return members, nil
}

// get reads one of job's objects, and refuses a namesake. Of a kind whose status means nothing here, it reads only the metadata.
func get(ctx context.Context, c client.Reader, job views.Job, which views.Object) (object client.Object, err error) {
	switch kind := kindOf(which); {
	case kind == jobs.Batch.GVK():
		object = &batchv1.Job{}
	case kind == jobs.Pod.GVK():
		object = &corev1.Pod{}
	case isWorkload(which):
		object = &kueue.Workload{}
	default:
		object = &metav1.PartialObjectMetadata{}
		object.GetObjectKind().SetGroupVersionKind(kind)
		defer object.GetObjectKind().SetGroupVersionKind(kind)
	}
	if err := c.Get(ctx, client.ObjectKey{Namespace: job.Namespace, Name: which.Name}, object); err != nil {
		return nil, err
	}
	if object.GetUID() != which.UID {
		return nil, conflict("%s was replaced by another of the same name; look at that one, and try again", describe(job))
	}
	return object, nil
}

func kindOf(object views.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
}

func workloadOf(job views.Job) views.Object {
	return views.Object{APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Name: job.Name, UID: job.UID}
}

func isWorkload(object views.Object) bool {
	return kindOf(object).GroupKind() == schema.GroupKind{Group: kueue.Group, Kind: "Workload"}
}

func describe(job views.Job) string {
	return jobs.Ref{Kind: schema.GroupKind{Kind: job.Object.Kind}, Namespace: job.Namespace, Name: job.Object.Name, Group: job.Object.PodGroup}.String()
}
