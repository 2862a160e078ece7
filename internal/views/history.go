package views

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// History lists live and past jobs, in one namespace or, if that is empty, in all.
// Like every view of the history, it fails with 503 while that is off or its database is away.
func (c *Client) History(ctx context.Context, namespace string, q Query) (*JobList, error) {
	return read[JobList](ctx, with(c.in(namespace).Resource("history"), q.Values()))
}

// Record returns all that is known of the job whose Workload has, or had, that UID.
func (c *Client) Record(ctx context.Context, namespace string, workload types.UID) (*Record, error) {
	return read[Record](ctx, c.in(namespace).Resource("history").Name(string(workload)))
}

// Usage sums what runs have held, in one namespace or, if that is empty, in all.
func (c *Client) Usage(ctx context.Context, namespace string, q UsageQuery) (*List[Usage], error) {
	return read[List[Usage]](ctx, with(c.in(namespace).Resource("usage"), q.Values()))
}

// Audit lists what people did to the fleet, newest first. Limit 0 leaves the size of the page to the server.
func (c *Client) Audit(ctx context.Context, offset, limit int) (*List[Entry], error) {
	values := url.Values{"offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)}}
	return read[List[Entry]](ctx, with(c.rest.Get().Resource("audit"), values))
}

// Recording says how complete the history is. It answers even while that is off, to anyone who may list its jobs.
func (c *Client) Recording(ctx context.Context, namespace string) (*Recording, error) {
	return read[Recording](ctx, c.in(namespace).Resource("recording"))
}

// RecordingState is how the history stands with what has happened.
type RecordingState string

// Only a history that is Current or Behind can be read.
const (
	RecordingOff     RecordingState = "Off"
	RecordingCurrent RecordingState = "Current"
	// RecordingBehind has yet to store changes that are several seconds old.
	RecordingBehind RecordingState = "Behind"
	// RecordingUnavailable cannot reach its database.
	RecordingUnavailable RecordingState = "Unavailable"
)

// Recording is the state of the history.
type Recording struct {
	metav1.TypeMeta `json:",inline"`

	State RecordingState `json:"state"`
	// Message is for people. It is empty only if the history is current and nothing was dropped.
	Message string `json:"message,omitempty"`
	// Pending counts the records that the replica which answered has yet to store.
	Pending int `json:"pending,omitempty"`
	// Dropped counts those that never will be, as far back as the history reaches.
	Dropped int `json:"dropped,omitempty"`
}

// Record is one job's history. It has the Job's name.
type Record struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Job Job `json:"job"`
	// Runs and Timeline start with the oldest.
	Runs     []Run   `json:"runs,omitempty"`
	Timeline []Entry `json:"timeline,omitempty"`
	// LogsWithheld says that the runs' logs were left out, as the reader may not get pods/log.
	LogsWithheld bool `json:"logsWithheld,omitempty"`
}

// Run is one stay of a job on a cluster, from its admission.
type Run struct {
	// Cluster is empty for a job that ran on the hub itself.
	Cluster string      `json:"cluster,omitempty"`
	Started metav1.Time `json:"started"`
	// Ended is zero while it lasts.
	Ended metav1.Time `json:"ended,omitzero"`
	// Reason is the job's final state, or the reason of the eviction, such as Preempted.
	Reason   string              `json:"reason,omitempty"`
	Message  string              `json:"message,omitempty"`
	Requests corev1.ResourceList `json:"requests,omitempty"`

	// Pod and Container name what the exit code and the log are from: one that failed, if any did.
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	ExitCode  *int32 `json:"exitCode,omitempty"`
	// Log has the last lines that it printed.
	Log string `json:"log,omitempty"`
}

// Happening is the kind of an [Entry].
type Happening string

// What happens to a job.
const (
	JobSubmitted Happening = "Submitted"
	// JobReserved got the hub's quota.
	JobReserved Happening = "Reserved"
	// JobOffered was copied to more workers, which race to admit it.
	JobOffered Happening = "Offered"
	// JobRuledOut had trouble on a worker, which is not tried again while others are left.
	JobRuledOut Happening = "RuledOut"
	JobStarted  Happening = "Started"
	JobEvicted  Happening = "Evicted"
	// JobRequeued gave up the hub's quota, and waits for it again.
	JobRequeued    Happening = "Requeued"
	JobDeactivated Happening = "Deactivated"
	JobReactivated Happening = "Reactivated"
	JobSucceeded   Happening = "Succeeded"
	JobFailed      Happening = "Failed"
	JobCancelled   Happening = "Cancelled"
	// JobPreempted and JobReprioritized are a person's doing. The hub's own preemptions are evictions.
	JobPreempted     Happening = "Preempted"
	JobReprioritized Happening = "Reprioritized"
)

// What people do to the fleet.
const (
	WorkerCordoned     Happening = "Cordoned"
	WorkerDrained      Happening = "Drained"
	WorkerUncordoned   Happening = "Uncordoned"
	WorkerDeclaredGone Happening = "DeclaredGone"
	// WorkerDeclaredBack is no longer declared gone.
	WorkerDeclaredBack Happening = "DeclaredBack"
	// QueuePaused is the pause of all dispatch, and QueueResumed its end.
	QueuePaused  Happening = "Paused"
	QueueResumed Happening = "Resumed"
)

// Entry is one line of a job's timeline, or of the fleet's audit.
type Entry struct {
	Time metav1.Time `json:"time"`
	What Happening   `json:"what"`
	// User is who did it, if a person or another program did.
	User string `json:"user,omitempty"`
	// Object is what it was done to, as in multikueuecluster/NAME. A job's timeline leaves it empty.
	Object string `json:"object,omitempty"`
	// Cluster is the worker that it happened on.
	Cluster string `json:"cluster,omitempty"`
	Message string `json:"message,omitempty"`
}

// Summable lists the fields that usage can be summed by.
var Summable = []Field{ByQueue, ByNamespace, ByUser, ByCluster}

// UsageQuery chooses a period, and what to sum by.
type UsageQuery struct {
	// By is one of [Summable]. Unset, it is queue.
	By Field
	// After and Before bound the period. Only the part of a run that falls within it counts.
	After, Before time.Time
}

// Usage is what the runs that share one value of a field have held.
type Usage struct {
	// Value is NAMESPACE/NAME for a queue.
	Value string `json:"value"`
	Runs  int    `json:"runs"`
	// Hours is each resource's request times the hours that it was held. Bytes count as GiB.
	Hours map[corev1.ResourceName]float64 `json:"hours"`
}

// CountsBytes reports whether a resource is measured in bytes, and so its [Usage] in GiB.
func CountsBytes(resource corev1.ResourceName) bool {
	return resource == corev1.ResourceMemory || resource == corev1.ResourceEphemeralStorage || strings.HasPrefix(string(resource), corev1.ResourceHugePagesPrefix)
}

// Values returns q as a URL's parameters.
func (q UsageQuery) Values() url.Values {
	return Query{GroupBy: q.By, After: q.After, Before: q.Before}.Values()
}

// ParseUsageQuery is the reverse of [UsageQuery.Values].
func ParseUsageQuery(values url.Values) (UsageQuery, error) {
	if by := Field(values.Get("groupBy")); by != "" && !slices.Contains(Summable, by) {
		return UsageQuery{}, fmt.Errorf("usage cannot be summed by %q; choose from %v", by, Summable)
	}
	q, err := ParseQuery(values)
	return UsageQuery{By: q.GroupBy, After: q.After, Before: q.Before}, err
}
