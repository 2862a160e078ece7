package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Integrations says which kinds of job are queued.
type Integrations struct {
	// Frameworks names the kinds, such as "batch/job", which is the default.
	Frameworks []string `json:"frameworks"`

	// ExternalFrameworks names, as Kind.version.group, the kinds whose Workloads
	// another controller creates.
	ExternalFrameworks []string `json:"externalFrameworks,omitempty"`

	// LabelKeysToCopy lists the labels that a Workload takes from its job.
	LabelKeysToCopy []string `json:"labelKeysToCopy,omitempty"`
}

// WaitForPodsReady bounds how long an admitted job may hold quota without all its Pods.
type WaitForPodsReady struct {
	// Timeout runs from admission.
	Timeout metav1.Duration `json:"timeout,omitzero"`

	// RecoveryTimeout runs from the loss of readiness. It defaults to Timeout,
	// and zero means no limit.
	RecoveryTimeout *metav1.Duration `json:"recoveryTimeout,omitempty"`

	// BlockAdmission admits nothing while an admitted Workload is not ready.
	BlockAdmission bool `json:"blockAdmission,omitempty"`

	RequeuingStrategy RequeuingStrategy `json:"requeuingStrategy,omitzero"`
}

// RequeuingStrategy says how a Workload that timed out returns to its queue.
type RequeuingStrategy struct {
	Timestamp RequeuingTimestamp `json:"timestamp,omitempty"`

	// BackoffLimitCount is how often it returns before it is deactivated. Nil means for ever.
	BackoffLimitCount *int32 `json:"backoffLimitCount,omitempty"`

	// BackoffBaseSeconds is the first delay. Each later one is twice the last.
	BackoffBaseSeconds *int32 `json:"backoffBaseSeconds,omitempty"`

	// BackoffMaxSeconds is the longest delay.
	BackoffMaxSeconds *int32 `json:"backoffMaxSeconds,omitempty"`
}

// RequeuingTimestamp is the moment that decides a requeued Workload's place in line.
type RequeuingTimestamp string

// The moments that a requeued Workload can be ordered by.
const (
	EvictionTimestamp RequeuingTimestamp = "Eviction"
	CreationTimestamp RequeuingTimestamp = "Creation"
)

// FairSharing says when one queue may preempt another to even out their shares.
type FairSharing struct {
	// PreemptionStrategies are tried in order. The default is both, final share first.
	PreemptionStrategies []PreemptionStrategy `json:"preemptionStrategies,omitempty"`
}

// PreemptionStrategy compares the share that a preemptor would reach with its victim's.
type PreemptionStrategy string

const (
	// LessThanOrEqualToFinalShare compares with the share that the victim would be left with.
	LessThanOrEqualToFinalShare PreemptionStrategy = "LessThanOrEqualToFinalShare"

	// LessThanInitialShare compares with the share that the victim has now.
	LessThanInitialShare PreemptionStrategy = "LessThanInitialShare"
)

// AdmissionFairSharing says how a LocalQueue's past usage is measured.
type AdmissionFairSharing struct {
	// UsageHalfLifeTime is the age at which usage counts half. Zero keeps no history.
	UsageHalfLifeTime     metav1.Duration `json:"usageHalfLifeTime,omitzero"`
	UsageSamplingInterval metav1.Duration `json:"usageSamplingInterval,omitzero"`

	// ResourceWeights multiply each resource's usage. One that is not listed weighs 1.
	ResourceWeights map[corev1.ResourceName]float64 `json:"resourceWeights,omitempty"`
}

// Resources says how what Pods request becomes what quota is charged.
type Resources struct {
	QuotaCheckStrategy QuotaCheckStrategy `json:"quotaCheckStrategy,omitempty"`

	// ExcludeResourcePrefixes exempts the resources whose names start with one of them.
	ExcludeResourcePrefixes []string `json:"excludeResourcePrefixes,omitempty"`

	Transformations     []ResourceTransformation `json:"transformations,omitempty"`
	DeviceClassMappings []DeviceClassMapping     `json:"deviceClassMappings,omitempty"`
}

// QuotaCheckStrategy says what becomes of a request that the ClusterQueue does not cover.
type QuotaCheckStrategy string

const (
	// QuotaCheckBlockUndeclared, the default, keeps the Workload waiting.
	QuotaCheckBlockUndeclared QuotaCheckStrategy = "BlockUndeclared"

	// QuotaCheckIgnoreUndeclared admits it without charging that request.
	QuotaCheckIgnoreUndeclared QuotaCheckStrategy = "IgnoreUndeclared"
)

// ResourceTransformation charges other resources for each unit of one.
type ResourceTransformation struct {
	Input    corev1.ResourceName            `json:"input"`
	Strategy ResourceTransformationStrategy `json:"strategy,omitempty"`

	// MultiplyBy names a resource whose request multiplies the input.
	MultiplyBy corev1.ResourceName `json:"multiplyBy,omitempty"`

	// Outputs is the charge for one unit of the input.
	Outputs corev1.ResourceList `json:"outputs,omitempty"`
}

// ResourceTransformationStrategy says whether the input is still charged.
type ResourceTransformationStrategy string

const (
	// Retain, the default, charges the input as well as the outputs.
	Retain ResourceTransformationStrategy = "Retain"

	// Replace charges only the outputs.
	Replace ResourceTransformationStrategy = "Replace"
)

// DeviceClassMapping charges devices claimed through Dynamic Resource Allocation as one resource.
type DeviceClassMapping struct {
	// Name is the resource that ClusterQueues give quota for.
	Name             corev1.ResourceName `json:"name"`
	DeviceClassNames []string            `json:"deviceClassNames"`

	// Sources would charge by a device's counter or capacity. They are not supported: a job that claims such devices is held.
	Sources []DeviceClassSource `json:"sources,omitempty"`
}

// DeviceClassSource is either a counter or a capacity.
type DeviceClassSource struct {
	Counter  *DeviceQuantity `json:"counter,omitempty"`
	Capacity *DeviceQuantity `json:"capacity,omitempty"`
}

// DeviceQuantity names an amount that a driver publishes for some of its devices.
type DeviceQuantity struct {
	Name           string                    `json:"name"`
	Driver         string                    `json:"driver"`
	DeviceSelector resourcev1.DeviceSelector `json:"deviceSelector"`
}

// ObjectRetentionPolicies says when objects that have served their purpose are deleted.
type ObjectRetentionPolicies struct {
	Workloads WorkloadRetentionPolicy `json:"workloads,omitzero"`
}

// WorkloadRetentionPolicy says how long ended Workloads are kept. Nil means for ever.
type WorkloadRetentionPolicy struct {
	// AfterFinished deletes a finished Workload, and leaves its job.
	AfterFinished *metav1.Duration `json:"afterFinished,omitempty"`

	// AfterDeactivatedByKueue deletes the job of a Workload that the controller deactivated.
	AfterDeactivatedByKueue *metav1.Duration `json:"afterDeactivatedByKueue,omitempty"`
}
