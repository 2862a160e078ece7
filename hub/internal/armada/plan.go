package armada

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/index"
)

// world is all that a plan rests on, apart from the Queue.
type world struct {
	// clusterQueue and localQueue have the Queue's name, and are nil if nothing does.
	clusterQueue *kueue.ClusterQueue
	localQueue   *kueue.LocalQueue

	cohorts       []kueue.Cohort
	clusterQueues []kueue.ClusterQueue
	checks        []kueue.AdmissionCheck
}

// outcome is what should be stored. An object that is nil is left alone.
type outcome struct {
	clusterQueue *kueue.ClusterQueue
	localQueue   *kueue.LocalQueue
	standing     standing
}

// standing is a Queue's Active condition. The zero value says nothing yet.
type standing struct{ reason, message string }

func stands(reason, format string, args ...any) standing {
	return standing{reason, fmt.Sprintf(format, args...)}
}

// plan says what q becomes.
func plan(q *armadaapi.Queue, w world) outcome {
	if errs := faults(q); len(errs) > 0 {
		return outcome{standing: stands(armadaapi.ReasonInvalid, "%v.", errs.ToAggregate())}
	}
	if blocked := w.obstacle(q); blocked.reason != "" {
		return outcome{standing: blocked}
	}
	cohort := cmp.Or(q.Annotations[armadaapi.CohortAnnotation], armadaapi.DefaultCohort)
	check, unchecked := w.admissionCheck(q)

	// Fields that are not set here are the administrator's.
	cq := cmp.Or(w.clusterQueue.DeepCopy(), &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: q.Name}})
	metav1.SetMetaDataAnnotation(&cq.ObjectMeta, armadaapi.OwnerAnnotation, keyOf(q).String())
	metav1.SetMetaDataAnnotation(&cq.ObjectMeta, regatta.FairSharingAnnotation, "true")
	cq.Spec.CohortName = cohort
	cq.Spec.ResourceGroups = zeroQuota(lent(cohort, w.cohorts, w.clusterQueues))
	cq.Spec.FairSharing = &kueue.FairSharing{Weight: weight(q)}
	cq.Spec.NamespaceSelector = cmp.Or(cq.Spec.NamespaceSelector, &metav1.LabelSelector{})
	cq.Spec.Preemption = cmp.Or(cq.Spec.Preemption, &kueue.ClusterQueuePreemption{})
	cq.Spec.Preemption.ReclaimWithinCohort = kueue.PreemptionPolicyAny
	// Without a check it would run its jobs on the hub. Those that run keep the one they have.
	cq.Spec.StopPolicy = new(kueue.Hold)
	if check != "" {
		cq.Spec.StopPolicy = new(kueue.None)
		cq.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{AdmissionChecks: []kueue.AdmissionCheckStrategyRule{{Name: check}}}
	}

	lq := cmp.Or(w.localQueue.DeepCopy(), &kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: q.Namespace, Name: q.Name}})
	lq.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: queueKind.GroupVersion().String(), Kind: queueKind.Kind, Name: q.Name, UID: q.UID, Controller: new(true),
	}}
	lq.Spec.ClusterQueue = kueue.ClusterQueueReference(q.Name)
	return outcome{cq, lq, cmp.Or(w.capacity(cq), unchecked, readiness(cq, check))}
}

// obstacle says what has the name that q needs.
func (w world) obstacle(q *armadaapi.Queue) standing {
	if cq := w.clusterQueue; cq != nil {
		switch owner, owned := ownerOf(cq); {
		case !owned:
			return stands(armadaapi.ReasonNameTaken, "ClusterQueue %q was not made for this Queue. Delete it, or give the Queue another name.", q.Name)
		case cq.DeletionTimestamp != nil:
			return stands(armadaapi.ReasonClusterQueueInactive, "ClusterQueue %q is being deleted. It is made again once its running jobs have ended.", q.Name)
		case owner != keyOf(q):
			return stands(armadaapi.ReasonNameTaken, "Queue %s has this name, which must be unique across namespaces. Give this Queue another.", owner)
		}
	}
	if lq := w.localQueue; lq != nil {
		// A namesake's is taken up, as its ClusterQueue is.
		owner := metav1.GetControllerOfNoCopy(lq)
		if owner == nil || owner.APIVersion != queueKind.GroupVersion().String() || owner.Kind != queueKind.Kind || owner.Name != q.Name {
			return stands(armadaapi.ReasonNameTaken, "LocalQueue %q was not made for this Queue. Delete it, or give the Queue another name.", q.Name)
		}
	}
	return standing{}
}

// admissionCheck returns the check that sends q's jobs to workers, or why there is none.
func (w world) admissionCheck(q *armadaapi.Queue) (string, standing) {
	var names []string
	for i := range w.checks {
		if w.checks[i].Spec.ControllerName == kueue.MultiKueueControllerName {
			names = append(names, w.checks[i].Name)
		}
	}
	named := q.Annotations[armadaapi.AdmissionCheckAnnotation]
	switch {
	case slices.Contains(names, named):
		return named, standing{}
	case named != "":
		return "", stands(armadaapi.ReasonNoAdmissionCheck, "There is no MultiKueue AdmissionCheck %q, so no job starts. Create it, or correct annotation %s.",
			named, armadaapi.AdmissionCheckAnnotation)
	case len(names) == 0:
		return "", stands(armadaapi.ReasonNoAdmissionCheck, "There is no MultiKueue AdmissionCheck, so no job starts. Create one with controllerName %s.",
			kueue.MultiKueueControllerName)
	case len(names) == 1:
		return names[0], standing{}
	}
	// Somebody else's new check must not stop a Queue that works.
	if w.clusterQueue != nil {
		if has := index.Checks(w.clusterQueue); len(has) == 1 && slices.Contains(names, has[0]) {
			return has[0], standing{}
		}
	}
	return "", stands(armadaapi.ReasonNoAdmissionCheck, "There are several MultiKueue AdmissionChecks, so no job starts. Name one in annotation %s.",
		armadaapi.AdmissionCheckAnnotation)
}

// capacity says why cq has nothing to borrow, if so.
func (w world) capacity(cq *kueue.ClusterQueue) standing {
	name := cq.Spec.CohortName
	switch {
	case len(cq.Spec.ResourceGroups) > 0:
		return standing{}
	case slices.ContainsFunc(w.cohorts, func(c kueue.Cohort) bool { return c.Name == name }):
		return stands(armadaapi.ReasonNoCapacity, "Cohort %q has no quota, so no job starts. Put the fleet's capacity in its spec.resourceGroups.", name)
	}
	return stands(armadaapi.ReasonCohortNotFound, "There is no Cohort %q, so no job starts. Create it with the fleet's capacity, or name another in annotation %s.",
		name, armadaapi.CohortAnnotation)
}

// readiness passes on what the admission core says of cq.
func readiness(cq *kueue.ClusterQueue, check string) standing {
	switch active := meta.FindStatusCondition(cq.Status.Conditions, kueue.ClusterQueueActive); {
	case active == nil:
		return standing{}
	case active.Status != metav1.ConditionTrue:
		return stands(armadaapi.ReasonClusterQueueInactive, "ClusterQueue %q is not active: %s", cq.Name, active.Message)
	}
	return stands(armadaapi.ReasonReady, "It shares Cohort %q, and sends its jobs through AdmissionCheck %q.", cq.Spec.CohortName, check)
}

func factor(q *armadaapi.Queue) float64 {
	if q.Spec.PriorityFactor == nil {
		return 1
	}
	return q.Spec.PriorityFactor.AsApproximateFloat64()
}

// weight returns 1/priorityFactor, or else the least weight that a ClusterQueue may have.
func weight(q *armadaapi.Queue) *resource.Quantity {
	return resource.NewScaledQuantity(max(int64(math.Round(1e9/factor(q))), 2), resource.Nano)
}

// ownerOf names the Queue that cq was made for. A copy of its manifest under another name has none.
func ownerOf(cq metav1.Object) (types.NamespacedName, bool) {
	namespace, name, _ := strings.Cut(cq.GetAnnotations()[armadaapi.OwnerAnnotation], "/")
	return types.NamespacedName{Namespace: namespace, Name: name}, isName(namespace) && name == cq.GetName()
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
