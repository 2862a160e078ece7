package race

import (
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// HoldsUpDrain reports whether the hub still needs to reach remote. wl is its namesake on the hub, or nil.
// With no record, a copy may yet be about to win, or be a run that was written off.
func (h Hub) HoldsUpDrain(remote jobs.Object, ended bool, wl *kueue.Workload) bool {
	claim := h.ClaimOn(remote, wl)
	if ended {
		// Its result is yet to be collected.
		return claim == Ours && !workload.IsFinished(wl)
	}
	return claim == Ours || claim == Orphaned
}
