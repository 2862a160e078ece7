// Package operator builds the process that a hub's or a worker's controllers run in.
//
// Start at [NewManager]. Controllers added to that manager can rely on this:
//   - They run on one replica at a time, and webhooks on all of them.
//   - A read through the manager's client never predates this process's own last write.
//   - No burst of their writes can delay the renewal of the leader's Lease.
//   - No write to this cluster is sent once that Lease has run out.
//   - Readiness means that the webhooks serve, whatever the caches are doing.
package operator

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	sliceworker "github.com/regatta-fleet/regatta/api/kubeslice/networking/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/certificates"
	"github.com/regatta-fleet/regatta/internal/compact"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// defaultConcurrency is how many objects one controller reconciles at once.
// Reconcilers spend their time waiting for the API server.
const defaultConcurrency = 8

// Process is a manager, and the server for views that runs with it.
type Process struct {
	manager.Manager
	Views *aggregated.Server
}

// NewManager returns a manager for the cluster at server, with no controllers yet.
// The process must exit once it stops, since it hands over its Lease at that moment.
func NewManager(ctx context.Context, server *rest.Config, cfg *config.Configuration) (*Process, error) {
	server = rest.CopyConfig(server)
	server.QPS = -1

	certificate := certificates.For(cfg)
	serving := []func(*tls.Config){configuration.TLSOption(cfg.TLS), func(server *tls.Config) {
		server.GetCertificate = certificate.Get
	}}
	election := cfg.LeaderElection
	term := &tenure{lease: election.LeaseDuration.Duration}
	lock, err := newLease(term.observing(server), cfg)
	if err != nil {
		return nil, err
	}
	mgr, err := manager.New(writes.Bounded(term.guarding(limited(server, cfg.ClientConnection))), manager.Options{
		Scheme: NewScheme(),
		Cache:  cache.Options{DefaultTransform: compact.Transform},
		// With no content type set, clients speak protobuf for the built-in kinds.
		Client: client.Options{FieldOwner: regatta.FieldManager, Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
		Controller: ctrlconfig.Controller{
			MaxConcurrentReconciles: defaultConcurrency,
			GroupKindConcurrency:    cfg.Controller.GroupKindConcurrency,
			CacheSyncTimeout:        cfg.Controller.CacheSyncTimeout,
		},

		LeaderElection:                      *election.LeaderElect,
		LeaderElectionID:                    election.ResourceName,
		LeaderElectionResourceLockInterface: lock,
		LeaderElectionReleaseOnCancel:       true,
		LeaseDuration:                       &election.LeaseDuration.Duration,
		RenewDeadline:                       &election.RenewDeadline.Duration,
		RetryPeriod:                         &election.RetryPeriod.Duration,

		WebhookServer: webhook.NewServer(webhook.Options{Host: cfg.Webhook.Host, Port: cfg.Webhook.Port, TLSOpts: serving}),
		Metrics: metricsserver.Options{
			BindAddress:    cfg.Metrics.BindAddress,
			SecureServing:  true,
			TLSOpts:        serving,
			FilterProvider: filters.WithAuthenticationAndAuthorization,
		},
		HealthProbeBindAddress: cfg.Health.HealthProbeBindAddress,
		ReadinessEndpointName:  cfg.Health.ReadinessEndpointName,
		LivenessEndpointName:   cfg.Health.LivenessEndpointName,
		PprofBindAddress:       cfg.PprofBindAddress,
	})
	if err != nil {
		return nil, err
	}
	if err := requireCRDs(mgr.GetRESTMapper()); err != nil {
		return nil, err
	}
	if err := certificate.Setup(ctx, mgr); err != nil {
		return nil, fmt.Errorf("getting the webhooks' certificate: %w", err)
	}
	secure := &tls.Config{}
	for _, apply := range serving {
		apply(secure)
	}
	views, err := aggregated.New(ctx, mgr, cfg, aggregated.Process{TLS: secure, Leader: lock.leader})
	return &Process{mgr, views}, errors.Join(
		err,
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
	)
}

// NewScheme returns every type that Regatta reads or writes.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme, kueue.AddToScheme, regatta.AddToScheme, autoscaling.AddToScheme,
		armadaapi.AddToScheme, mcad.AddToScheme, kubeslice.AddToScheme, sliceworker.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}

// limited gives all clients one limiter between them. Left to itself, each kind's would get its own.
func limited(server *rest.Config, limits config.ClientConnection) *rest.Config {
	if limits.QPS <= 0 {
		return server
	}
	server = rest.CopyConfig(server)
	server.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(limits.QPS, cmp.Or(int(limits.Burst), int(limits.QPS)+1))
	return server
}

func requireCRDs(mapper meta.RESTMapper) error {
	workloads := kueue.GroupVersion.WithKind("Workload")
	_, err := mapper.RESTMapping(workloads.GroupKind(), workloads.Version)
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("the cluster does not serve %s; apply charts/regatta/manifests/crds first", kueue.GroupVersion)
	}
	if err != nil {
		return fmt.Errorf("reaching the API server: %w", err)
	}
	return nil
}
