// Package jobs says what each kind of job means: which Pods it stands for, how
// it is started and stopped, and how it ends.
//
// Start at [Job], and at [Registry] for the kinds that are served. The package
// does no I/O and reads no clock, so pure decision code may call it.
//
// Callers can rely on two things:
//   - No method changes the object that a Job was read from, so it may be one
//     that a cache shares. Changes come back as [Edit] values.
//   - Edits are derived from stored state alone. A caller that dies between two
//     of them gets the remaining ones when it asks again.
package jobs

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Object is a Kubernetes object, typed or not.
type Object interface {
	metav1.Object
	runtime.Object
}

// ObjectList is a list of Kubernetes objects, typed or not.
type ObjectList interface {
	metav1.ListInterface
	runtime.Object
}

// Kind is one kind of job.
type Kind interface {
	// GVK names the kind, at the version in which Regatta reads it.
	GVK() schema.GroupVersionKind

	// Traits says what sets the kind apart.
	Traits() Traits

	// NewObject returns an empty object to decode into.
	NewObject() Object

	// NewList returns an empty list to decode into.
	NewList() ObjectList

	// Read interprets the objects of one job, which have the same [Ref]. Only a
	// group has more than one. It fails only for objects of another kind.
	Read(objects ...Object) (Job, error)
}

// Traits are the facts about a kind that hold for all its jobs.
type Traits struct {
	// Resource is the kind's plural, if that is known without asking the API server.
	Resource string

	// Labels, if any, are on every object of the kind that is a job.
	Labels map[string]string

	// PodLabel is the label under which each Pod has its job's name. Without one,
	// Pods are known by the marks of their start.
	PodLabel string

	// StopsByDeletion says that a job cannot be suspended once it has started.
	StopsByDeletion bool

	// External says that another controller makes the Workloads, and starts and stops
	// the jobs. Regatta only dispatches them.
	External bool

	// Reads lists the resources that its jobs depend on. See [Dependent].
	Reads []schema.GroupResource
}

// Job is a job of any kind, as it was stored at one moment.
type Job interface {
	Portable

	// Kind returns the kind that read the job.
	Kind() Kind

	// Object returns the object that carries the job's labels. That of a group is being
	// deleted only if all its parts are.
	Object() Object

	// Parts returns all the objects that the job is stored as.
	Parts() []Object

	// Under returns the job as seen beside its Workload, which may be nil. That fills
	// in what the job cannot tell alone, such as the shape of a Pod that is missing.
	Under(wl *kueue.Workload) Job

	// Fault says what is amiss with the job, if anything.
	Fault() Fault

	// PodSets returns the Pods that the job asks for now, as a Workload lists
	// them. The result is the caller's to change.
	PodSets() []kueue.PodSet

	// Suspended reports whether the job is barred from creating Pods.
	Suspended() bool

	// Waiting reports whether a start would release anything.
	Waiting() bool

	// Active reports whether the job has Pods that nobody has told to end.
	Active() bool

	// Ready reports whether each Pod that should run is ready or done.
	Ready() bool

	// Reclaimable returns how many Pods of its Workload's pod sets the job will
	// never need again.
	Reclaimable(podSets []kueue.PodSet) []kueue.ReclaimablePod

	// Outcome returns how the job ended, or is about to.
	Outcome() Outcome

	// ManagedBy names the controller that runs the job. It is empty for the
	// kind's own controller.
	ManagedBy() string

	// Held returns the job as it must be created to wait for admission. A
	// managedBy that is not empty replaces the job's.
	Held(managedBy string) Object

	// Start returns the edits that let a suspended job run as podSets say: those
	// of [Job.PodSets], with the count and the placement that were admitted.
	Start(podSets []kueue.PodSet) []Edit

	// Stop returns the next edits on the way to a job that is suspended and
	// looks again as its Workload's podSets say (nil if there is no Workload).
	// The job has arrived once there are none and it is not active.
	Stop(podSets []kueue.PodSet) []Edit

	// Settle returns the edits that let go of the parts which no longer count
	// towards the outcome. Once the job is over, that is all that have ended.
	Settle(over bool) []Edit

	// Validate applies the kind's own rules to a job that is created (old is nil)
	// or updated.
	Validate(old Job) field.ErrorList
}

// Dependent is a job whose pod sets are written in another object. Until it is given
// that, it takes them from the Workload that it is under.
type Dependent interface {
	Job

	// Dependency returns an empty object with the kind, namespace and name to read,
	// or nil if the job has no need of it now.
	Dependency() Object

	// Given returns the job with that object, which is nil if it does not exist.
	Given(Object) Job
}

// Fault is something that the job's owner has to know. The zero value is none.
type Fault struct {
	Message string

	// Blocks says that the job's pod sets are not known, so that it cannot queue.
	Blocks bool
}

// Edit is one write to one of a job's objects.
type Edit struct {
	// After is nil if the object is to be deleted.
	Before, After Object

	// Status says that the write changes the status.
	Status bool
}

// Whole has the methods that are the same for every job which is one object.
type Whole struct{}

// Settle implements [Job].
func (Whole) Settle(bool) []Edit { return nil }

// Compare implements [Portable].
func (Whole) Compare(Job) Difference { return Difference{} }

// Result is a job's own success or failure. Its values are also the reasons with
// which a Workload finishes.
type Result string

// The results of a job.
const (
	Succeeded Result = kueue.WorkloadFinishedReasonSucceeded
	Failed    Result = kueue.WorkloadFinishedReasonFailed
)

// Outcome is how a job ends. The zero value is that of a job that may go on.
type Outcome struct {
	// Result is set as soon as it is announced, and is never withdrawn.
	Result Result

	// Final says that the job has ended, and its status will change no more.
	Final bool

	// Message is the job's own account of the result.
	Message string

	// Since is when the result was announced, if it is not final yet.
	Since time.Time
}

// Decided reports whether the result is known, be it final or only announced.
func (o Outcome) Decided() bool { return o.Result != "" }
