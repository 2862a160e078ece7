// Package jobwebhook holds jobs back until they are admitted, and refuses those
// that could not be queued as they ask. One pair of webhooks serves every kind.
//
// Start at [Setup]. Callers can rely on two things:
//   - A job that names a queue is created suspended, or not at all, even if
//     Regatta does not serve its kind.
//   - No trouble of ours refuses a job that names none.
package jobwebhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/worker/internal/jobscope"
)

// Setup adds the webhooks to mgr. Only on a hub are jobs marked to run elsewhere.
func Setup(mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store, isHub bool) error {
	scope, err := jobscope.New(mgr, cfg, store)
	if err != nil {
		return err
	}
	w := &webhooks{scope: scope, kinds: store.Kinds(), isHub: isHub, deployments: slices.Contains(cfg.Integrations.Frameworks, frameworks.Deployment)}
	for path, handler := range map[string]admission.HandlerFunc{
		"/mutate/job":        w.serve(w.mutate, w.mutateOther),
		"/mutate/submitter":  w.guardSubmitter,
		"/validate/job":      w.serve(w.validate, w.validateOther),
		"/validate/unserved": w.refuseUnheld,
	} {
		mgr.GetWebhookServer().Register(path, &admission.Webhook{Handler: handler})
	}
	return nil
}

type webhooks struct {
	scope              *jobscope.Scope
	kinds              *jobs.Registry
	isHub, deployments bool
}

func (w *webhooks) mutateOther(ctx context.Context, request admission.Request) admission.Response {
	if w.deployments && schema.GroupVersionKind(request.Kind).GroupKind() == deploymentKind {
		return w.mutateDeployment(ctx, request)
	}
	return admission.Allowed("")
}

// validateOther is asked when the API server has heard of a kind before this replica has.
func (w *webhooks) validateOther(ctx context.Context, request admission.Request) admission.Response {
	if request.Operation != admissionv1.Create {
		return admission.Allowed("")
	}
	return w.refuseUnheld(ctx, request)
}

// A reviewer answers for a job that is created (old is nil) or updated.
type reviewer func(ctx context.Context, job, old jobs.Job) (admission.Response, error)

// serve has answer review the jobs of the kinds that are defined, and leaves the rest to other.
func (w *webhooks) serve(answer reviewer, other admission.HandlerFunc) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		gvk := schema.GroupVersionKind(request.Kind)
		entry, defined := w.kinds.Entry(gvk.GroupKind())
		if !defined || entry.Kind.GVK() != gvk || entry.Kind.Traits().External {
			return other(ctx, request)
		}
		kind := entry.Kind
		job, err := decode(kind, request.Object)
		if err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		old, err := decode(kind, request.OldObject)
		if err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}

		response, err := answer(admission.NewContextWithRequest(ctx, request), job, old)
		switch {
		case err == nil:
			return response
		case jobs.QueueName(job.Object()) == "":
			// An error would be a refusal, whatever the webhook's failure policy.
			return admission.Allowed("").WithWarnings(fmt.Sprintf("Regatta cannot tell whether to queue this job: %v", err))
		}
		return admission.Errored(http.StatusInternalServerError, err)
	}
}

func decode(kind jobs.Kind, raw runtime.RawExtension) (jobs.Job, error) {
	if len(raw.Raw) == 0 {
		return nil, nil
	}
	object := kind.NewObject()
	if err := utiljson.Unmarshal(raw.Raw, object); err != nil {
		return nil, err
	}
	return kind.Read(object)
}

// patch compares two encodings of ours. The request's own may have fields that our
// types lack, and a patch made from it would remove them.
func patch(before, after jobs.Object) (admission.Response, error) {
	from, err := json.Marshal(before)
	if err != nil {
		return admission.Response{}, err
	}
	to, err := json.Marshal(after)
	if err != nil {
		return admission.Response{}, err
	}
	return admission.PatchResponseFromRaw(from, to), nil
}
