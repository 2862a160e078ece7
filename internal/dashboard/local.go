package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"
)

// Local returns a dashboard that acts with hub's credentials, for a listener on loopback.
// It answers only under root, a path with a secret in it that keeps out the machine's other users.
// A cookie would not, since browsers send it to every port of a host.
//
// A user who may not list the jobs of all namespaces is shown those of namespace.
func Local(hub *rest.Config, namespace string) (handler http.Handler, root string) {
	s := &site{namespace: namespace, credentials: func(*http.Request) (*rest.Config, error) { return hub, nil }}
	secret := strings.ToLower(rand.Text())
	inner := http.StripPrefix("/"+secret, s.handler())
	return confined(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !namesLoopback(r.Host):
			http.Error(w, "This dashboard answers only as 127.0.0.1.", http.StatusMisdirectedRequest)
		case subtle.ConstantTimeCompare([]byte(given), []byte(secret)) != 1:
			http.Error(w, "Open the address that kubectl regatta dashboard printed. It changes at each start.", http.StatusUnauthorized)
		case !hasSlash:
			http.Redirect(w, r, "/"+secret+"/", http.StatusFound)
		default:
			inner.ServeHTTP(w, r)
		}
	})), "/" + secret + "/"
}

// namesLoopback is false for a site whose own name was made to resolve to this machine.
// Any port will do, since a tunnel may change it.
func namesLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "127.0.0.1" || host == "localhost" || host == "::1"
}
