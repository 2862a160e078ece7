package race

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/phrase"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// briefWait is how long a job waits before a write is spent on saying why.
const briefWait = 3 * time.Second

// explainWait says in the check's message how each worker stands.
func (d *decision) explainWait(placed placement.Placement) {
	if d.passed(workload.ReservedAt(d.wl).Add(briefWait)) {
		d.answer(kueue.CheckStatePending, "Waiting for a worker to admit it. "+d.verdicts(placed))
	}
}

// verdicts has a sentence for each verdict, so that it stays short in a large fleet.
func (d *decision) verdicts(placed placement.Placement) string {
	const mostVerdicts, mostNames = 20, 10
	var verdicts []string
	workers := map[string][]string{}
	for _, s := range d.sites {
		if !s.Member {
			continue
		}
		verdict := cmp.Or(placed.PassedOver(s.Name).Why, d.verdict(s))
		if workers[verdict] = append(workers[verdict], s.Name); len(workers[verdict]) == 1 {
			verdicts = append(verdicts, verdict)
		}
	}
	if len(verdicts) == 0 {
		return "Its admission check has no workers. See kubectl describe admissioncheck " + d.Check + "."
	}
	lines := make([]string, min(len(verdicts), mostVerdicts))
	for i := range lines {
		lines[i] = sentence(fmt.Sprintf("On %.500s, %s", phrase.Some(workers[verdicts[i]], mostNames), verdicts[i]))
	}
	return strings.Join(lines, " ")
}

// verdict says why a nominee has not admitted the job. It leaves out figures that
// move with the worker's load, since each change costs a write.
func (d *decision) verdict(s *site) string {
	entry := d.entry(s)
	switch {
	case s.Contact != Connected:
		return "the hub has no connection"
	case d.cluttered(s), s.Bar.Why != "":
		return d.obstacle(s).Why
	case !answered(entry):
		return "the queueing controller has not answered"
	case workload.IsReserved(entry) && s.Prospect.Provisions:
		return "it has quota and waits for nodes"
	case workload.IsReserved(entry):
		return "it has quota and waits for admission checks"
	case isBlocked(entry):
		return "it would have to preempt, which one worker does at a time"
	}
	waiting := workload.Condition(entry, kueue.WorkloadQuotaReserved)
	if d.neverFits(s) {
		return "it cannot be admitted: " + clip(waiting.Message)
	}
	return fmt.Sprintf("it is queued (%s)", waiting.Reason)
}

// sentence ends text with a full stop, unless a quoted message brought its own.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
