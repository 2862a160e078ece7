package configuration

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	componentconfig "k8s.io/component-base/config/v1alpha1"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// leaseName is Kueue's, so that Regatta and a Kueue that it replaces never decide at once.
const leaseName = "c1f6bfd2.kueue.x-k8s.io"

// Default returns the Configuration of a file that sets nothing.
func Default() *config.Configuration {
	cfg := fixedDefaults()
	complete(cfg)
	return cfg
}

// fixedDefaults is what a file is decoded over, so that it can set these to zero.
func fixedDefaults() *config.Configuration {
	return &config.Configuration{
		TypeMeta:               metav1.TypeMeta{APIVersion: config.APIVersion, Kind: config.Kind},
		InternalCertManagement: config.InternalCertManagement{Enable: true},
		MultiKueue: config.MultiKueue{
			GCInterval:        metav1.Duration{Duration: time.Minute},
			WorkerLostTimeout: metav1.Duration{Duration: 15 * time.Minute},
		},
	}
}

// complete fills in what is still empty.
func complete(cfg *config.Configuration) {
	orDefault(&cfg.Namespace, config.DefaultNamespace)
	completeProcess(cfg)
	completeQueueing(cfg)
	completeHistory(&cfg.Regatta.History)

	orDefault(&cfg.MultiKueue.Origin, "multikueue")
	orDefault(&cfg.MultiKueue.DispatcherName, regatta.HedgedDispatcher)
	profile := &cfg.MultiKueue.ClusterProfile
	profile.AccessProviders = append(profile.AccessProviders, profile.CredentialsProviders...)
	profile.CredentialsProviders = nil
	orDefault(&cfg.Regatta.OnWorkerLost, config.WorkerLostRequeue)
	orDefault(&cfg.Regatta.Kubeconfigs.Directory, "/etc/multikueue/kubeconfigs")
	if trees := &cfg.Regatta.Tenancy.MCAD; trees.Enabled && len(trees.Namespaces) == 0 {
		trees.Namespaces = []string{metav1.NamespaceSystem, cfg.Namespace}
	}
}

func completeProcess(cfg *config.Configuration) {
	orDefault(&cfg.Webhook.Port, 9443)
	if cfg.Regatta.Views.Enabled {
		orDefault(&cfg.VisibilityServer.BindPort, 8082)
	}
	orDefault(&cfg.Webhook.CertDir, "/tmp/k8s-webhook-server/serving-certs")
	orDefault(&cfg.InternalCertManagement.WebhookServiceName, "regatta-webhook-service")
	orDefault(&cfg.InternalCertManagement.WebhookSecretName, "regatta-webhook-server-cert")
	orDefault(&cfg.Health.HealthProbeBindAddress, ":8081")
	orDefault(&cfg.Health.ReadinessEndpointName, "/readyz")
	orDefault(&cfg.Health.LivenessEndpointName, "/healthz")
	orDefault(&cfg.Metrics.BindAddress, ":8443")

	orDefault(&cfg.LeaderElection.ResourceLock, resourcelock.LeasesResourceLock)
	orDefault(&cfg.LeaderElection.ResourceName, leaseName)
	componentconfig.RecommendedDefaultLeaderElectionConfiguration(&cfg.LeaderElection)
}

func completeQueueing(cfg *config.Configuration) {
	orDefault(&cfg.ManagedJobsNamespaceSelector, &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{
			Key:      corev1.LabelMetadataName,
			Operator: metav1.LabelSelectorOpNotIn,
			Values:   []string{metav1.NamespaceSystem, cfg.Namespace},
		}},
	})
	if cfg.Integrations.Frameworks == nil {
		cfg.Integrations.Frameworks = []string{"batch/job"}
	}
	if wait := cfg.WaitForPodsReady; wait != nil {
		orDefault(&wait.Timeout.Duration, 30*time.Minute)
		orDefault(&wait.RecoveryTimeout, new(wait.Timeout))
		orDefault(&wait.RequeuingStrategy.Timestamp, config.EvictionTimestamp)
		orDefault(&wait.RequeuingStrategy.BackoffBaseSeconds, new(int32(60)))
		orDefault(&wait.RequeuingStrategy.BackoffMaxSeconds, new(int32(3600)))
	}
	if fair := cfg.FairSharing; fair != nil && len(fair.PreemptionStrategies) == 0 {
		fair.PreemptionStrategies = []config.PreemptionStrategy{config.LessThanOrEqualToFinalShare, config.LessThanInitialShare}
	}
	if usage := cfg.AdmissionFairSharing; usage != nil {
		orDefault(&usage.UsageSamplingInterval.Duration, 5*time.Minute)
	}
	orDefault(&cfg.Resources.QuotaCheckStrategy, config.QuotaCheckBlockUndeclared)
	for i := range cfg.Resources.Transformations {
		orDefault(&cfg.Resources.Transformations[i].Strategy, config.Retain)
	}
}

func orDefault[T comparable](setting *T, value T) {
	*setting = cmp.Or(*setting, value)
}
