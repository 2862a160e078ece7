package jobwebhook

import (
	"context"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// mutate gives a new job its defaults and holds it back, if it is one to manage.
func (w *webhooks) mutate(ctx context.Context, job, _ jobs.Job) (admission.Response, error) {
	defaulted, _ := job.Object().DeepCopyObject().(jobs.Object)
	if err := defaultLabel[kueue.LocalQueue](ctx, w.scope, defaulted, kueue.QueueLabel, defaultQueue(defaulted)); err != nil {
		return admission.Response{}, err
	}
	if managed, err := w.scope.Manages(ctx, defaulted); !managed {
		return admission.Allowed(""), err
	}

	// What a hub sent runs here, and as it was sent.
	if !jobs.FromHub(defaulted) && jobs.PrebuiltName(defaulted) == "" {
		defaultClass := client.ObjectKey{Name: kueue.DefaultWorkloadPriorityClassName}
		if err := defaultLabel[kueue.WorkloadPriorityClass](ctx, w.scope, defaulted, kueue.WorkloadPriorityClassLabel, defaultClass); err != nil {
			return admission.Response{}, err
		}
	}
	if w.isHub {
		request, err := admission.RequestFromContext(ctx)
		if err != nil {
			return admission.Response{}, err
		}
		defaulted.SetAnnotations(labels.Merge(defaulted.GetAnnotations(), labels.Set{regatta.SubmitterAnnotation: request.UserInfo.Username}))
	}
	var managedBy string
	if w.isHub && !jobs.FromHub(defaulted) && job.ManagedBy() == "" {
		dispatched, err := w.dispatches(ctx, client.ObjectKey{Namespace: defaulted.GetNamespace(), Name: jobs.QueueName(defaulted)})
		if err != nil {
			return admission.Response{}, err
		}
		if dispatched {
			managedBy = kueue.MultiKueueControllerName
		}
	}
	labelled, err := job.Kind().Read(defaulted)
	if err != nil {
		return admission.Response{}, err
	}
	return patch(job.Object(), labelled.Held(managedBy))
}

func defaultQueue(job jobs.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: job.GetNamespace(), Name: kueue.DefaultLocalQueueName}
}

// defaultLabel makes a label that is not set name the T at key, if that exists.
func defaultLabel[T any, P reads.Pointer[T]](ctx context.Context, from reads.Getter, job jobs.Object, label string, key client.ObjectKey) error {
	if job.GetLabels()[label] != "" {
		return nil
	}
	object, err := reads.Find[T, P](ctx, from, key)
	if object != nil {
		job.SetLabels(labels.Merge(job.GetLabels(), labels.Set{label: key.Name}))
	}
	return err
}

// dispatches reports whether the jobs of a LocalQueue are sent to workers. A job
// may be older than its queue, so one that is missing is no error.
func (w *webhooks) dispatches(ctx context.Context, localQueue client.ObjectKey) (bool, error) {
	lq, err := reads.Find[kueue.LocalQueue](ctx, w.scope, localQueue)
	if lq == nil {
		return false, err
	}
	cq, err := reads.Find[kueue.ClusterQueue](ctx, w.scope, client.ObjectKey{Name: string(lq.Spec.ClusterQueue)})
	if cq == nil {
		return false, err
	}
	return w.scope.Dispatches(ctx, index.Checks(cq))
}
