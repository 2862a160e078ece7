package engine

import (
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
)

// Federation is a hub's say in admission.
type Federation interface {
	// Reserving is given a Workload that is about to be stored with its admission
	// and its checks, and may add to its status. If that write fails, abandon is
	// called, unless it is nil. Calls for different Workloads may be concurrent.
	Reserving(wl *kueue.Workload) (abandon func())

	// Stoppable reports whether evicting wl would free its quota: one on an
	// unreachable worker frees nothing. It is asked again every second, and must
	// neither block nor change wl.
	Stoppable(wl *kueue.Workload) bool

	// Sites returns the workers on which wl could run with that admission in cq,
	// best first. bound is false if it would not be dispatched, so that only quota
	// matters. It is asked only for a Workload that needs victims, and again every
	// second while none would do. It must not block, nor change its arguments or,
	// later, its results. [admit.Site] has the rules.
	Sites(wl *kueue.Workload, admission *kueue.Admission, cq *kueue.ClusterQueue) (sites []admit.Site, bound bool)

	// Class differs between Workloads for which Sites may differ though their
	// requests and ClusterQueue are equal. It is asked once for each version of a
	// waiting Workload, so it must depend on nothing else.
	Class(wl *kueue.Workload) string

	// Claimed replaces the list of preemptors that wait for their victims or whose
	// reservation is not stored yet, so that the hub holds the freed room for them.
	// The core counts these itself, so a Site's Free must not.
	Claimed(claims []admit.Claim)
}
