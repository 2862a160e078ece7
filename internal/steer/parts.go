package steer

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// partsOf reads the objects that make up a job. There is at least one.
func partsOf(ctx context.Context, c client.Reader, job views.Job) ([]metav1.PartialObjectMetadata, error) {
	if !job.Object.PodGroup {
		object, err := get(ctx, c, job, job.Object)
		return []metav1.PartialObjectMetadata{object}, err
	}
	// A group has no UID but its Workload's.
	if _, err := get(ctx, c, job, workloadOf(job)); err != nil {
		return nil, err
	}
	// No selector will do, since a Pod may name its group in an annotation.
	var pods metav1.PartialObjectMetadataList
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := c.List(ctx, &pods, client.InNamespace(job.Namespace)); err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(pods.Items, func(pod metav1.PartialObjectMetadata) bool {
		ref := jobs.RefOf(jobs.Pod, &pod)
		return !ref.Group || ref.Name != job.Object.Name || pod.DeletionTimestamp != nil
	})
	if len(members) == 0 {
		return nil, conflict("%s has no Pods left", describe(job))
	}
	for i := range members {
		members[i].SetGroupVersionKind(jobs.Pod.GVK())
	}
	return members, nil
}

// get reads one of job's objects, and refuses a namesake.
func get(ctx context.Context, c client.Reader, job views.Job, which views.Object) (object metav1.PartialObjectMetadata, err error) {
	kind := schema.FromAPIVersionAndKind(which.APIVersion, which.Kind)
	object.SetGroupVersionKind(kind)
	if err := c.Get(ctx, client.ObjectKey{Namespace: job.Namespace, Name: which.Name}, &object); err != nil {
		return object, err
	}
	if object.UID != which.UID {
		return object, conflict("%s was replaced by another of the same name; look at that one, and try again", describe(job))
	}
	object.SetGroupVersionKind(kind)
	return object, nil
}

func workloadOf(job views.Job) views.Object {
	return views.Object{APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Name: job.Name, UID: job.UID}
}

func isWorkload(object views.Object) bool {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).GroupKind() == schema.GroupKind{Group: kueue.Group, Kind: "Workload"}
}

func describe(job views.Job) string {
	return jobs.Ref{Kind: schema.GroupKind{Kind: job.Object.Kind}, Namespace: job.Namespace, Name: job.Object.Name, Group: job.Object.PodGroup}.String()
}
