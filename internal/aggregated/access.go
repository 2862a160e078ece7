package aggregated

import (
	"context"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

const (
	// frontProxy is the ConfigMap in which the API server says how to know it, and its callers' names.
	frontProxy = "extension-apiserver-authentication"

	// allowedFor is how long a permission that was taken away may go on working.
	allowedFor = 5 * time.Second
)

// delegate leaves it to the API server at server to say who calls, and what they may do.
func (s *Server) delegate(ctx context.Context, server *rest.Config) error {
	clients, err := kubernetes.NewForConfig(server)
	if err != nil {
		return err
	}
	authority, err := dynamiccertificates.NewDynamicCAFromConfigMapController("front-proxy", metav1.NamespaceSystem, frontProxy, "requestheader-client-ca-file", clients)
	if err != nil {
		return err
	}
	headers := headerrequest.NewRequestHeaderAuthRequestController(frontProxy, metav1.NamespaceSystem, clients,
		"requestheader-username-headers", "requestheader-uid-headers", "requestheader-group-headers",
		"requestheader-extra-headers-prefix", "requestheader-allowed-names")
	go authority.Run(ctx, 1)
	go headers.Run(ctx, 1)

	type provider = headerrequest.StringSliceProviderFunc
	s.authenticator = headerrequest.NewDynamicVerifyOptionsSecure(authority.VerifyOptions, provider(headers.AllowedClientNames),
		provider(headers.UsernameHeaders), provider(headers.UIDHeaders), provider(headers.GroupHeaders), provider(headers.ExtraHeaderPrefixes))
	s.authorizer, err = authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: clients.AuthorizationV1(), AllowCacheTTL: allowedFor, WebhookRetryBackoff: &retry.DefaultBackoff,
	}.New()
	return err
}

// Require returns a Forbidden error unless the caller may do that in the request's namespace.
// The resource may name a subresource, as in pods/log, and name may be empty.
func (r *Request) Require(ctx context.Context, verb Verb, what schema.GroupResource, name string) error {
	resource, subresource, _ := strings.Cut(what.Resource, "/")
	decision, _, err := r.server.authorizer.Authorize(ctx, authorizer.AttributesRecord{
		User: r.User, ResourceRequest: true, Verb: string(verb), Namespace: r.Namespace,
		APIGroup: what.Group, Resource: resource, Subresource: subresource, Name: name,
	})
	if decision == authorizer.DecisionAllow || err != nil {
		return err
	}
	scope := "at the cluster scope"
	if r.Namespace != "" {
		scope = fmt.Sprintf("in the namespace %q", r.Namespace)
	}
	return apierrors.NewForbidden(what, name, fmt.Errorf("user %q needs a role that can %s %s %s", r.User.GetName(), verb, what, scope))
}

// Caller returns the user as admission webhooks know them.
func (r *Request) Caller() authenticationv1.UserInfo {
	caller := authenticationv1.UserInfo{Username: r.User.GetName(), UID: r.User.GetUID(), Groups: r.User.GetGroups(), Extra: map[string]authenticationv1.ExtraValue{}}
	for key, values := range r.User.GetExtra() {
		caller.Extra[key] = values
	}
	return caller
}
