package v1alpha1

import regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"

// Verb is something that may be done to the jobs of a Queue.
type Verb string

// The verbs that have an effect.
const (
	Submit       Verb = "submit"
	Cancel       Verb = "cancel"
	Preempt      Verb = "preempt"
	Reprioritize Verb = "reprioritize"
	Watch        Verb = "watch"
)

// The kinds of [Subject], and the group that has every user.
const (
	User     = "User"
	Group    = "Group"
	Everyone = "everyone"
)

const (
	// CohortAnnotation, on a Queue, names the Cohort whose capacity it shares.
	CohortAnnotation = regatta.Group + "/cohort"

	// DefaultCohort is that of a Queue that names none.
	DefaultCohort = "armada"

	// AdmissionCheckAnnotation, on a Queue, names the MultiKueue check that sends its
	// jobs to workers. It is needed where there are several.
	AdmissionCheckAnnotation = regatta.Group + "/admission-check"

	// OwnerAnnotation, on a ClusterQueue, names its Queue as namespace/name. An owner
	// reference cannot lead from the cluster's scope into a namespace.
	OwnerAnnotation = regatta.Group + "/armada-queue"
)

// Active is the condition that says whether a Queue's jobs can run.
const Active = "Active"

// The reasons of [Active].
const (
	ReasonReady                = "Ready"
	ReasonInvalid              = "Invalid"
	ReasonNameTaken            = "NameTaken"
	ReasonCohortNotFound       = "CohortNotFound"
	ReasonNoCapacity           = "NoCapacity"
	ReasonNoAdmissionCheck     = "NoAdmissionCheck"
	ReasonClusterQueueInactive = "ClusterQueueInactive"
)
