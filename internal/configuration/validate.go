package configuration

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// validate reports every fault of a completed Configuration at once, a line each.
func validate(cfg *config.Configuration) error {
	var p problems
	p.checkServers(cfg)
	p.checkTLS(field.NewPath("tls"), cfg.TLS)
	p.checkController(cfg)
	p.checkJobs(cfg)
	p.checkTimers(cfg)
	p.checkFairSharing(cfg)
	p.checkResources(field.NewPath("resources"), cfg.Resources)
	p.checkFederation(cfg)
	p.checkHistory(field.NewPath("regatta", "history"), cfg.Regatta.History)
	p.checkTenancy(field.NewPath("regatta", "tenancy"), cfg.Regatta.Tenancy)
	return errors.Join(p...)
}

func (p *problems) checkServers(cfg *config.Configuration) {
	p.matches(field.NewPath("namespace"), cfg.Namespace, validation.IsDNS1123Label)
	p.require(cfg.Webhook.Port > 0 && cfg.Webhook.Port < 1<<16, field.NewPath("webhook", "port"), cfg.Webhook.Port, "must be from 1 to 65535")
	viewsPort := cfg.VisibilityServer.BindPort
	p.require(viewsPort >= 0 && viewsPort < 1<<16, field.NewPath("visibilityServer", "bindPort"), viewsPort, "must be from 1 to 65535")
	certs := field.NewPath("internalCertManagement")
	p.matches(certs.Child("webhookServiceName"), cfg.InternalCertManagement.WebhookServiceName, validation.IsDNS1123Label)
	p.matches(certs.Child("webhookSecretName"), cfg.InternalCertManagement.WebhookSecretName, validation.IsDNS1123Subdomain)

	health := field.NewPath("health")
	ready, live := cfg.Health.ReadinessEndpointName, cfg.Health.LivenessEndpointName
	p.address(health.Child("healthProbeBindAddress"), cfg.Health.HealthProbeBindAddress)
	p.require(probePath.MatchString(ready), health.Child("readinessEndpointName"), ready, "must be a path such as /readyz")
	p.require(probePath.MatchString(live), health.Child("livenessEndpointName"), live, "must be a path such as /healthz")
	p.require(live != ready, health.Child("livenessEndpointName"), live, "must differ from readinessEndpointName")
	p.address(field.NewPath("pprofBindAddress"), cfg.PprofBindAddress)
	p.address(field.NewPath("metrics", "bindAddress"), cfg.Metrics.BindAddress)
	if local := cfg.Metrics.LocalQueueMetrics; local != nil {
		p.selector(field.NewPath("metrics", "localQueueMetrics", "localQueueSelector"), local.LocalQueueSelector)
	}
}

func (p *problems) checkController(cfg *config.Configuration) {
	concurrency := cfg.Controller.GroupKindConcurrency
	for _, kind := range slices.Sorted(maps.Keys(concurrency)) {
		p.require(concurrency[kind] > 0, field.NewPath("controller", "groupKindConcurrency").Key(kind), concurrency[kind], "must be at least 1")
	}
	sync := cfg.Controller.CacheSyncTimeout
	p.require(sync == 0 || sync >= time.Second, field.NewPath("controller", "cacheSyncTimeout"), int64(sync),
		"is in nanoseconds, and must be at least 1000000000")
	p.notNegative(field.NewPath("clientConnection", "burst"), &cfg.ClientConnection.Burst)

	election, path := cfg.LeaderElection, field.NewPath("leaderElection")
	if !*election.LeaderElect {
		return
	}
	lease, renew, retry := election.LeaseDuration.Duration, election.RenewDeadline.Duration, election.RetryPeriod.Duration
	oneOf(p, path.Child("resourceLock"), election.ResourceLock, resourcelock.LeasesResourceLock)
	p.matches(path.Child("resourceName"), election.ResourceName, validation.IsDNS1123Subdomain)
	p.duration(path.Child("retryPeriod"), &election.RetryPeriod)
	p.require(lease > renew, path.Child("leaseDuration"), lease.String(), "must be longer than renewDeadline, which is "+renew.String())
	p.require(renew.Seconds() > leaderelection.JitterFactor*retry.Seconds(), path.Child("renewDeadline"), renew.String(),
		"must be over 1.2 times retryPeriod, which is "+retry.String())
}

func (p *problems) checkJobs(cfg *config.Configuration) {
	path := field.NewPath("managedJobsNamespaceSelector")
	selector := p.selector(path, cfg.ManagedJobsNamespaceSelector)
	for _, namespace := range []string{metav1.NamespaceSystem, cfg.Namespace} {
		// Holding back every job there could hold back the ones that repair the cluster, or Regatta.
		if cfg.ManageJobsWithoutQueueName && selector.Matches(labels.Set{corev1.LabelMetadataName: namespace}) {
			p.add(field.Forbidden(path, "must leave out the namespace "+namespace+" while manageJobsWithoutQueueName is set"))
		}
	}
	for i, name := range cfg.Integrations.ExternalFrameworks {
		kind, _ := schema.ParseKindArg(name)
		p.require(kind != nil, field.NewPath("integrations", "externalFrameworks").Index(i), name, "must have the form Kind.version.group")
	}
	for i, framework := range cfg.MultiKueue.ExternalFrameworks {
		kind, _ := schema.ParseKindArg(framework.Name)
		p.require(kind != nil, field.NewPath("multiKueue", "externalFrameworks").Index(i).Child("name"), framework.Name, "must have the form Kind.version.group")
	}
	for i, key := range cfg.Integrations.LabelKeysToCopy {
		p.matches(field.NewPath("integrations", "labelKeysToCopy").Index(i), key, validation.IsQualifiedName)
	}
}

func (p *problems) checkTimers(cfg *config.Configuration) {
	retention := field.NewPath("objectRetentionPolicies", "workloads")
	p.duration(retention.Child("afterFinished"), cfg.ObjectRetentionPolicies.Workloads.AfterFinished)
	p.duration(retention.Child("afterDeactivatedByKueue"), cfg.ObjectRetentionPolicies.Workloads.AfterDeactivatedByKueue)

	wait, path := cfg.WaitForPodsReady, field.NewPath("waitForPodsReady")
	if wait == nil {
		return
	}
	p.duration(path.Child("timeout"), &wait.Timeout)
	p.duration(path.Child("recoveryTimeout"), wait.RecoveryTimeout)
	strategy, path := wait.RequeuingStrategy, path.Child("requeuingStrategy")
	oneOf(p, path.Child("timestamp"), strategy.Timestamp, config.EvictionTimestamp, config.CreationTimestamp)
	p.notNegative(path.Child("backoffLimitCount"), strategy.BackoffLimitCount)
	p.notNegative(path.Child("backoffBaseSeconds"), strategy.BackoffBaseSeconds)
	p.notNegative(path.Child("backoffMaxSeconds"), strategy.BackoffMaxSeconds)
}

func (p *problems) checkFairSharing(cfg *config.Configuration) {
	if fair := cfg.FairSharing; fair != nil {
		seen := sets.New[config.PreemptionStrategy]()
		for i, strategy := range fair.PreemptionStrategies {
			path := field.NewPath("fairSharing", "preemptionStrategies").Index(i)
			oneOf(p, path, strategy, config.LessThanOrEqualToFinalShare, config.LessThanInitialShare)
			once(p, path, strategy, seen)
		}
	}
	if usage := cfg.AdmissionFairSharing; usage != nil {
		path := field.NewPath("admissionFairSharing")
		p.duration(path.Child("usageHalfLifeTime"), &usage.UsageHalfLifeTime)
		p.duration(path.Child("usageSamplingInterval"), &usage.UsageSamplingInterval)
		for _, name := range slices.Sorted(maps.Keys(usage.ResourceWeights)) {
			weight := usage.ResourceWeights[name]
			p.require(weight >= 0, path.Child("resourceWeights").Key(string(name)), weight, "must not be negative")
		}
	}
}

func (p *problems) checkResources(path *field.Path, resources config.Resources) {
	oneOf(p, path.Child("quotaCheckStrategy"), resources.QuotaCheckStrategy, config.QuotaCheckBlockUndeclared, config.QuotaCheckIgnoreUndeclared)
	for i, prefix := range resources.ExcludeResourcePrefixes {
		p.require(prefix != "", path.Child("excludeResourcePrefixes").Index(i), prefix, "must not be empty, which would exempt every resource from quota")
	}
	inputs := sets.New[corev1.ResourceName]()
	for i, transformation := range resources.Transformations {
		path := path.Child("transformations").Index(i)
		p.matches(path.Child("input"), string(transformation.Input), validation.IsQualifiedName)
		once(p, path.Child("input"), transformation.Input, inputs)
		oneOf(p, path.Child("strategy"), transformation.Strategy, config.Retain, config.Replace)
		for _, name := range slices.Sorted(maps.Keys(transformation.Outputs)) {
			factor := transformation.Outputs[name]
			p.matches(path.Child("outputs"), string(name), validation.IsQualifiedName)
			p.require(factor.Sign() >= 0, path.Child("outputs").Key(string(name)), factor.String(), "must not be negative")
		}
	}
	names, classes := sets.New[corev1.ResourceName](), sets.New[string]()
	for i, mapping := range resources.DeviceClassMappings {
		path := path.Child("deviceClassMappings").Index(i)
		p.matches(path.Child("name"), string(mapping.Name), validation.IsQualifiedName)
		once(p, path.Child("name"), mapping.Name, names)
		if len(mapping.DeviceClassNames) == 0 {
			p.add(field.Required(path.Child("deviceClassNames"), "list the DeviceClasses to charge as this resource"))
		}
		for j, class := range mapping.DeviceClassNames {
			once(p, path.Child("deviceClassNames").Index(j), class, classes)
		}
	}
}

func (p *problems) checkFederation(cfg *config.Configuration) {
	path := field.NewPath("multiKueue")
	p.matches(path.Child("origin"), cfg.MultiKueue.Origin, validation.IsValidLabelValue)
	p.duration(path.Child("gcInterval"), &cfg.MultiKueue.GCInterval)
	p.duration(path.Child("workerLostTimeout"), &cfg.MultiKueue.WorkerLostTimeout)
	names := sets.New[string]()
	for i, provider := range cfg.MultiKueue.ClusterProfile.AccessProviders {
		path := path.Child("clusterProfile", "accessProviders").Index(i)
		p.require(provider.Name != "", path.Child("name"), "", "must be the name that ClusterProfiles give this provider")
		once(p, path.Child("name"), provider.Name, names)
		p.require(provider.ExecConfig.Command != "", path.Child("execConfig", "command"), "", "must be the plugin to run")
		oneOf(p, path.Child("execConfig", "apiVersion"), provider.ExecConfig.APIVersion,
			"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1")
	}

	path = field.NewPath("regatta")
	oneOf(p, path.Child("onWorkerLost"), cfg.Regatta.OnWorkerLost, config.WorkerLostRequeue, config.WorkerLostWait)
	limits, path := cfg.Regatta.Kubeconfigs, path.Child("kubeconfigs")
	p.require(filepath.IsAbs(limits.Directory), path.Child("directory"), limits.Directory, "must be an absolute path")
	for i, plugin := range limits.AllowedExecPlugins {
		p.require(filepath.IsAbs(plugin), path.Child("allowedExecPlugins").Index(i), plugin, "must be an absolute path")
	}
}

func (p *problems) checkTenancy(path *field.Path, tenancy config.Tenancy) {
	// A name that no namespace can have would leave its trees unread, and their quota unenforced.
	for i, namespace := range tenancy.MCAD.Namespaces {
		p.matches(path.Child("mcad", "namespaces").Index(i), namespace, validation.IsDNS1123Label)
	}
}
