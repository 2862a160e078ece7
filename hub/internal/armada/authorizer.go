package armada

import (
	"context"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// overrides are the RBAC verbs, on queues, that stand in for each permission. They have Armada's names.
var overrides = map[armadaapi.Verb]string{
	armadaapi.Submit:       "submit_any_jobs",
	armadaapi.Cancel:       "cancel_any_jobs",
	armadaapi.Preempt:      "preempt_any_jobs",
	armadaapi.Reprioritize: "reprioritize_any_jobs",
	armadaapi.Watch:        "watch_all_events",
}

// grants reports whether q's own permissions give user the verb.
func grants(q *armadaapi.Queue, user authenticationv1.UserInfo, verb armadaapi.Verb) bool {
	isUser := func(s armadaapi.Subject) bool {
		return s.Kind == armadaapi.User && s.Name == user.Username ||
			s.Kind == armadaapi.Group && (s.Name == armadaapi.Everyone || slices.Contains(user.Groups, s.Name))
	}
	return slices.ContainsFunc(q.Spec.Permissions, func(p armadaapi.Permission) bool {
		return slices.Contains(p.Verbs, verb) && slices.ContainsFunc(p.Subjects, isUser)
	})
}

// Authorizer says what a Queue lets a user do. That is on top of RBAC, which it does not replace.
type Authorizer struct {
	config  config.Armada
	reader  reads.Prompt
	reviews client.Writer
}

// NewAuthorizer returns one for the hub c. With Armada switched off, it allows everything.
func NewAuthorizer(c cluster.Cluster, cfg config.Armada) (*Authorizer, error) {
	// The cluster's own client would start a cache for each kind that it writes.
	reviews, err := client.New(c.GetConfig(), client.Options{Scheme: c.GetScheme(), HTTPClient: c.GetHTTPClient(), Mapper: c.GetRESTMapper()})
	return &Authorizer{config: cfg, reader: reads.NewPrompt(c), reviews: reviews}, err
}

// May reports whether user may do verb, such as watch, to the jobs of a ClusterQueue.
// All may if it belongs to no Queue.
func (a *Authorizer) May(ctx context.Context, user authenticationv1.UserInfo, verb armadaapi.Verb, clusterQueue string) (bool, error) {
	if !a.config.Enabled {
		return true, nil
	}
	q, err := a.queueOf(ctx, "", clusterQueue)
	if q == nil {
		return err == nil, err
	}
	return a.allows(ctx, q, user, verb)
}

// queueOf returns the Queue that rules a ClusterQueue, or nil. If that is yet to be made,
// it is the Queue of the same name in the given namespace, if any.
func (a *Authorizer) queueOf(ctx context.Context, namespace, clusterQueue string) (*armadaapi.Queue, error) {
	cq, err := reads.Find[kueue.ClusterQueue](ctx, a.reader, client.ObjectKey{Name: clusterQueue})
	switch {
	case err != nil, cq == nil && namespace == "":
		return nil, err
	case cq == nil:
		return reads.Find[armadaapi.Queue](ctx, a.reader, client.ObjectKey{Namespace: namespace, Name: clusterQueue})
	}
	owner, owned := ownerOf(cq)
	if !owned {
		return nil, nil
	}
	q, err := reads.Find[armadaapi.Queue](ctx, a.reader, owner)
	if q == nil && err == nil && cq.DeletionTimestamp == nil {
		// It has outlived its Queue and still admits, so it grants nothing.
		q = &armadaapi.Queue{ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name}}
	}
	return q, err
}

func (a *Authorizer) allows(ctx context.Context, q *armadaapi.Queue, user authenticationv1.UserInfo, verb armadaapi.Verb) (bool, error) {
	if grants(q, user, verb) || slices.Contains(a.config.ExemptUsers, user.Username) {
		return true, nil
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: overrides[verb], Group: queueKind.Group, Resource: "queues", Namespace: q.Namespace, Name: q.Name,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := a.reviews.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking whether %q has %s: %w", user.Username, overrides[verb], err)
	}
	return review.Status.Allowed, nil
}
