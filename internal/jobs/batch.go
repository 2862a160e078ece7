package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Batch is the kind batch/v1 Job.
var Batch Kind = batchKind{}

// batchInstanceLabels are the labels that the API server adds to a Job's template
// and that a pod set leaves out.
var batchInstanceLabels = []string{"job-name", "controller-uid", batchv1.ControllerUidLabel}

type batchKind struct{}

func (batchKind) GVK() schema.GroupVersionKind { return batchv1.SchemeGroupVersion.WithKind("Job") }
func (batchKind) NewObject() Object            { return &batchv1.Job{} }
func (batchKind) NewList() ObjectList          { return &batchv1.JobList{} }

func (batchKind) Traits() Traits { return Traits{Resource: "jobs", PodLabel: batchv1.JobNameLabel} }

func (batchKind) Read(objects ...Object) (Job, error) {
	job, ok := objects[0].(*batchv1.Job)
	if !ok {
		return nil, fmt.Errorf("%T is not a batch/v1 Job", objects[0])
	}
	return batchJob{Job: job}, nil
}

type batchJob struct {
	Whole
	*batchv1.Job
}

func (j batchJob) Kind() Kind                { return Batch }
func (j batchJob) Object() Object            { return j.Job }
func (j batchJob) Parts() []Object           { return []Object{j.Job} }
func (j batchJob) Under(*kueue.Workload) Job { return j }
func (j batchJob) Fault() Fault              { return Fault{} }
func (j batchJob) Suspended() bool           { return ptr.Deref(j.Spec.Suspend, false) }
func (j batchJob) Waiting() bool             { return j.Suspended() }
func (j batchJob) Active() bool              { return j.Status.Active > 0 }

func (j batchJob) PodSets() []kueue.PodSet {
	// Kueue names the label for every Job, though only an Indexed one's Pods have it.
	numbering := kueue.PodSetTopologyRequest{PodIndexLabel: new(batchv1.JobCompletionIndexAnnotation)}
	podSet := NewPodSet(kueue.DefaultPodSetName, &j.Spec.Template, j.count(), numbering)
	for _, key := range batchInstanceLabels {
		delete(podSet.Template.Labels, key)
	}
	podSet.MinCount = j.minCount()
	return []kueue.PodSet{podSet}
}

func (j batchJob) Ready() bool {
	ready := ptr.Deref(j.Status.Ready, 0) + j.done()
	if uncounted := j.Status.UncountedTerminatedPods; uncounted != nil {
		return int(ready)+len(uncounted.Succeeded) >= int(j.count())
	}
	return ready >= j.count()
}

func (j batchJob) Reclaimable(podSets []kueue.PodSet) []kueue.ReclaimablePod {
	// With nothing left to do the Job is about to finish, which frees it all.
	needed := j.needed()
	if len(podSets) != 1 || needed == j.count() || needed <= 0 || needed >= podSets[0].Count {
		return nil
	}
	return []kueue.ReclaimablePod{{Name: podSets[0].Name, Count: podSets[0].Count - needed}}
}

func (j batchJob) Outcome() Outcome {
	var outcome Outcome
	for _, condition := range j.Status.Conditions {
		if condition.Status != corev1.ConditionTrue {
			continue
		}
		message := cmp.Or(condition.Message, condition.Reason)
		switch condition.Type {
		case batchv1.JobComplete:
			return Outcome{Result: Succeeded, Final: true, Message: message}
		case batchv1.JobFailed:
			return Outcome{Result: Failed, Final: true, Message: message}
		case batchv1.JobSuccessCriteriaMet:
			outcome = Outcome{Result: Succeeded, Message: message, Since: condition.LastTransitionTime.Time}
		case batchv1.JobFailureTarget:
			outcome = Outcome{Result: Failed, Message: message, Since: condition.LastTransitionTime.Time}
		case batchv1.JobSuspended:
		}
	}
	return outcome
}

func (j batchJob) ManagedBy() string {
	if name := ptr.Deref(j.Spec.ManagedBy, ""); name != batchv1.JobControllerName {
		return name
	}
	return ""
}

func (j batchJob) Held(managedBy string) Object {
	held := j.DeepCopy()
	held.Spec.Suspend = new(true)
	if managedBy != "" {
		held.Spec.ManagedBy = &managedBy
	}
	return held
}

func (j batchJob) Start(podSets []kueue.PodSet) []Edit {
	started := j.shapedAs(podSets[0])
	started.Spec.Suspend = new(false)
	return []Edit{{Before: j.Job, After: started}}
}

// Stop takes up to three writes, because Kubernetes lets a template change only
// when the stored Job is suspended, has no start time (the rule up to 1.35) and
// has no active Pod (the rule from 1.36).
func (j batchJob) Stop(podSets []kueue.PodSet) []Edit {
	switch {
	case !j.Suspended():
		after := j.DeepCopy()
		after.Spec.Suspend = new(true)
		metav1.SetMetaDataAnnotation(&after.ObjectMeta, kueue.StoppingAnnotation, "true")
		return []Edit{{Before: j.Job, After: after}}
	case j.Active():
		return nil
	case j.Status.StartTime != nil:
		after := j.DeepCopy()
		after.Status.StartTime = nil
		return []Edit{{Before: j.Job, After: after, Status: true}}
	case j.Annotations[kueue.StoppingAnnotation] == "" && !WasStarted(&j.Spec.Template):
		// What differs from podSets is then the user's doing.
		return nil
	}
	if len(podSets) != 1 {
		podSets = j.PodSets()
	}
	plain := podSets[0]
	plain.Template = PlainTemplate(&plain.Template)
	if restored := j.shapedAs(plain); !equality.Semantic.DeepEqual(restored, j.Job) {
		return []Edit{{Before: j.Job, After: restored}}
	}
	return nil
}

// shapedAs returns the Job with the placement of podSet and, if it allows partial
// admission, the count.
func (j batchJob) shapedAs(podSet kueue.PodSet) *batchv1.Job {
	shaped := j.DeepCopy()
	delete(shaped.Annotations, kueue.StoppingAnnotation)
	setPlacement(&shaped.Spec.Template, &podSet.Template, j.selectedLabels()...)
	if podSet.MinCount != nil && podSet.Count != j.count() {
		shaped.Spec.Parallelism = &podSet.Count
		if j.completionsFollow() {
			shaped.Spec.Completions = &podSet.Count
		}
	}
	return shaped
}

// selectedLabels are the template's labels that the API server insists on.
func (j batchJob) selectedLabels() []string {
	keys := append([]string{batchv1.JobNameLabel}, batchInstanceLabels...)
	if selector := j.Spec.Selector; selector != nil {
		keys = slices.AppendSeq(keys, maps.Keys(selector.MatchLabels))
		for _, requirement := range selector.MatchExpressions {
			keys = append(keys, requirement.Key)
		}
	}
	return keys
}

func (j batchJob) parallelism() int32 { return ptr.Deref(j.Spec.Parallelism, 1) }
func (j batchJob) completions() int32 { return ptr.Deref(j.Spec.Completions, j.parallelism()) }

// count is the most Pods that the Job runs at once.
func (j batchJob) count() int32 { return min(j.parallelism(), j.completions()) }

// needed is the most Pods that the Job will run at once from now on.
func (j batchJob) needed() int32 { return min(j.count(), j.completions()-j.done()) }

// done counts the Pods that have ended and will not be replaced.
func (j batchJob) done() int32 {
	done := j.Status.Succeeded
	// The API server has checked the form, which is like "1,3-5".
	for interval := range strings.FieldsFuncSeq(ptr.Deref(j.Status.FailedIndexes, ""), func(r rune) bool { return r == ',' }) {
		from, to, _ := strings.Cut(interval, "-")
		first, _ := strconv.ParseInt(from, 10, 32)
		last, _ := strconv.ParseInt(cmp.Or(to, from), 10, 32)
		done += int32(last) - int32(first) + 1
	}
	return done
}

func (j batchJob) minCount() *int32 {
	least := positive(j.Annotations[kueue.JobMinParallelismAnnotation])
	if least == nil || j.count() == 0 {
		return nil
	}
	return new(min(*least, j.count()))
}

// completionsFollow reports whether partial admission lowers the completions too.
func (j batchJob) completionsFollow() bool {
	follow, _ := strconv.ParseBool(j.Annotations[kueue.JobCompletionsEqualParallelismAnnotation])
	return follow && j.indexed() && j.Spec.Completions != nil && j.completions() == j.parallelism()
}

func (j batchJob) indexed() bool {
	return ptr.Deref(j.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}
