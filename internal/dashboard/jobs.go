package dashboard

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/regatta-fleet/regatta/internal/views"
)

// The size of a page, unless one is asked for, and at most.
const (
	defaultPage = 50
	largestPage = 1000
)

// coverage says how much of the past an answer has.
type coverage struct {
	// History is false if only jobs that still have their objects are known.
	History bool `json:"history"`
	// Notice says why, or what the history lacks.
	Notice string `json:"notice,omitempty"`
	// away says that there is a history, which cannot be read just now.
	away bool
}

// coverageOf never fails: whatever is wrong with the history, the live view may still answer.
func coverageOf(ctx context.Context, c *call) coverage {
	recording, err := c.views.Recording(ctx, c.namespace)
	switch {
	case err != nil:
		return without(err)
	case recording.State == views.RecordingOff:
		return coverage{Notice: historyOff}
	}
	away := recording.State == views.RecordingUnavailable
	return coverage{History: !away, Notice: recording.Message, away: away}
}

const historyOff = "History is off on this hub."

// without is the coverage after a call to the history has failed.
func without(err error) coverage {
	switch {
	case apierrors.IsNotFound(err):
		return coverage{Notice: historyOff}
	case apierrors.IsForbidden(err):
		return coverage{Notice: "You may not read the history."}
	}
	_, message := explain(err)
	return coverage{Notice: "The history cannot be read: " + message + ".", away: true}
}

// jobPage is one page of jobs or of their groups.
type jobPage struct {
	coverage
	Items  []views.Job   `json:"items,omitempty"`
	Groups []views.Group `json:"groups,omitempty"`
	More   bool          `json:"more"`
	// Counts has all the jobs that match every filter but that on states.
	Counts map[views.State]int `json:"counts"`
}

func listJobs(ctx context.Context, c *call) (*jobPage, error) {
	q, err := views.ParseQuery(c.query)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	q.Limit = min(cmp.Or(q.Limit, defaultPage), largestPage)
	page := &jobPage{coverage: coverageOf(ctx, c)}
	if page.History {
		if err = page.fill(ctx, c.views.History, c.namespace, q); err == nil {
			return page, nil
		}
		page.coverage = without(err)
	}
	if err := page.fill(ctx, c.views.Jobs, c.namespace, q); err != nil {
		return nil, err
	}
	if len(page.Groups) > q.Limit || q.GroupBy != "" && q.Offset > 0 {
		// The live view does not page its groups.
		rest := page.Groups[min(q.Offset, len(page.Groups)):]
		page.Groups, page.More = rest[:min(q.Limit, len(rest))], len(rest) > q.Limit
	}
	return page, nil
}

func (p *jobPage) fill(ctx context.Context, list func(context.Context, string, views.Query) (*views.JobList, error), namespace string, q views.Query) error {
	found, err := list(ctx, namespace, q)
	if err != nil {
		return err
	}
	q.States, q.GroupBy, q.Offset, q.Limit = nil, views.ByState, 0, 0
	byState, err := list(ctx, namespace, q)
	if err != nil {
		return err
	}
	p.Items, p.Groups, p.More, p.Counts = found.Items, found.Groups, found.More, map[views.State]int{}
	for _, group := range byState.Groups {
		for state, count := range group.States {
			p.Counts[state] += count
		}
	}
	return nil
}
