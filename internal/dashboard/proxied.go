package dashboard

import (
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// Proxied returns a dashboard for many users, behind a proxy that signs them in.
// It acts with each request's bearer token, and ignores any credentials that hub has.
func Proxied(hub *rest.Config) (http.Handler, error) {
	if !strings.HasPrefix(hub.Host, "https://") {
		return nil, fmt.Errorf("users' tokens would travel to %q unencrypted; give an address that starts with https://", hub.Host)
	}
	// All users share its connections, which carry no identity.
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(hub))
	if err != nil {
		return nil, fmt.Errorf("preparing the connection to %s: %w", hub.Host, err)
	}
	s := &site{credentials: func(r *http.Request) (*rest.Config, error) {
		words := strings.Fields(r.Header.Get("Authorization"))
		if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
			return nil, apierrors.NewUnauthorized("the request came without a bearer token; the proxy in front of this dashboard must pass one in the Authorization header")
		}
		return &rest.Config{Host: hub.Host, Transport: transport, BearerToken: words[1], QPS: -1, WarningHandler: rest.NoWarnings{}}, nil
	}}
	mux := http.NewServeMux()
	mux.Handle("/", s.handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return confined(mux), nil
}
