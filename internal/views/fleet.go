package views

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Health is how a worker stands with its hub.
type Health string

// A worker that is not Healthy has a message that says why.
const (
	Healthy Health = "Healthy"
	// Unresponsive is a worker whose API server answers while its queueing controller does not.
	Unresponsive Health = "Unresponsive"
	// Unreachable is a worker that the hub has no connection to.
	Unreachable Health = "Unreachable"
	// Lost is one that has been so for workerLostTimeout, or was declared gone.
	Lost Health = "Lost"
)

// Worker is one MultiKueueCluster, with that object's name, labels and age.
type Worker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Health  Health `json:"health"`
	Message string `json:"message,omitempty"`
	// Maintenance is the reason of its Cordoned condition, if it has one.
	Maintenance string `json:"maintenance,omitempty"`
	// Jobs counts this hub's runs there.
	Jobs int `json:"jobs"`
	// Resources sums its ClusterQueues and Cohorts. It is empty where the hub cannot read them.
	Resources []Resource `json:"resources,omitempty"`
}

// Resource is the quota and use of one resource in one flavor.
type Resource struct {
	Flavor   string              `json:"flavor"`
	Name     corev1.ResourceName `json:"name"`
	Quota    resource.Quantity   `json:"quota"`
	Used     resource.Quantity   `json:"used"`
	Borrowed resource.Quantity   `json:"borrowed,omitzero"`
}

// Queue is a ClusterQueue or a Cohort of the hub. A Cohort's figures include all beneath it.
type Queue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	IsCohort bool `json:"isCohort,omitempty"`
	// Cohort names its parent.
	Cohort string `json:"cohort,omitempty"`
	// Inactive says why it admits nothing, if that is so.
	Inactive string `json:"inactive,omitempty"`

	// Queued jobs wait for its quota. Placing ones have that, and wait for a worker or another check.
	Queued  int `json:"queued"`
	Placing int `json:"placing"`
	Running int `json:"running"`
	// OldestQueued is when the job that has waited longest for quota began to.
	OldestQueued metav1.Time `json:"oldestQueued,omitzero"`
	Resources    []Resource  `json:"resources,omitempty"`
}

// Finding is one way in which a worker differs from what the hub's jobs need.
type Finding struct {
	// Worker is empty for a fault of the hub itself.
	Worker string `json:"worker,omitempty"`
	// Topic is one of connection, namespaces, queues, flavors, kinds, permissions and versions.
	Topic string `json:"topic"`
	// Advisory says that no job is held up by it.
	Advisory bool   `json:"advisory,omitempty"`
	Problem  string `json:"problem"`
	Fix      string `json:"fix"`
}
