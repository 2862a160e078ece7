package plugin

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/views"
)

// unlisted stands in a table for the state of a job that was removed, or no longer matches the filters.
const unlisted views.State = "<unlisted>"

// watchJobs prints jobs, and then each one that changes, until ctx ends.
func (e *env) watchJobs(ctx context.Context, out *output, withNamespace bool, jobs []views.Job, read func() (*views.JobList, error)) error {
	var before []views.Job
	for failing := false; ; {
		changed, left := changes(before, jobs)
		if out.forPeople() {
			for _, job := range left {
				job.State, job.Since.Time, job.Message = unlisted, time.Now(), ""
				changed = append(changed, job)
			}
			if err := out.print(e.Out, nil, jobsTable(changed, withNamespace, time.Now())); err != nil {
				return err
			}
		} else {
			for _, job := range changed {
				if err := out.print(e.Out, job, table{names: []string{argumentFor(job)}}); err != nil {
					return err
				}
			}
		}
		before = jobs

		if err := sleep(ctx, pollSlowly); err != nil {
			return err
		}
		list, err := read()
		switch {
		case err == nil:
			jobs = list.Items
		case !passing(err):
			return viewError(err)
		case !failing:
			e.warn("still trying: " + viewError(err).Error())
		}
		failing = err != nil
	}
}

// changes returns the jobs that are new or differ in a column that every table has, and those that are no longer there.
func changes(before, now []views.Job) (changed, left []views.Job) {
	known := make(map[types.UID]views.Job, len(before))
	for _, job := range before {
		known[job.UID] = job
	}
	for _, job := range now {
		was, seen := known[job.UID]
		// A job can be evicted and run again between two polls.
		restarted := job.State == views.Running && !was.Since.Equal(&job.Since)
		if !seen || restarted || was.State != job.State || was.Cluster != job.Cluster || was.Queue != job.Queue || was.Priority != job.Priority {
			changed = append(changed, job)
		}
		delete(known, job.UID)
	}
	return changed, slices.DeleteFunc(slices.Clone(before), func(job views.Job) bool {
		_, gone := known[job.UID]
		return !gone
	})
}
