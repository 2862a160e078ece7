package race

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Plan is what to do next, in the order of its fields. Once a write to the hub
// fails, nothing that follows it may be done.
type Plan struct {
	// JobEdits change the status of the hub's job.
	JobEdits []jobs.Edit

	// Workload has the hub Workload's new status. It is nil if that stays.
	Workload *kueue.Workload

	// News is what the writes above mean, for events and metrics.
	News []News

	// Calls go to different workers, and none waits for another.
	Calls []Call

	// Wake is when to decide again even if nothing changes, or zero for never.
	Wake time.Time

	// bid is what the job asks of the ledger.
	bid placement.Bid

	// closed names the workers that a job which gives its quota back would have waited for.
	closed []string
}

// Verb is what a [Call] does.
type Verb int

const (
	// Offer creates Object, a copy of the Workload, after whatever of Groundwork is missing.
	Offer Verb = iota + 1
	// Launch creates Object, a copy of the job.
	Launch
	// Look reads a [Sighting].
	Look
	// Amend changes the copy Object into Edited, outside its status.
	Amend
	// SetGate changes the status of the copy Object into that of Edited.
	SetGate
	// Discard deletes Object, and leaves its dependents to follow.
	Discard
	// Withdraw is Discard, provided that Object has not changed.
	Withdraw
	// Stop deletes the job Object after its Pods, provided that it has not changed.
	Stop
)

func (v Verb) String() string {
	return [...]string{"", "offer", "launch", "look", "amend", "set_gate", "discard", "withdraw", "stop"}[v]
}

// Deletes reports whether v deletes its object, which it does by UID alone or by
// UID and version.
func (v Verb) Deletes() bool { return v == Discard || v == Withdraw || v == Stop }

// Call is one request to one worker.
type Call struct {
	Worker string
	Verb   Verb
	Object jobs.Object
	Edited jobs.Object

	// Rest are further parts of the same job, which are created or deleted after Object.
	Rest []jobs.Object

	Groundwork []jobs.Object

	// Verify says that the call could end or repeat a run if the hub Workload was
	// read from a stale cache. Make it only if an uncached read finds the same
	// version, or likewise none, and a job with the same parts.
	Verify bool

	// cached is what the worker's caches showed when the call was decided.
	cached View
	// run is the copy that the hub Workload recorded at that time.
	run types.UID
	// full says that the worker had no room for the job at that time.
	full bool
}

// Topic is a kind of [News]. Its values are the reasons of events.
type Topic string

// What can happen to a job.
const (
	Placed       Topic = "Placed"
	TakenUp      Topic = "TakenUp"
	Refused      Topic = "RefusedByWorker"
	Evicted      Topic = "EvictedOnWorker"
	Drained      Topic = "WorkerDrained"
	OtherFlavor  Topic = "FlavorMismatch"
	Troubled     Topic = "CopyFailed"
	Unplaceable  Topic = "NoWorkerCanTakeIt"
	WrittenOff   Topic = "WrittenOff"
	Held         Topic = "Held"
	Undispatched Topic = "CannotBeDispatched"
)

// News is something that a person wants to know.
type News struct {
	Topic   Topic
	Worker  string
	Message string
}

// Good reports whether the news is no cause for concern.
func (n News) Good() bool { return n.Topic == Placed || n.Topic == TakenUp }
