package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

const (
	// probeNamespace is not meant to exist, so that a list there is cheap.
	probeNamespace = "regatta-probe"
	probeInterval  = 3 * time.Second

	// firstAnswerTime is how long a worker gets to answer for the first time. Once
	// it is connected it gets longer, because a reconnect lists everything again.
	firstAnswerTime = 5 * time.Second
	probeTimeout    = 10 * time.Second

	// syncTimeout bounds the first lists, which may be long.
	syncTimeout = time.Minute
)

// probe makes a cheap request that takes the same path, credentials and
// permission as the hub's real ones.
func probe(ctx context.Context, remote client.Client, timeout time.Duration) error {
	return explain("list", "workloads", within(ctx, timeout, func(ctx context.Context) error {
		return remote.List(ctx, &kueue.WorkloadList{}, client.InNamespace(probeNamespace), client.Limit(1))
	}))
}

// awaitSync waits until the required caches are current, and briefly for the others.
func awaitSync(ctx context.Context, required, optional []*mirror) error {
	began, listedAt := time.Now(), time.Time{}
	behind := func(m *mirror) bool { return !m.current() && m.refused() == nil }
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, syncTimeout, true, func(context.Context) (bool, error) {
		if slices.ContainsFunc(required, func(m *mirror) bool { return !m.synced() && m.refused() == nil }) {
			return false, nil
		}
		// A list may take long, but opening a watch does not.
		if listedAt = cmp.Or(listedAt, time.Now()); time.Since(listedAt) > firstAnswerTime && slices.ContainsFunc(required, behind) {
			return false, errStalled
		}
		pending := slices.ContainsFunc(optional, func(m *mirror) bool { return behind(m) && !m.failing() })
		return !slices.ContainsFunc(required, behind) && (!pending || time.Since(began) > time.Second), nil
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return errStalled
	}
	return nil
}

var errStalled = errors.New("it answers requests, but its watches stall. Check that no proxy on the way holds back streamed responses")

// supervise returns once the worker fails a probe, or a watch falls behind. Until then it
// calls changed whenever the kinds of job that the hub can use there change.
func (c *Connection) supervise(ctx context.Context, registry *jobs.Registry, changed func()) error {
	for due := time.Tick(probeInterval); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-due:
		}
		if err := probe(ctx, c.client, probeTimeout); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		switch news, err := c.followKinds(ctx, registry); {
		case err != nil:
			return cmp.Or(context.Cause(ctx), err)
		case slices.ContainsFunc(c.required(), (*mirror).stalled):
			return errStalled
		case news:
			changed()
		}
	}
}
