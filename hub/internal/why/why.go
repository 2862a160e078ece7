// Package why names what a job waits for, and what to do about it.
//
// Start at [Explain]. It is pure, and works nothing out twice: the admission core and
// the race give their own reasons, and it picks the one that holds the job now.
package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Facts are all that is known of one job.
type Facts struct {
	Job      views.Job
	Workload *kueue.Workload
	Standing admit.Standing
	Race     race.Account

	// Worker names the one that has its run, if any, and Contact says how that stands.
	Worker  string
	Contact race.Contact
	// Run is nil if that worker shows no job, or if Unseen says why it was not looked at.
	Run    *Run
	Unseen string
}

type diagnosis struct{ reason, cause, fix string }

// Explain says where the job stands.
func Explain(f Facts) views.Why {
	d := f.diagnose()
	why := views.Why{TypeMeta: views.Kind("Why"), ObjectMeta: f.Job.ObjectMeta, Job: f.Job, Reason: d.reason, Cause: d.cause, Fix: d.fix}
	if f.Standing.Place > 0 {
		why.Position = &views.Position{Place: f.Standing.Place, Of: f.Standing.Of}
	}
	for _, verdict := range f.Race.Verdicts {
		why.Workers = append(why.Workers, views.Verdict{Worker: verdict.Worker, Verdict: verdict.Why})
	}
	if f.Run != nil {
		why.Pods, why.Events = f.Run.pods(), f.Run.events()
	}
	return why
}

func (f *Facts) diagnose() diagnosis {
	switch state := f.Job.State; {
	case state.Final():
		return diagnosis{reason: string(state), cause: cmp.Or(f.Job.Message, "It has ended.")}
	case f.Worker != "" && f.Contact != race.Connected:
		return f.outOfReach()
	case state == views.Stopping:
		return diagnosis{reason: "Stopping", cause: join(cmp.Or(f.Job.Message, "It was deleted."), "It keeps its quota until its run is gone.", f.recordText())}
	case state == views.Deactivated:
		return diagnosis{"Deactivated", cmp.Or(f.Job.Message, "It was deactivated."),
			fmt.Sprintf(`To queue it again: kubectl patch workload -n %s %s --type=merge -p '{"spec":{"active":true}}'`, f.Job.Namespace, f.Job.Name)}
	case state == views.Running:
		return f.running()
	case state == views.Placing:
		return f.placing()
	}
	return f.queued()
}

func (f *Facts) recordText() string {
	if record := race.RecordOf(f.Workload); record.Live {
		return record.Text()
	}
	return ""
}

// outOfReach leaves out what is wrong with the connection, which a job's user may have no right to know.
func (f *Facts) outOfReach() diagnosis {
	d := diagnosis{
		reason: "WorkerUnreachable",
		cause:  fmt.Sprintf("Worker %q is out of reach and may still be running it, so it keeps its quota.", f.Worker),
		fix:    "Mend the connection; kubectl regatta clusters -o wide says what is wrong. If nothing runs there any more: kubectl regatta declare-gone " + f.Worker,
	}
	switch f.Contact {
	case race.Connecting:
		return diagnosis{reason: "Placed", cause: fmt.Sprintf("It is placed on worker %q, to which the hub is still connecting.", f.Worker)}
	case race.Unregistered:
		d.fix = "No MultiKueueCluster has that name any more. Join the worker again, or leave the job to the lost-worker policy."
	case race.Lost, race.Gone:
		d.reason = "WorkerLost"
	}
	return d
}

func (f *Facts) queued() diagnosis {
	wl := f.Workload
	if pending := f.Standing.Pending; pending.Reason != "" {
		return splitFix(pending)
	}
	held := workload.WhyNotQueued(wl)
	if held == "" {
		return diagnosis{reason: kueue.WorkloadPendingEvaluation, cause: cmp.Or(f.Job.Message, "Its queue has yet to look at it.")}
	}
	d := diagnosis{reason: "Held", cause: held}
	if requeued := workload.Condition(wl, kueue.WorkloadRequeued); workload.AwaitsRequeue(wl) && requeued != nil {
		d = diagnosis{reason: "BackingOff", cause: requeued.Message}
		if at := workload.RequeueAt(wl); !at.IsZero() {
			d.cause = join(d.cause, "It queues again at "+at.UTC().Format(time.RFC3339)+".")
		}
	}
	if fixes := f.fixes(true); fixes != "" {
		d.reason, d.fix = "NoWorkerCanTakeIt", fixes
	}
	return d
}

// quotaFixes are for the reasons whose own words name none.
var quotaFixes = map[string]string{
	kueue.WorkloadTopologyPlacementFailed: "Wait for jobs to end, ask for fewer Pods, or ask for a wider level of the topology.",
	kueue.WorkloadWaitingForQuota:         "Wait for jobs to end, ask for less, or raise its priority or the queue's quota.",
	budget.WaitingForQuotaTree:            "Wait for jobs under that node to end, ask for less, or raise the node's quota.",
	budget.WaitingForSliceQuota:           "Wait for the slice's jobs to end, ask for less, or raise the slice's quota.",
}

// splitFix takes the core's words apart. Where those name a fix, it follows the first sentence.
func splitFix(pending admit.Pending) diagnosis {
	d := diagnosis{pending.Reason, pending.Message, quotaFixes[pending.Reason]}
	if cause, fix, found := strings.Cut(pending.Message, ". "); found && d.fix == "" && pending.Reason != admit.NoRoomAfterPreemption {
		d.cause, d.fix = cause+".", fix
	}
	return d
}

func (f *Facts) placing() diagnosis {
	for _, check := range f.Workload.Status.AdmissionChecks {
		if check.Name != f.Race.Check && check.State != kueue.CheckStateReady {
			return diagnosis{
				"WaitingForCheck", join(fmt.Sprintf("It has quota, and admission check %q is %s.", check.Name, check.State), check.Message),
				"If that lasts, look at the check's controller: kubectl describe admissioncheck " + check.Name,
			}
		}
	}
	verdicts := f.Race.Verdicts
	switch waitable := slices.ContainsFunc(verdicts, func(v race.Verdict) bool { return v.Fix == "" }); {
	case f.Race.Paused:
		return diagnosis{"Paused", "It has quota, but dispatch is paused.", "To resume it: kubectl regatta resume"}
	case len(verdicts) == 0:
		return diagnosis{reason: "WaitingForWorker", cause: cmp.Or(f.Job.Message, "It has quota, and waits for a worker.")}
	case !waitable:
		return diagnosis{"NoWorkerCanTakeIt", "It has quota, but no worker can take it as things stand.", f.fixes(true)}
	}
	return diagnosis{"WaitingForWorker", "It has quota on the hub, and waits for a worker to admit it.", f.fixes(false)}
}

// fixes returns a few of those that the workers' verdicts name, each once. What the job
// itself has ruled out needs no fix unless nothing else is left.
func (f *Facts) fixes(lastResort bool) string {
	const most = 3
	var fixes []string
	for _, verdict := range f.Race.Verdicts {
		if verdict.Fix != "" && (lastResort || !verdict.ByChoice) && !slices.Contains(fixes, verdict.Fix) && len(fixes) < most {
			fixes = append(fixes, verdict.Fix)
		}
	}
	return strings.Join(fixes, "\n")
}

func join(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}
