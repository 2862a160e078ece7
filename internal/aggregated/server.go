// Package aggregated serves read-only routes as part of the Kubernetes API, behind
// the API server's aggregation layer.
//
// Start at [Server.Handle]. A route's function can rely on this:
//   - The API server has authenticated its caller, and RBAC allows that very route.
//   - It runs on the leader. Other replicas pass their connections on.
//   - Its context has a deadline, unless it streams.
package aggregated

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// Server holds the routes. All must be added before the manager starts.
type Server struct {
	mux       *http.ServeMux
	discovery map[schema.GroupVersion]*metav1.APIResourceList

	authenticator authenticator.Request
	authorizer    authorizer.Authorizer
	elected       <-chan struct{}
	log           logr.Logger
}

// Process is what a [Server] needs of the process that it runs in.
type Process struct {
	// TLS has the serving certificate.
	TLS *tls.Config
	// Leader returns where the leader serves views, or "" if that is here or unknown.
	Leader func(context.Context) string
}

// New returns a Server that runs with mgr. If cfg switches views off, it takes routes and serves nothing.
func New(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, process Process) (*Server, error) {
	s := &Server{
		mux: http.NewServeMux(), discovery: map[schema.GroupVersion]*metav1.APIResourceList{},
		elected: mgr.Elected(), log: mgr.GetLogger().WithName("views"),
	}
	if !cfg.Regatta.Views.Enabled {
		return s, nil
	}
	if err := s.delegate(ctx, mgr.GetConfig()); err != nil {
		return nil, err
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		code := http.StatusNotFound
		if r.Method != http.MethodGet {
			code = http.StatusMethodNotAllowed
		}
		s.fail(w, apierrors.NewGenericServerResponse(code, r.Method, schema.GroupResource{}, "", "", 0, false))
	})

	at := cfg.VisibilityServer
	listener, err := net.Listen("tcp", net.JoinHostPort(at.BindAddress, strconv.Itoa(int(at.BindPort))))
	if err != nil {
		return nil, fmt.Errorf("serving views: %w; change visibilityServer.bindPort", err)
	}
	secure := process.TLS.Clone()
	// The authenticator checks it, against an authority that can change.
	secure.ClientAuth = tls.RequestClientCert

	streams, endStreams := context.WithCancel(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 90 * time.Second,
		BaseContext: func(net.Listener) context.Context { return streams },
		// A handshake that fails is the caller's news.
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(s.log), slog.LevelDebug),
	}
	server.RegisterOnShutdown(endStreams)
	return s, mgr.Add(&manager.Server{
		Name: "views", Server: server, ShutdownTimeout: new(5 * time.Second),
		Listener: tls.NewListener(forwarding(streams, listener, s.leads, process.Leader), secure),
	})
}

func (s *Server) leads() bool {
	select {
	case <-s.elected:
		return true
	default:
		return false
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.leads() {
		// The next connection may find a leader.
		w.Header().Set("Connection", "close")
	}
	caller, known, _ := s.authenticator.AuthenticateRequest(r)
	if !known {
		s.fail(w, apierrors.NewUnauthorized("views answer only the Kubernetes API server; ask that instead"))
		return
	}
	s.mux.ServeHTTP(w, r.WithContext(request.WithUser(r.Context(), caller.User)))
}

// fail answers with err as a Status.
func (s *Server) fail(w http.ResponseWriter, err error) {
	status, typed := errors.AsType[*apierrors.StatusError](err)
	switch {
	case typed:
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		status = apierrors.NewTimeoutError("Regatta could not answer in time; it may still be starting", 0)
	default:
		s.log.Error(err, "A view failed")
		status = apierrors.NewInternalError(err)
	}
	answer := status.Status()
	answer.APIVersion, answer.Kind = "v1", "Status"
	writeJSON(w, int(answer.Code), answer)
}
