package declared

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// job works out each answer when it is first asked for, since most callers want few of them.
type job struct {
	jobs.Whole
	kind   *kind
	object *unstructured.Unstructured
	wl     *kueue.Workload

	slots    func() ([]slot, error)
	podSets  func() ([]kueue.PodSet, error)
	progress func() (progress, error)
}

// progress is what a job's status says.
type progress struct {
	active, ready bool
	outcome       jobs.Outcome
}

func newJob(k *kind, object *unstructured.Unstructured) job {
	j := job{kind: k, object: object}
	j.slots = sync.OnceValues(func() ([]slot, error) { return k.slotsOf(object.Object) })
	j.podSets = sync.OnceValues(j.readPodSets)
	j.progress = sync.OnceValues(j.readProgress)
	return j
}

func (j job) readPodSets() (podSets []kueue.PodSet, err error) {
	slots, err := j.slots()
	for i := range slots {
		podSet, err := slots[i].podSet()
		if err != nil {
			return nil, err
		}
		podSets = append(podSets, podSet)
	}
	return podSets, err
}

func (j job) readProgress() (p progress, err error) {
	if isBlank(j.object.Object["status"]) {
		return p, nil
	}
	with := variables{varSelf: j.object.Object}
	holds := func(e *expression) bool {
		truth, failure := e.holds(with)
		err = cmp.Or(err, failure)
		return truth
	}
	p.active, p.ready = holds(j.kind.active), holds(cmp.Or(j.kind.ready, j.kind.active))
	switch {
	case holds(j.kind.succeeded):
		p.outcome.Result = jobs.Succeeded
	case holds(j.kind.failed):
		p.outcome.Result = jobs.Failed
	default:
		return p, err
	}
	// A result counts without its account.
	p.outcome.Message, _ = j.kind.message.text(with, "")
	p.outcome.Final = true
	return p, err
}

// isBlank reports whether value has only zeros in it, as a status does that has nothing but its defaults.
func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			if !isBlank(member) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}

func (j job) Kind() jobs.Kind      { return j.kind }
func (j job) Object() jobs.Object  { return j.object }
func (j job) Parts() []jobs.Object { return []jobs.Object{j.object} }
func (j job) Suspended() bool      { return j.kind.suspend.get(j.object.Object) == true }
func (j job) Waiting() bool        { return j.Suspended() }

func (j job) Under(wl *kueue.Workload) jobs.Job {
	j.wl = wl
	return j
}

func (j job) Fault() jobs.Fault {
	if _, err := j.podSets(); err != nil {
		return jobs.Fault{Blocks: true, Message: fmt.Sprintf("The job cannot be queued: %v.", err)}
	}
	if _, err := j.progress(); err != nil {
		return jobs.Fault{Message: fmt.Sprintf("The job's status cannot be read: %v.", err)}
	}
	return jobs.Fault{}
}

func (j job) PodSets() []kueue.PodSet {
	podSets, err := j.podSets()
	if err != nil && j.wl != nil && !j.Suspended() {
		// A slip in its JobKind is no reason to stop a job that runs.
		podSets = j.wl.Spec.PodSets
	}
	return (&kueue.WorkloadSpec{PodSets: podSets}).DeepCopy().PodSets
}

func (j job) Active() bool {
	p, _ := j.progress()
	return p.active
}

func (j job) Ready() bool {
	p, _ := j.progress()
	return p.ready
}

func (j job) Reclaimable(podSets []kueue.PodSet) (all []kueue.ReclaimablePod) {
	if !slices.ContainsFunc(j.kind.podSets, func(rule podSetRule) bool { return rule.done != nil }) {
		return nil
	}
	slots, _ := j.slots()
	for _, s := range slots {
		done, _ := s.rule.done.count(s.with, 0)
		if podSet := named(podSets, s.name); podSet != nil && min(done, podSet.Count) > 0 {
			all = append(all, kueue.ReclaimablePod{Name: s.name, Count: min(done, podSet.Count)})
		}
	}
	return all
}

func (j job) Outcome() jobs.Outcome {
	p, _ := j.progress()
	switch {
	case p.outcome.Final:
		return p.outcome
	case j.kind.traits.External && j.wl != nil && workload.IsFinished(j.wl):
		// Only the controller that queues it can read its status.
		finished := workload.Condition(j.wl, kueue.WorkloadFinished)
		return ended(finished.Reason, finished.Message)
	case j.Undispatchable() == "" && !p.active || jobs.Delegated(j):
		// Whoever forges this ends a job that has no Pods here.
		return ended(j.object.GetAnnotations()[regatta.ResultAnnotation], "Its worker reported the result, but not the job's last status.")
	}
	return jobs.Outcome{}
}

func ended(reason, message string) jobs.Outcome {
	if result := jobs.Result(reason); result == jobs.Succeeded || result == jobs.Failed {
		return jobs.Outcome{Result: result, Final: true, Message: message}
	}
	return jobs.Outcome{}
}

func (j job) ManagedBy() string {
	if name, _ := j.kind.managedBy.get(j.object.Object).(string); name != j.kind.operator {
		return name
	}
	return ""
}

func (j job) Held(managedBy string) jobs.Object {
	held := j.object.DeepCopy()
	// It may be made from the manifest of one that has ended.
	annotation(regatta.ResultAnnotation).set(held.Object, nil)
	j.kind.suspend.set(held.Object, true)
	if managedBy != "" {
		j.kind.managedBy.set(held.Object, managedBy)
	}
	return held
}

func (j job) Start(podSets []kueue.PodSet) []jobs.Edit {
	if jobs.Delegated(j) {
		// No Pod is made from its templates, and its kind may not let them change.
		podSets = nil
	}
	started := j.placedAs(podSets)
	j.kind.suspend.set(started.Object, false)
	return []jobs.Edit{{Before: j.object, After: started}}
}

// Stop takes two writes, because an operator may let templates change only while its job is suspended.
func (j job) Stop(podSets []kueue.PodSet) []jobs.Edit {
	slots, _ := j.slots()
	switch {
	case !j.Suspended():
		after := j.object.DeepCopy()
		j.kind.suspend.set(after.Object, true)
		if !jobs.Delegated(j) {
			annotation(kueue.StoppingAnnotation).set(after.Object, "true")
		}
		return []jobs.Edit{{Before: j.object, After: after}}
	case j.Active():
		return nil
	case annotation(kueue.StoppingAnnotation).get(j.object.Object) == nil && !slices.ContainsFunc(slots, func(s slot) bool { return s.started(j.object.Object) }):
		// What differs from podSets is then the user's doing.
		return nil
	}
	return j.edit(j.restoredTo(podSets), false)
}

// restoredTo returns the job without a trace of a start, as far as podSets, which may be nil, tell.
func (j job) restoredTo(podSets []kueue.PodSet) *unstructured.Unstructured {
	plain := j.PodSets()
	for i := range plain {
		if asked := named(podSets, plain[i].Name); asked != nil {
			plain[i].Template = jobs.PlainTemplate(&asked.Template)
		}
	}
	return j.placedAs(plain)
}

func (j job) placedAs(podSets []kueue.PodSet) *unstructured.Unstructured {
	placed := j.object.DeepCopy()
	annotation(kueue.StoppingAnnotation).set(placed.Object, nil)
	slots, _ := j.slots()
	for i := range slots {
		if podSet := named(podSets, slots[i].name); podSet != nil {
			slots[i].place(placed.Object, &podSet.Template)
		}
	}
	return placed
}

func (j job) Validate(old jobs.Job) field.ErrorList {
	errs := j.unmet()
	if before, updated := old.(job); updated {
		errs = jobs.NewFaults(errs, before.unmet())
	}
	return append(errs, jobs.NewTopologyFaults(j, old, templatePaths)...)
}

func (j job) unmet() (errs field.ErrorList) {
	for _, r := range j.kind.requirements {
		if met, err := r.rule.holds(variables{varSelf: j.object.Object}); err != nil {
			errs = append(errs, field.InternalError(r.field.field(), err))
		} else if !met {
			errs = append(errs, field.Invalid(r.field.field(), field.OmitValueType{}, r.message))
		}
	}
	if _, err := j.podSets(); err != nil && len(errs) == 0 {
		errs = append(errs, field.Invalid(field.NewPath("spec"), field.OmitValueType{}, "the job cannot be queued: "+err.Error()))
	}
	return errs
}

func templatePaths(of jobs.Job) (paths []*field.Path) {
	slots, _ := of.(job).slots()
	for _, s := range slots {
		paths = append(paths, s.template.field())
	}
	return paths
}

func annotation(key string) path { return path{}.child("metadata", "annotations", key) }

func named(podSets []kueue.PodSet, name string) *kueue.PodSet {
	if i := slices.IndexFunc(podSets, func(podSet kueue.PodSet) bool { return podSet.Name == name }); i >= 0 {
		return &podSets[i]
	}
	return nil
}
