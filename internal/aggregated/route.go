package aggregated

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/util/flushwriter"
)

// answerTime is within the API server's own limit, so that the caller learns the cause.
const answerTime = 45 * time.Second

// Verb is how a route is addressed, and what RBAC must allow.
type Verb string

// A namespaced resource can be listed in one namespace or in all.
const (
	Get  Verb = "get"
	List Verb = "list"
)

// Route is one thing that can be asked for.
type Route struct {
	schema.GroupVersion
	Verb Verb
	// Resource is as in RBAC: "things", or "things/part".
	Resource   string
	Kind       string
	Namespaced bool
}

// Request is a call that has been authorized.
type Request struct {
	User user.Info
	// Namespace is empty in a list of all. Name is empty in any list.
	Namespace, Name string
	Query           url.Values

	server *Server
}

// Handler answers a request. Make one with [JSON] or [Text]. An error that is a
// StatusError reaches the caller as it is.
type Handler func(context.Context, http.ResponseWriter, *Request) error

// JSON answers with what view returns.
func JSON[T any](view func(context.Context, *Request) (T, error)) Handler {
	return func(ctx context.Context, w http.ResponseWriter, r *Request) error {
		ctx, cancel := context.WithTimeout(ctx, answerTime)
		defer cancel()
		answer, err := view(ctx, r)
		if err == nil {
			writeJSON(w, http.StatusOK, answer)
		}
		return err
	}
}

// Text streams what open returns, for as long as it lasts. The API server allows
// that only to a subresource named log.
func Text(open func(context.Context, *Request) (io.ReadCloser, error)) Handler {
	return func(ctx context.Context, w http.ResponseWriter, r *Request) error {
		text, err := open(ctx, r)
		if err != nil {
			return err
		}
		defer text.Close()
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_ = http.NewResponseController(w).Flush() // A caller that has left shows in the copy.
		if _, err := io.Copy(flushwriter.Wrap(w), text); err != nil {
			// An orderly end would pass for the whole text.
			panic(http.ErrAbortHandler)
		}
		return nil
	}
}

func writeJSON[T any](w http.ResponseWriter, code int, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the caller has left.
}

// Handle adds a route.
func (s *Server) Handle(route Route, handler Handler) {
	s.announce(route)
	resource, subresource, _ := strings.Cut(route.Resource, "/")
	serve := func(w http.ResponseWriter, call *http.Request) {
		r := &Request{Namespace: call.PathValue("namespace"), Name: call.PathValue("name"), Query: call.URL.Query(), server: s}
		r.User, _ = request.UserFrom(call.Context())
		// The API server has asked too, but lets a list through on a field selector that no route honours.
		err := r.Require(call.Context(), route.Verb, route.WithResource(route.Resource).GroupResource(), r.Name)
		switch {
		case err != nil:
		case !s.leads():
			err = apierrors.NewServiceUnavailable("no replica of Regatta leads just now; try again in a few seconds")
		case r.Query.Get("watch") == "true" || r.Query.Get("watch") == "1":
			err = apierrors.NewMethodNotSupported(route.WithResource(resource).GroupResource(), "watch")
		default:
			err = handler(call.Context(), w, r)
		}
		if err != nil {
			s.fail(w, err)
		}
	}

	tail := resource
	if route.Verb == Get {
		tail = path.Join(resource, "{name}", subresource)
	}
	if route.Namespaced {
		s.mux.HandleFunc(pattern(route.GroupVersion, "namespaces/{namespace}", tail), serve)
	}
	if !route.Namespaced || route.Verb == List {
		s.mux.HandleFunc(pattern(route.GroupVersion, tail), serve)
	}
}

func pattern(api schema.GroupVersion, rest ...string) string {
	return "GET " + path.Join("/apis", api.String(), path.Join(rest...))
}

// announce lists route in its API's discovery document, which any replica serves.
func (s *Server) announce(route Route) {
	list := s.discovery[route.GroupVersion]
	if list == nil {
		list = &metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: route.String()}
		s.discovery[route.GroupVersion] = list
		s.mux.HandleFunc(pattern(route.GroupVersion), func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, list) })
	}
	for i := range list.APIResources {
		if known := &list.APIResources[i]; known.Name == route.Resource {
			known.Verbs = append(known.Verbs, string(route.Verb))
			return
		}
	}
	list.APIResources = append(list.APIResources, metav1.APIResource{
		Name: route.Resource, Kind: route.Kind, Namespaced: route.Namespaced, Verbs: metav1.Verbs{string(route.Verb)},
	})
}
