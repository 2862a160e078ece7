package jobwebhook

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/index"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// mutate gives a new job its defaults and holds it back, if it is one to manage.
func (w *webhooks) mutate(ctx context.Context, job, _ jobs.Job) (admission.Response, error) {
	defaulted, _ := job.Object().DeepCopyObject().(jobs.Object)
	if err := w.defaultLabel(ctx, defaulted, kueue.QueueLabel, defaultQueue(defaulted), &kueue.LocalQueue{}); err != nil {
		return admission.Response{}, err
	}
	if managed, err := w.scope.Manages(ctx, defaulted); !managed {
		return admission.Allowed(""), err
	}

	// What a hub sent runs here, and as it was sent.
	if !jobs.FromHub(defaulted) && jobs.PrebuiltName(defaulted) == "" {
		defaultClass := client.ObjectKey{Name: kueue.DefaultWorkloadPriorityClassName}
		if err := w.defaultLabel(ctx, defaulted, kueue.WorkloadPriorityClassLabel, defaultClass, &kueue.WorkloadPriorityClass{}); err != nil {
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

// defaultLabel makes a label that is not set name the object at key, if that exists.
func (w *webhooks) defaultLabel(ctx context.Context, job jobs.Object, label string, key client.ObjectKey, object client.Object) error {
	if job.GetLabels()[label] != "" {
		return nil
	}
	found, err := w.find(ctx, key, object)
	if found {
		job.SetLabels(labels.Merge(job.GetLabels(), labels.Set{label: key.Name}))
	}
	return err
}

// dispatches reports whether the jobs of a LocalQueue are sent to workers. A job
// may be older than its queue, so one that is missing is no error.
func (w *webhooks) dispatches(ctx context.Context, localQueue client.ObjectKey) (bool, error) {
	var lq kueue.LocalQueue
	if found, err := w.find(ctx, localQueue, &lq); !found {
		return false, err
	}
	var cq kueue.ClusterQueue
	if found, err := w.find(ctx, client.ObjectKey{Name: string(lq.Spec.ClusterQueue)}, &cq); !found {
		return false, err
	}
	return w.scope.Dispatches(ctx, index.Checks(&cq))
}

func (w *webhooks) find(ctx context.Context, key client.ObjectKey, object client.Object) (bool, error) {
	// A label is checked only after this webhook, and the client refuses some names.
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return false, nil
	}
	err := w.scope.Get(ctx, key, object)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("looking up %q: %w", key.Name, err)
	}
	return err == nil, nil
}
