package armada

import (
	"context"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// guard is the webhook that enforces permissions. The chart keeps the writes of
// Kubernetes and of Regatta from reaching it, so that those need no running replica.
type guard struct {
	*Authorizer
	jobs   *jobstore.Store
	server client.Reader
	mapper meta.RESTMapper
}

func (g *guard) failingClosed(ctx context.Context, request admission.Request) admission.Response {
	response, err := g.review(ctx, request)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return response
}

// failingOpen is for objects that show no queue. An error would refuse them, whatever the failure policy.
func (g *guard) failingOpen(ctx context.Context, request admission.Request) admission.Response {
	response, err := g.review(ctx, request)
	if err != nil {
		return admission.Allowed("").WithWarnings(fmt.Sprintf("Regatta cannot tell whether this needs a Queue's permission: %v", err))
	}
	return response
}

func (g *guard) review(ctx context.Context, request admission.Request) (response admission.Response, err error) {
	before, after, err := g.views(ctx, request)
	if err != nil {
		return response, err
	}
	for _, n := range needs(before, after) {
		q, err := g.follow(ctx, request.Namespace, n.route)
		if err != nil {
			return response, err
		}
		if q == nil {
			continue
		}
		for _, verb := range n.verbs {
			switch allowed, err := g.allows(ctx, q, request.UserInfo, verb); {
			case err != nil:
				return response, err
			case !allowed:
				return g.refuse(ctx, request, q, verb)
			}
		}
	}
	return admission.Allowed(""), nil
}

// refuse denies a request, unless that could keep a namespace from being deleted.
func (g *guard) refuse(ctx context.Context, request admission.Request, q *armadaapi.Queue, verb armadaapi.Verb) (admission.Response, error) {
	namespace, err := reads.Find[corev1.Namespace](ctx, g.reader, client.ObjectKey{Name: request.Namespace})
	if namespace == nil || namespace.DeletionTimestamp != nil {
		return admission.Allowed(""), err
	}
	return admission.Denied(fmt.Sprintf(
		"User %q may not %s jobs in Queue %s. Add the user or one of their groups to its spec.permissions, "+
			"or grant the RBAC verb %s on queues.%s. A controller's account belongs in the chart value tenancy.armada.exemptUsers.",
		request.UserInfo.Username, verb, keyOf(q), overrides[verb], queueKind.Group)), nil
}

// follow returns the Queue at the end of a route, or nil.
func (g *guard) follow(ctx context.Context, namespace string, r route) (*armadaapi.Queue, error) {
	key, from := client.ObjectKey{Namespace: namespace, Name: r.localQueue}, g.reader
	switch {
	case r.clusterQueue != "":
		return g.queueOf(ctx, namespace, r.clusterQueue)
	case r.byDefault:
		key.Name, from = kueue.DefaultLocalQueueName, from.Trusting()
	case r.workload != "":
		wl, err := reads.Find[kueue.Workload](ctx, from.Trusting(), client.ObjectKey{Namespace: namespace, Name: r.workload})
		if wl == nil {
			return nil, err
		}
		key.Name = wl.Spec.QueueName
	case r.job != jobs.Ref{}:
		job := g.jobs.Peek(r.job)
		if job == nil {
			return nil, nil
		}
		key.Name = jobs.QueueName(job.Object())
	}
	switch lq, err := reads.Find[kueue.LocalQueue](ctx, from, key); {
	case err != nil:
		return nil, err
	case lq != nil:
		return g.queueOf(ctx, namespace, string(lq.Spec.ClusterQueue))
	}
	// A job waits for a LocalQueue that is yet to be made.
	return reads.Find[armadaapi.Queue](ctx, from, key)
}
