package dashboard

import (
	"context"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/steer"
	"github.com/regatta-fleet/regatta/internal/views"
)

var errGone = &apierrors.StatusError{ErrStatus: metav1.Status{
	Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: "the hub has no such job; it may have been deleted",
}}

// live explains the job that the call names, and never a later one of the same name.
func (c *call) live(ctx context.Context) (*views.Why, error) {
	why, err := c.views.Why(ctx, c.namespace, c.name)
	if apierrors.IsNotFound(err) && !views.NotServed(err) || err == nil && c.uid != "" && why.Job.UID != c.uid {
		return nil, errGone
	}
	return why, err
}

// jobDetail has at least one of Why and Record.
type jobDetail struct {
	coverage
	Job views.Job `json:"job"`
	// Why is set while the job has its objects.
	Why    *views.Why    `json:"why,omitempty"`
	Record *views.Record `json:"record,omitempty"`
}

func describeJob(ctx context.Context, c *call) (*jobDetail, error) {
	why, err := c.live(ctx)
	if err != nil && (!errors.Is(err, errGone) || c.uid == "") {
		return nil, err
	}
	detail, uid := &jobDetail{coverage: coverageOf(ctx, c), Why: why}, c.uid
	if why != nil {
		detail.Job, uid = why.Job, why.Job.UID
	}
	if !detail.History {
		if why == nil && detail.away {
			return nil, apierrors.NewServiceUnavailable("the job's objects are gone. " + detail.Notice)
		}
		return detail, err
	}
	switch record, recordErr := c.views.Record(ctx, c.namespace, uid); {
	case apierrors.IsNotFound(recordErr):
		// A new job may be ahead of its record.
		return detail, err
	case recordErr != nil && why == nil:
		return nil, recordErr
	case recordErr != nil:
		detail.coverage = without(recordErr)
	default:
		if detail.Record = record; why == nil {
			detail.Job = record.Job
		}
	}
	return detail, nil
}

// text is a log or a manifest.
type text struct {
	Text string `json:"text"`
	// Cut says that there is more before it.
	Cut bool `json:"cut,omitempty"`
}

// manifest returns what was submitted or, with of=workload, its Workload. The view says which object that is.
func manifest(ctx context.Context, c *call) (*text, error) {
	why, err := c.live(ctx)
	if err != nil {
		return nil, err
	}
	which := why.Job.Object
	if which.PodGroup || c.query.Get("of") == "workload" {
		which = views.Object{APIVersion: kueue.GroupVersion.String(), Kind: "Workload", Name: why.Job.Name, UID: why.Job.UID}
	}
	hub, err := c.client()
	if err != nil {
		return nil, err
	}
	if which.UID != why.Job.UID {
		if err := steer.Check(ctx, hub, why.Job); err != nil {
			return nil, err
		}
	}
	var object unstructured.Unstructured
	object.SetAPIVersion(which.APIVersion)
	object.SetKind(which.Kind)
	if err := hub.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: which.Name}, &object); err != nil {
		return nil, err
	}
	if object.GetUID() != which.UID {
		return nil, errGone
	}
	object.SetManagedFields(nil)
	content, err := yaml.Marshal(object.Object)
	return &text{Text: string(content)}, err
}
