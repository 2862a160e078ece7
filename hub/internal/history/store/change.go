package store

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/views"
)

// Unknown is the reason of a run whose end nobody saw.
const Unknown = "Unknown"

// Batch is what one transaction stores.
type Batch struct {
	Changes []Change
	Losses  []Loss
}

// Change is what is new about one job. Any part of it may be missing.
type Change struct {
	// UID is the Workload's. It is empty for the fleet's audit, which has only entries.
	UID types.UID

	Job *Job
	// Runs are stored only with their Job.
	Runs    []Run
	Tails   []Tail
	Entries []Entry
}

// Job is a job as it was seen at one moment.
type Job struct {
	views.Job

	// Guard names the Armada Queue that says who may watch it, as namespace/name.
	Guard string
	// Version is its Workload's. It is empty once that is gone.
	Version string
	// Seen orders what different replicas saw. A Version could not, since it falls when etcd is restored.
	Seen time.Time
}

// Run is a run of a job. What it has of a [Tail] is ignored.
type Run struct {
	views.Run

	// Number tells it from the job's other runs.
	Number int64
}

// Tail is what a run's Pods last showed.
type Tail struct {
	// Namespace is where they were. A worker's tenant can claim any job's UID, but not its namespace.
	Namespace      string
	Run            int64
	At             time.Time
	Pod, Container string
	ExitCode       *int32
	// Log is cut to its last MaxLogBytes.
	Log string
}

// MaxLogBytes bounds the log that is kept of one run.
const MaxLogBytes = 16 << 10

// Entry is a line of a timeline or of the audit.
type Entry struct {
	views.Entry

	// ID is the same whoever reports it, and however often. The first report stands, but for its User.
	ID string
	// Seen orders the entries of one second.
	Seen time.Time
	// Asked is when User made the request. The latest stands, since an earlier one must have been refused.
	Asked time.Time
}

// Loss counts records that were dropped.
type Loss struct {
	// ID keeps a retry from counting them again.
	ID      string
	At      time.Time
	Records int
}
