// Package dashboard shows a hub's fleet, queues and jobs in a browser.
//
// Start at [Local] and [Proxied], the two ways in. Both serve the pages in assets/
// and the few routes in routes.go, which read the hub's views.
//
// Callers can rely on three things:
//   - Every call to the hub is made with the user's own credentials.
//   - A browser chooses among the routes, and never the path or headers of such a call.
//   - Nothing is logged, so neither is a token.
package dashboard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
)

// credentials returns the way to the hub for whoever sent a request.
type credentials func(*http.Request) (*rest.Config, error)

// site is all that is behind either way in.
type site struct {
	credentials credentials
	// namespace is tried for a user who may not see all. It may be empty.
	namespace string
}

func (s *site) handler() http.Handler {
	mux := http.NewServeMux()
	addPages(mux)
	mux.Handle("/api/", ownPagesOnly(s.routes()))
	return mux
}

// Serve answers on listener until ctx ends, and then gives the calls under way a moment to finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
