// Package engine connects the admission core to a cluster: it tells the core
// what the watches see, and stores what the core decides.
//
// Start at [Engine.Start]. One goroutine, the loop, owns the core and every field
// of an Engine that can change. It never waits for the API server.
//
// Callers can rely on three things:
//   - Nothing is decided until this process leads and has seen all that the last
//     leader stored.
//   - A decision lands on the version of the Workload that it was made for, or not
//     at all.
//   - Quota counts as taken from the moment it is given until the write is known
//     not to land. A write whose fate is unknown is sent again.
package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/worker/internal/requests"
)

// recheckInterval is how often a Federation is asked anew about each reservation,
// and about each Workload that had no Site.
const recheckInterval = time.Second

// An Engine runs the admission core of one cluster.
type Engine struct {
	config     *config.Configuration
	kinds      *jobs.Registry
	federation Federation
	tenants    *tenancy.Reader
	client     client.Client
	cache      cache.Cache
	uncached   client.Reader
	// nodes has the cluster's nodes and Pods. It is started only once the core needs them.
	nodes    cache.Cache
	requests *requests.Reader
	log      logr.Logger
	// measured picks the LocalQueues that have metrics of their own.
	measured labels.Selector

	inbox     *inbox
	questions chan func()

	core          *admit.Core
	workloads     map[types.NamespacedName]*tracked
	clusterQueues map[string]*kueue.ClusterQueue
	localQueues   map[types.NamespacedName]*kueue.LocalQueue
	cohorts       map[string]*kueue.Cohort
	budgets       budgets
	// watchingNodes is whether the cache of nodes has been started.
	watchingNodes bool
	// advance ticks from then on.
	advance <-chan time.Time
	// failing has a timer for each node that is not Ready, and has yet to count as failed.
	failing map[string]*time.Timer
	// reconfigured is whether an administrator changed something since the last pass.
	reconfigured bool
	// touched lists the queues whose objects changed since the last pass.
	touched   admit.Changes
	listeners []func(Changes)

	decisions, explanations lane
	sending                 sync.WaitGroup
}

// New adds an Engine to mgr. The federation is nil, except on a hub.
func New(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, kinds *jobs.Registry, tenants *tenancy.Reader, federation Federation) (*Engine, error) {
	reader, err := requests.New(mgr, cfg.Resources, tenants)
	if err != nil {
		return nil, err
	}
	measured, err := measuredLocalQueues(cfg.Metrics)
	if err != nil {
		return nil, err
	}
	nodes, err := newNodeCache(mgr)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		config:        cfg,
		kinds:         kinds,
		federation:    federation,
		tenants:       tenants,
		budgets:       budgets{objects: map[string]client.Object{}, sliceLabels: map[string]string{}},
		client:        mgr.GetClient(),
		cache:         mgr.GetCache(),
		uncached:      mgr.GetAPIReader(),
		nodes:         nodes,
		failing:       map[string]*time.Timer{},
		requests:      reader,
		log:           mgr.GetLogger().WithName("admission"),
		measured:      measured,
		inbox:         newInbox(),
		questions:     make(chan func()),
		core:          admit.New(coreOptions(cfg, federation)),
		workloads:     map[types.NamespacedName]*tracked{},
		clusterQueues: map[string]*kueue.ClusterQueue{},
		localQueues:   map[types.NamespacedName]*kueue.LocalQueue{},
		cohorts:       map[string]*kueue.Cohort{},
		decisions:     lane{free: decisionsInFlight},
		explanations:  lane{free: explanationsInFlight},
	}
	// Asking now has a standby replica fill its caches before it is needed.
	for _, in := range e.inputs(ctx) {
		if _, err := e.cache.GetInformer(ctx, in.kind); err != nil {
			return nil, fmt.Errorf("watching %T: %w", in.kind, err)
		}
	}
	return e, mgr.Add(e)
}

// NeedLeaderElection tells the manager to start the Engine on the leader alone.
func (*Engine) NeedLeaderElection() bool { return true }

// Start rebuilds the core and then runs the loop until ctx ends.
func (e *Engine) Start(ctx context.Context) error {
	if err := e.rebuild(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("rebuilding the state of the queues: %w", err)
	}
	// The Lease is given up after this, so a successor finds every write ended.
	defer e.sending.Wait()
	defer metrics.Deciding(func() metrics.Snapshot { return e.snapshot(ctx) })()
	e.log.Info("Deciding", "clusterQueues", len(e.clusterQueues), "workloads", len(e.workloads))

	var sample, recheck <-chan time.Time
	if sharing := e.config.AdmissionFairSharing; sharing != nil {
		e.core.Sample(time.Now())
		sample = time.Tick(sharing.UsageSamplingInterval.Duration)
	}
	if e.federation != nil {
		recheck = time.Tick(recheckInterval)
	}
	for ctx.Err() == nil {
		e.pass(ctx)
		select {
		case <-ctx.Done():
		case <-e.inbox.filled:
		case answer := <-e.questions:
			answer()
		case now := <-sample:
			e.core.Sample(now)
		case <-e.advance:
			e.core.Advance(time.Now())
		case <-recheck:
			e.recheckStoppable(ctx)
			e.core.RecheckSites()
		}
	}
	return nil
}

// pass takes in all that has happened, and acts on it.
func (e *Engine) pass(ctx context.Context) {
	e.inbox.drain()
	if err := e.refreshBudgets(ctx); err != nil {
		// Only a cache that has stopped fails so, and nothing may be admitted without them.
		return
	}
	e.watchNodesIfNeeded(ctx)

	began := time.Now()
	decisions := e.core.Decide(began)
	// Explanations are fetched only as they can be sent. A backlog of them would
	// go stale, and keep its Workloads from being admitted.
	decisions = append(decisions, e.core.Explain(e.explanations.room())...)
	reserved := false
	for _, d := range decisions {
		reserved = reserved || d.Reserve != nil
		e.enqueue(d, began)
	}
	if len(decisions) > 0 {
		metrics.Attempted(reserved, time.Since(began))
	}

	// The hub must hold the room before a victim can give it up.
	if claims, changed := e.core.Claims(); changed {
		e.federation.Claimed(claims)
	}
	e.send(ctx, &e.decisions)
	e.send(ctx, &e.explanations)
	e.announce()
}

func coreOptions(cfg *config.Configuration, federation Federation) admit.Options {
	opts := admit.Options{
		BlockAdmission:   cfg.WaitForPodsReady != nil && cfg.WaitForPodsReady.BlockAdmission,
		IgnoreUndeclared: cfg.Resources.QuotaCheckStrategy == config.QuotaCheckIgnoreUndeclared,
	}
	if federation != nil {
		opts.Sites = func(w *admit.Workload, admission *kueue.Admission, cq *kueue.ClusterQueue) ([]admit.Site, bool) {
			return federation.Sites(w.Object, admission, cq)
		}
	}
	if fair := cfg.FairSharing; fair != nil {
		opts.FairSharing = &admit.FairSharing{}
		for _, strategy := range fair.PreemptionStrategies {
			opts.FairSharing.Strategies = append(opts.FairSharing.Strategies, admit.Strategy(strategy))
		}
	}
	if usage := cfg.AdmissionFairSharing; usage != nil {
		opts.UsageSharing = &admit.UsageSharing{
			HalfLife: usage.UsageHalfLifeTime.Duration,
			Interval: usage.UsageSamplingInterval.Duration,
			Weights:  usage.ResourceWeights,
		}
	}
	return opts
}
