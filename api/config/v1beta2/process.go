package v1beta2

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Webhook says where the admission and conversion webhooks listen.
type Webhook struct {
	// Host is the address to listen on. Empty means all of them.
	Host string `json:"host,omitempty"`
	Port int    `json:"port,omitempty"`

	// CertDir holds tls.crt and tls.key when InternalCertManagement is off.
	CertDir string `json:"certDir,omitempty"`
}

// InternalCertManagement has the controller issue and renew its webhooks' certificate.
type InternalCertManagement struct {
	Enable bool `json:"enable"`

	// WebhookServiceName is the Service that the certificate is issued for.
	WebhookServiceName string `json:"webhookServiceName,omitempty"`

	// WebhookSecretName is the Secret in which the replicas share it.
	WebhookSecretName string `json:"webhookSecretName,omitempty"`
}

// TLS restricts what the servers of the webhooks, metrics and views negotiate.
type TLS struct {
	// MinVersion is VersionTLS12 or VersionTLS13.
	MinVersion string `json:"minVersion,omitempty"`

	// CipherSuites are named as in Go's crypto/tls. They apply to TLS 1.2 only.
	CipherSuites []string `json:"cipherSuites,omitempty"`

	// CurvePreferences are IANA's numbers for key exchange groups.
	CurvePreferences []int32 `json:"curvePreferences,omitempty"`
}

// Health says where the kubelet's probes are answered.
type Health struct {
	// HealthProbeBindAddress is a host and port, or "0" for no probes.
	HealthProbeBindAddress string `json:"healthProbeBindAddress,omitempty"`
	ReadinessEndpointName  string `json:"readinessEndpointName,omitempty"`
	LivenessEndpointName   string `json:"livenessEndpointName,omitempty"`
}

// Metrics says where Prometheus metrics are served, and which.
type Metrics struct {
	// BindAddress is a host and port, or "0" for no metrics.
	BindAddress string `json:"bindAddress,omitempty"`

	// EnableClusterQueueResources adds quota and usage by flavor and resource.
	EnableClusterQueueResources bool `json:"enableClusterQueueResources,omitempty"`

	// LocalQueueMetrics chooses the LocalQueues that have series. Nil chooses all.
	LocalQueueMetrics *LocalQueueMetrics `json:"localQueueMetrics,omitempty"`

	CustomLabels []CustomLabel `json:"customLabels,omitempty"`
}

// LocalQueueMetrics chooses the LocalQueues that get series of their own.
type LocalQueueMetrics struct {
	Enable bool `json:"enable"`

	// LocalQueueSelector picks LocalQueues by label. Nil picks all.
	LocalQueueSelector *metav1.LabelSelector `json:"localQueueSelector,omitempty"`
}

// CustomLabel would add an object's label or annotation to its metrics. It is accepted, and has no effect.
type CustomLabel struct {
	Name                string   `json:"name"`
	SourceLabelKey      string   `json:"sourceLabelKey,omitempty"`
	SourceAnnotationKey string   `json:"sourceAnnotationKey,omitempty"`
	SourceKind          string   `json:"sourceKind,omitempty"`
	TrackedValues       []string `json:"trackedValues,omitempty"`
}

// Controller tunes the reconcilers.
type Controller struct {
	// GroupKindConcurrency is how many objects of a kind, such as "Job.batch",
	// are reconciled at once.
	GroupKindConcurrency map[string]int `json:"groupKindConcurrency,omitempty"`

	// CacheSyncTimeout bounds the wait for the first list, in nanoseconds.
	CacheSyncTimeout time.Duration `json:"cacheSyncTimeout,omitempty"`
}

// ClientConnection limits the rate of requests to the controller's own cluster.
type ClientConnection struct {
	// QPS is in requests a second. Zero or less means no limit.
	QPS   float32 `json:"qps,omitempty"`
	Burst int32   `json:"burst,omitempty"`
}

// VisibilityServer says where the views listen.
type VisibilityServer struct {
	BindAddress string `json:"bindAddress,omitempty"`
	BindPort    int32  `json:"bindPort,omitempty"`
}
