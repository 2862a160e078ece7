package jobs

import (
	"cmp"
	"crypto/sha1" // The hash tells names apart, and Kueue's names are made with it.
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// WorkloadName returns the name for a job's new Workload. It is the one that Kueue
// would choose, unless that is too long for the label by which a copy of the job
// names its Workload.
//
// A Workload that exists may have any name: find it by its owner.
func WorkloadName(kind Kind, object metav1.Object) string {
	if ref := RefOf(kind, object); ref.Group {
		return ref.Name
	}
	return WorkloadNameFor(kind.GVK(), object)
}

// WorkloadNameFor is [WorkloadName] for a job of one object, whose kind need not be served.
func WorkloadNameFor(gvk schema.GroupVersionKind, object metav1.Object) string {
	const (
		limit     = validation.LabelValueMaxLength
		shortHash = 5
		// Jobs whose names differ only at the end are told apart by the hash alone.
		longHash = 12
	)
	identity := strings.Join([]string{gvk.Kind, gvk.Group, object.GetName(), string(object.GetUID())}, "\n")
	hash := fmt.Sprintf("-%x", sha1.Sum([]byte(identity)))

	stem := strings.ToLower(gvk.Kind) + "-" + object.GetName()
	if name := stem + hash[:1+shortHash]; len(name) <= limit {
		return name
	}
	return strings.TrimRight(stem[:limit-1-longHash], ".-") + hash[:1+longHash]
}

// WantedWorkload returns the name of the Workload that a job asks for, or would be given.
func WantedWorkload(kind Kind, object metav1.Object) string {
	if name := PrebuiltName(object); name != "" {
		return name
	}
	return WorkloadName(kind, object)
}

// PrebuiltName returns the Workload that a job asks to run under, or "" if the
// job is to get one of its own.
func PrebuiltName(job metav1.Object) string {
	return cmp.Or(job.GetAnnotations()[kueue.PrebuiltWorkloadAnnotation], job.GetLabels()[kueue.PrebuiltWorkloadLabel])
}

// FromHub reports whether a hub, be it Regatta or Kueue, put a job or a Workload
// on this cluster.
func FromHub(object metav1.Object) bool { return object.GetLabels()[kueue.MultiKueueOriginLabel] != "" }

// IsSent reports whether a hub sent job to run under a Workload copy. What an operator
// makes for such a job may inherit its labels, but has a controller.
func IsSent(job metav1.Object) bool {
	return FromHub(job) && PrebuiltName(job) != "" && metav1.GetControllerOfNoCopy(job) == nil
}

// IsStartedByParent reports whether pod was made from the template of a job that was
// admitted, and so is in no queue itself.
func IsStartedByParent(pod metav1.Object) bool {
	labels := pod.GetLabels()
	return labels[kueue.PodSetLabel] != "" && labels[kueue.ManagedLabel] == "" && metav1.GetControllerOfNoCopy(pod) != nil
}

// Fence returns the UID of the only Workload that may start job, or "" for any.
func Fence(job metav1.Object) types.UID {
	return types.UID(job.GetAnnotations()[regatta.WorkloadUIDAnnotation])
}

// Attempt returns the placement that a hub's copy was made for. Kueue's copies say
// nothing, and came before any of ours.
func Attempt(remote metav1.Object) int {
	attempt, _ := strconv.Atoi(remote.GetAnnotations()[regatta.AttemptAnnotation])
	return max(attempt, 1)
}

// QueueName returns the LocalQueue that a job asks for, or "".
func QueueName(job metav1.Object) string {
	return job.GetLabels()[kueue.QueueLabel]
}

// MaxExecutionSeconds returns how long a job may stay admitted, or nil if it has
// no valid limit.
func MaxExecutionSeconds(job metav1.Object) *int32 {
	return positive(job.GetLabels()[kueue.MaxExecTimeSecondsLabel])
}

// NewFaults returns the faults that an object did not have before. What was let in once,
// perhaps during an outage, must not block other changes.
func NewFaults(faults, before field.ErrorList) field.ErrorList {
	known := map[string]bool{}
	for _, fault := range before {
		known[fault.Error()] = true
	}
	return slices.DeleteFunc(faults, func(fault *field.Error) bool { return known[fault.Error()] })
}

func positive(text string) *int32 {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number <= 0 {
		return nil
	}
	return new(int32(number))
}
