package views

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// State is how far a job has come.
type State string

// The states, in the order of a job's life.
const (
	// Queued waits for the hub's quota.
	Queued State = "Queued"
	// Placing has the hub's quota, and waits for a worker or another admission check.
	Placing State = "Placing"
	// Running is admitted. Its Pods may yet have to start.
	Running State = "Running"
	// Stopping was evicted or deleted, and its run is not gone yet.
	Stopping State = "Stopping"
	// Deactivated waits for someone to set its Workload's spec.active.
	Deactivated State = "Deactivated"
	Succeeded   State = "Succeeded"
	Failed      State = "Failed"
	// Cancelled was deleted before it had a result.
	Cancelled State = "Cancelled"
)

// States lists every state.
var States = []State{Queued, Placing, Running, Stopping, Deactivated, Succeeded, Failed, Cancelled}

// Final reports whether nothing follows s.
func (s State) Final() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Job is a queued job of any kind. Its name, namespace, UID and age are those of its Workload.
type Job struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// Object is what the user submitted. For a bare Workload it is that Workload.
	Object Object `json:"object"`
	// User is who submitted it, where that is known.
	User         string `json:"user,omitempty"`
	Queue        string `json:"queue"`
	ClusterQueue string `json:"clusterQueue,omitempty"`
	Priority     int32  `json:"priority"`
	// Requests sums all its Pods.
	Requests corev1.ResourceList `json:"requests,omitempty"`

	State State       `json:"state"`
	Since metav1.Time `json:"since"`
	// Message is the latest word on its state.
	Message string `json:"message,omitempty"`
	// Cluster is the worker that it runs on, or last ran on.
	Cluster   string `json:"cluster,omitempty"`
	Evictions int    `json:"evictions,omitempty"`
}

// Object names a job within its namespace.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// UID is empty for a Pod group, which has the kind Pod and the group's name.
	UID      types.UID `json:"uid,omitempty"`
	PodGroup bool      `json:"podGroup,omitempty"`
}

// Why explains where a job stands. It has the Job's name.
type Why struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Job Job `json:"job"`
	// Reason is stable, for scripts. Cause says the same to people, with the shortfall.
	Reason string `json:"reason"`
	Cause  string `json:"cause"`
	// Fix is empty where there is nothing to do but wait.
	Fix string `json:"fix,omitempty"`

	// Position is set while it stands in a ClusterQueue's line.
	Position *Position `json:"position,omitempty"`
	// Workers has each worker's verdict, while the job looks for one.
	Workers []Verdict `json:"workers,omitempty"`
	// Pods and Events are those of its run, from the worker.
	Pods   []Pod   `json:"pods,omitempty"`
	Events []Event `json:"events,omitempty"`
}

// Position is a place in a line, counted from 1.
type Position struct {
	Place int `json:"place"`
	Of    int `json:"of"`
}

// Verdict says why a worker has not admitted a job.
type Verdict struct {
	Worker  string `json:"worker"`
	Verdict string `json:"verdict"`
}

// Pod is one Pod of a job's run.
type Pod struct {
	Name  string          `json:"name"`
	Phase corev1.PodPhase `json:"phase"`
	Node  string          `json:"node,omitempty"`
	// Trouble says what keeps it from running, if anything does.
	Trouble    string   `json:"trouble,omitempty"`
	Containers []string `json:"containers"`
}

// Event is what a worker said of a job's run or one of its Pods.
type Event struct {
	// Object is as in pod/NAME.
	Object   string      `json:"object"`
	Type     string      `json:"type"`
	Reason   string      `json:"reason"`
	Message  string      `json:"message"`
	LastSeen metav1.Time `json:"lastSeen"`
	Count    int32       `json:"count"`
}
