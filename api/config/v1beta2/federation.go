package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// Kueue's dispatchers.
const (
	// AllAtOnceDispatcher offers each job to every worker that could take it.
	AllAtOnceDispatcher = "kueue.x-k8s.io/multikueue-dispatcher-all-at-once"

	// IncrementalDispatcher offers it to a few more workers in each round.
	IncrementalDispatcher = "kueue.x-k8s.io/multikueue-dispatcher-incremental"
)

// MultiKueue holds the settings of a hub. A worker does not read them.
type MultiKueue struct {
	// Origin labels this hub's copies. Hubs that share a worker each need their own.
	Origin string `json:"origin,omitempty"`

	// GCInterval is the time between sweeps for orphaned copies. Zero turns them off.
	GCInterval metav1.Duration `json:"gcInterval"`

	// WorkerLostTimeout is how long a worker may be out of reach before
	// [Regatta.OnWorkerLost] applies to its jobs.
	WorkerLostTimeout metav1.Duration `json:"workerLostTimeout"`

	// DispatcherName chooses how workers are tried. The default is regatta-fleet.io/hedged.
	DispatcherName string `json:"dispatcherName,omitempty"`

	IncrementalDispatcherConfig IncrementalDispatcherConfig   `json:"incrementalDispatcherConfig,omitzero"`
	ExternalFrameworks          []MultiKueueExternalFramework `json:"externalFrameworks,omitempty"`
	ClusterProfile              ClusterProfile                `json:"clusterProfile,omitzero"`
}

// IncrementalDispatcherConfig tunes [IncrementalDispatcher].
type IncrementalDispatcherConfig struct {
	// StepSize is how many workers each round adds.
	StepSize int32 `json:"stepSize,omitempty"`
}

// MultiKueueExternalFramework is a kind that is dispatched without knowledge of its fields.
type MultiKueueExternalFramework struct {
	// Name has the form Kind.version.group.
	Name string `json:"name"`
}

// ClusterProfile says how to get credentials for workers that a ClusterProfile describes.
type ClusterProfile struct {
	// AccessProviders are in order of preference.
	AccessProviders []AccessProvider `json:"accessProviders,omitempty"`

	// CredentialsProviders is the older name of AccessProviders. Loading moves its entries there.
	CredentialsProviders []AccessProvider `json:"credentialsProviders,omitempty"`
}

// AccessProvider is the plugin to run for the ClusterProfiles that offer a provider of this name.
type AccessProvider struct {
	Name       string                 `json:"name"`
	ExecConfig clientcmdv1.ExecConfig `json:"execConfig"`
}

// Regatta holds the settings that Kueue does not have.
type Regatta struct {
	// OnWorkerLost applies to the jobs that do not choose for themselves.
	OnWorkerLost WorkerLostPolicy `json:"onWorkerLost,omitempty"`

	Kubeconfigs Kubeconfigs `json:"kubeconfigs,omitzero"`
	Tenancy     Tenancy     `json:"tenancy,omitzero"`
	History     History     `json:"history,omitzero"`
	Views       Views       `json:"views,omitzero"`
}

// Views are Kueue's visibility API and, on a hub, Regatta's own aggregated API.
type Views struct {
	// Enabled serves them where visibilityServer says.
	Enabled bool `json:"enabled,omitempty"`
}

// WorkerLostPolicy says what becomes of a job whose worker stays out of reach.
type WorkerLostPolicy string

const (
	// WorkerLostRequeue, the default, runs the job elsewhere, though the first run may go on.
	WorkerLostRequeue WorkerLostPolicy = "Requeue"

	// WorkerLostWait keeps the job where it is, so that it runs at most once.
	WorkerLostWait WorkerLostPolicy = "Wait"
)

// Kubeconfigs limits what on the hub's own disk a worker's registration may use.
type Kubeconfigs struct {
	// Directory is the one directory in which kubeconfig files may lie.
	Directory string `json:"directory,omitempty"`

	// AllowedExecPlugins lists, by absolute path, the programs that a kubeconfig may run.
	AllowedExecPlugins []string `json:"allowedExecPlugins,omitempty"`
}
