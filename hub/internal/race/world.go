package race

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// World is all that is known about one Workload name, on the hub and on the
// workers. [Decide] changes none of it, so it may share objects with caches.
type World struct {
	Now time.Time
	Hub Hub

	// Workload is nil if the hub has none of this name.
	Workload *kueue.Workload

	// Served says that the Workload's owner is of a kind that the hub serves.
	Served bool

	// Unreadable says that it is not, but may have been: to Kueue, or before the hub lost sight of the kind.
	Unreadable bool

	// Job is the Workload's owner, or nil if the hub does not show it. See [NeedsProofOfNoJob].
	Job jobs.Job

	// Check names the Workload's MultiKueue admission check, if it has one.
	Check string

	// Policy is the DispatchPolicy behind that check. The zero value is what holds without one.
	Policy regatta.DispatchPolicySpec

	// Pooled says that the hub's one flavor stands for all of the workers', and so requires none.
	Pooled bool

	// NamespaceLabels are those of the Workload's namespace, if Policy needs them.
	NamespaceLabels map[string]string

	// InSlice is nil unless the Workload has quota or a run, and its namespace is in a slice.
	InSlice *budget.Member

	// Sites are the check's members in its config's order, and then the other registered workers.
	Sites []Site

	// Share is the ledger's word on where it may have copies, and Flavors are those that
	// they must run in. [Consult] sets both.
	Share   placement.Share
	Flavors workload.Flavors

	Memory *Memory
}

// Hub is who the hub is, and how it is set up.
type Hub struct {
	// Origin labels its copies, and ID tells it from other hubs of that origin.
	Origin string
	ID     types.UID

	// Since is when this process began to decide.
	Since time.Time

	Dispatcher   placement.Dispatcher
	StepSize     int
	OnWorkerLost config.WorkerLostPolicy
	LostTimeout  time.Duration

	// TracksReadiness says that Workloads need their PodsReady condition.
	TracksReadiness bool

	// Paused stops dispatch, failover and sweeps.
	Paused bool
}

// Contact says how a worker stands with the hub.
type Contact int

// The ways in which a worker can stand. Only a connected one has a [View].
const (
	// Unregistered means that it has no MultiKueueCluster.
	Unregistered Contact = iota
	// Connecting means that this process's first attempt to reach it has not ended.
	Connecting
	Connected
	// Silent means that it is out of reach, but not for long enough to act on.
	Silent
	// Lost means that it has been out of reach for workerLostTimeout.
	Lost
	// Gone means that it is out of reach, and an operator says that nothing runs there.
	Gone
)

// Site is one worker, as far as it concerns one Workload.
type Site struct {
	Name    string
	Contact Contact

	// Since is when the present connection was made, or found to be broken.
	Since time.Time

	// Member says that the Workload's MultiKueueConfig or its policy has the worker.
	Member bool
	placement.Profile

	// DrainAt is when its runs are to be placed elsewhere, or zero for never.
	DrainAt time.Time

	// LacksKind says that it does not serve the kind of the Workload's job.
	LacksKind bool

	// Prospect is what the worker's room and health promise, and Bar why the job's slice
	// has no room there. [Consult] sets both.
	Prospect placement.Prospect
	Bar      budget.Bar

	// View is what the worker's caches show. They hold only objects of our origin.
	View
}

// View is what a worker holds under a Workload's names.
type View struct {
	// Copy is the Workload of the same name.
	Copy *kueue.Workload

	// Job is the job that names the Workload or, failing that, the namesake of
	// the hub's job.
	Job jobs.Job
}

// Sighting is a [View] that was read from the worker's API server: first the copy,
// then the job, then the Pods.
type Sighting struct {
	View

	// Pods are those with the job's labels that have not ended. There are none
	// if the hub may not list Pods.
	Pods []Pod
}

// Pod is a Pod on a worker that may still be running.
type Pod struct {
	Name string

	// Owner is the UID of its controller, if it has one.
	Owner types.UID

	// Due is when its grace period ends. It is zero unless the Pod was deleted.
	Due time.Time
}
