package writes

import (
	"net/http"

	"k8s.io/client-go/rest"
)

// A Hook sends a write, or declines to.
type Hook func(next http.RoundTripper, request *http.Request) (*http.Response, error)

// Intercept returns a copy of config whose clients all write through hook.
func Intercept(config *rest.Config, hook Hook) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &hooked{next, hook} })
	return config
}

type hooked struct {
	next http.RoundTripper
	hook Hook
}

func (h *hooked) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return h.next.RoundTrip(request)
	}
	return h.hook(h.next, request)
}

// WrappedRoundTripper lets client-go reach the transport, to close its connections.
func (h *hooked) WrappedRoundTripper() http.RoundTripper { return h.next }
