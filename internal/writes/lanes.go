package writes

import (
	"context"
	"net/http"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"
)

// laneWidth is how many writes of one lane may be in flight to one cluster.
const laneWidth = 12

type urgentKey struct{}

// Urgent marks the writes made with the returned context as results or releases.
// They free quota, so they never wait behind writes that take it.
func Urgent(ctx context.Context) context.Context {
	return context.WithValue(ctx, urgentKey{}, struct{}{})
}

// Lanes bounds the writes in flight to one cluster.
type Lanes struct {
	ordinary, urgent *semaphore.Weighted
}

// NewLanes returns lanes with nothing in flight.
func NewLanes() Lanes {
	return Lanes{ordinary: semaphore.NewWeighted(laneWidth), urgent: semaphore.NewWeighted(laneWidth)}
}

// Enter waits for a place in the lane that ctx belongs to.
func (l Lanes) Enter(ctx context.Context) (leave func(), err error) {
	lane := l.ordinary
	if ctx.Value(urgentKey{}) != nil {
		lane = l.urgent
	}
	if err := lane.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { lane.Release(1) }, nil
}

// Bounded returns a copy of config whose clients all write through the same
// [Lanes]. Reads and watches are not held back.
func Bounded(config *rest.Config) *rest.Config {
	lanes := NewLanes()
	return Intercept(config, func(next http.RoundTripper, request *http.Request) (*http.Response, error) {
		leave, err := lanes.Enter(request.Context())
		if err != nil {
			return nil, err
		}
		defer leave()
		return next.RoundTrip(request)
	})
}
