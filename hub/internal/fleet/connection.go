package fleet

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// callTimeout is the deadline of each call to a worker, once it has its turn.
const callTimeout = 15 * time.Second

// Connection is one unbroken stretch of contact with a worker.
type Connection struct {
	clients
	lanes writes.Lanes

	// onClose has a function called when the stretch ends, unless it is stopped first.
	onClose func(func()) (stop func() bool)

	// ours selects the objects to cache, handler hears of them, and fail ends the stretch.
	ours    client.MatchingLabels
	handler Handler
	fail    func(error)

	copies *mirror
	kinds  atomic.Pointer[kinds]
	// queues are optional: without them the worker's room is unknown.
	queues []*mirror
	checks *mirror

	podsHidden atomic.Bool
}

// Do runs call once it has its turn among this worker's writes. The context that
// call gets has a deadline and ends with the connection, and Do waits no longer.
func (c *Connection) Do(ctx context.Context, call func(context.Context, client.Client) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.onClose(cancel)()

	leave, err := c.lanes.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return within(ctx, callTimeout, func(ctx context.Context) error { return call(ctx, c.client) })
}

// within returns by the deadline even if call does not, as happens while client-go
// waits for an exec plugin.
func within(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- call(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Copy returns the cached Workload of that name, or nil. Like all that the caches
// return, it has our origin and must not be changed.
func (c *Connection) Copy(key types.NamespacedName) *kueue.Workload {
	remote, _ := c.copies.get(key).(*kueue.Workload)
	return remote
}

// Copies returns all cached Workloads.
func (c *Connection) Copies() []client.Object { return c.copies.list() }

// Unreadable returns the kinds of queue that the hub cannot watch on this worker.
func (c *Connection) Unreadable() []string {
	var names []string
	for _, m := range c.optional() {
		if !m.current() {
			names = append(names, m.resource)
		}
	}
	return names
}

func (c *Connection) optional() []*mirror { return append(slices.Clip(c.queues), c.checks) }

// ShowsRoom reports whether the hub sees all that this worker's free quota depends on.
func (c *Connection) ShowsRoom() bool {
	return !slices.ContainsFunc(c.queues, func(m *mirror) bool { return !m.current() })
}

// serve connects to a worker, calls connected, and returns why contact ended.
func serve(ctx context.Context, name string, access *rest.Config, options Options, connected func(*Connection)) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	remote, hangUp, err := dial(access, options)
	if err != nil {
		return err
	}
	defer hangUp()
	if err := probe(ctx, remote.client, firstAnswerTime); err != nil {
		return err
	}

	c := &Connection{
		clients: remote, lanes: writes.NewLanes(), onClose: func(f func()) func() bool { return context.AfterFunc(ctx, f) },
		ours: client.MatchingLabels{kueue.MultiKueueOriginLabel: options.Origin}, handler: options.Opening(name), fail: fail,
	}
	c.kinds.Store(&kinds{})
	go c.followPodAccess(ctx)
	c.watchQueueing(ctx)
	// One at a time, so that a worker which refuses several things is always said to refuse the same.
	if err := awaitSync(ctx, []*mirror{c.copies}, nil); err != nil {
		return err
	}
	if _, err := c.followKinds(ctx, options.Kinds); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if err := awaitSync(ctx, c.required(), c.optional()); err != nil {
		return err
	}
	connected(c)
	return c.supervise(ctx, options.Kinds, func() { options.Changed(name) })
}

// watchQueueing starts the caches of Kueue's own kinds.
func (c *Connection) watchQueueing(ctx context.Context) {
	c.copies = &mirror{resource: "workloads", object: &kueue.Workload{}, empty: &kueue.WorkloadList{}, only: c.ours, fail: c.fail}
	c.queues = []*mirror{
		{resource: "clusterqueues", object: &kueue.ClusterQueue{}, empty: &kueue.ClusterQueueList{}},
		{resource: "cohorts", object: &kueue.Cohort{}, empty: &kueue.CohortList{}},
		{resource: "localqueues", object: &kueue.LocalQueue{}, empty: &kueue.LocalQueueList{}},
	}
	c.checks = &mirror{resource: "admissionchecks", object: &kueue.AdmissionCheck{}, empty: &kueue.AdmissionCheckList{}}
	for _, m := range append(c.optional(), c.copies) {
		m.start(ctx, c.client, c.handler)
	}
}

// required returns the caches that must follow the worker for it to count as connected.
func (c *Connection) required() []*mirror { return append(c.kinds.Load().mirrors(), c.copies) }

// clients share their sockets. core is for logs, which client cannot read.
type clients struct {
	client client.WithWatch
	core   corev1client.CoreV1Interface
}

// dial returns clients with sockets of their own, since client-go would otherwise
// hand the next connection the very socket that hung.
func dial(access *rest.Config, options Options) (remote clients, hangUp func(), err error) {
	dialer := connrotation.NewDialer((&net.Dialer{Timeout: callTimeout}).DialContext)
	config := rest.CopyConfig(access)
	config.QPS, config.Dial = -1, dialer.DialContext
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	config.WarningHandlerWithContext = rest.NoWarnings{}
	if config.Proxy == nil {
		// This is the default. Naming it keeps the transport out of a global cache.
		config.Proxy = http.ProxyFromEnvironment
	}
	shared, err := rest.HTTPClientFor(config)
	if err == nil {
		remote.core, err = corev1client.NewForConfigAndClient(config, shared)
	}
	if err == nil {
		remote.client, err = client.NewWithWatch(config, client.Options{HTTPClient: shared, Scheme: options.Scheme, Mapper: jobstore.Mapper(options.Kinds, options.Mapper)})
	}
	if err != nil {
		return clients{}, nil, fmt.Errorf("its credentials cannot be used: %w", err)
	}
	return remote, dialer.CloseAll, nil
}
