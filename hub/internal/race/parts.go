package race

import (
	"slices"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

// alignParts follows a job whose parts come and go while it runs, as a group's Pods do.
func (d *decision) alignParts(r run) {
	difference := d.Job.Compare(r.job)
	unwanted := d.removable(difference.Unwanted)
	switch {
	case len(unwanted)+len(difference.Unsent) == 0:
	case !r.fresh:
		d.look(r.site)
	case len(difference.Unsent) > 0 && !d.Hub.Paused:
		// These come first, since a group that loses its last Pod has ended.
		d.call(r.site, callAbout(Launch, d.Hub.markParts(difference.Unsent, d.wl, d.record), true))
	case len(unwanted) > 0:
		d.call(r.site, callAbout(Stop, unwanted, true))
	}
}

// removable returns those of a remote job's parts that are this hub's, and not on their way out.
func (d *decision) removable(parts []jobs.Object) []jobs.Object {
	return slices.DeleteFunc(slices.Clone(parts), func(part jobs.Object) bool {
		return deleting(part) || !d.Hub.ClaimOn(part, d.wl).madeByThisHub()
	})
}

// callAbout returns the call that does the same to each of a job's parts.
func callAbout(verb Verb, parts []jobs.Object, verify bool) Call {
	if len(parts) == 0 {
		// The hub's job has nothing to send just now, so all there is to do is look.
		return Call{Verb: Look}
	}
	return Call{Verb: verb, Object: parts[0], Rest: parts[1:], Verify: verify}
}

// sameParts reports whether two views of a job, either of which may be nil, show the same versions.
func sameParts(a, b jobs.Job) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return slices.EqualFunc(a.Parts(), b.Parts(), sameVersion)
}

// stopsByDeletion reports whether an eviction on the worker deletes the job there.
func (d *decision) stopsByDeletion() bool {
	return d.Job != nil && d.Job.Kind().Traits().StopsByDeletion
}
