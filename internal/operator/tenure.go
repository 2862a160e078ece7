package operator

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/regatta-fleet/regatta/internal/writes"
)

var errLeaseExpired = errors.New("not sent, since this replica's Lease has run out and another may lead")

// A tenure silences a leader whose Lease has run out.
//
// Leader election alone does not. A leader that was frozen, and wakes to find
// itself replaced, goes on for a whole renewDeadline while it tries to renew. The
// two would then give the same quota to different Workloads.
type tenure struct {
	lease time.Duration
	// renewed is when the last successful write to the Lease was sent. It is nil
	// for a replica that has never led.
	renewed atomic.Pointer[time.Time]
}

// observing returns the config for the client that takes and renews the Lease.
func (t *tenure) observing(server *rest.Config) *rest.Config {
	return writes.Intercept(server, t.observe)
}

// guarding returns the config for clients that may write only while the Lease lasts.
func (t *tenure) guarding(server *rest.Config) *rest.Config {
	return writes.Intercept(server, t.guard)
}

func (t *tenure) observe(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := next.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices && strings.Contains(request.URL.Path, "/leases") {
		t.renewed.Store(&sent)
	}
	return response, err
}

func (t *tenure) guard(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	if renewed := t.renewed.Load(); renewed != nil && time.Since(*renewed) >= t.lease {
		return nil, errLeaseExpired
	}
	return next.RoundTrip(request)
}
