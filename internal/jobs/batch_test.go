package jobs

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

type jobEdit = func(*batchv1.Job)

// storedJob is a suspended Job of four Pods, as the API server would return it.
func storedJob(edits ...jobEdit) batchJob {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "demo", UID: "11111111-2222-3333-4444-555555555555"},
		Spec: batchv1.JobSpec{
			Suspend:     new(true),
			Parallelism: new(int32(4)),
			Completions: new(int32(4)),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{
					"app": "demo", "job-name": "demo", "controller-uid": "1", batchv1.JobNameLabel: "demo", batchv1.ControllerUidLabel: "1",
				}},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "busybox"}}},
			},
		},
	}
	for _, edit := range edits {
		edit(job)
	}
	return batchJob{Job: job}
}

func sized(parallelism, completions int32) jobEdit {
	return func(j *batchv1.Job) { j.Spec.Parallelism, j.Spec.Completions = &parallelism, &completions }
}

func annotated(key, value string) jobEdit {
	return func(j *batchv1.Job) { metav1.SetMetaDataAnnotation(&j.ObjectMeta, key, value) }
}

func atLeast(pods string) jobEdit  { return annotated(kueue.JobMinParallelismAnnotation, pods) }
func succeeded(pods int32) jobEdit { return func(j *batchv1.Job) { j.Status.Succeeded = pods } }
func unsuspended(j *batchv1.Job)   { j.Spec.Suspend = new(false) }
func workQueue(j *batchv1.Job)     { j.Spec.Completions = nil }
func indexed(j *batchv1.Job)       { j.Spec.CompletionMode = new(batchv1.IndexedCompletion) }

var completionsFollow = annotated(kueue.JobCompletionsEqualParallelismAnnotation, "true")

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestBatchPodSets(t *testing.T) {
	job := storedJob(sized(5, 3), atLeast("2"), func(j *batchv1.Job) {
		j.Spec.Template.Labels[kueue.PodSetLabel] = "copied"
		j.Spec.Template.Annotations = map[string]string{kueue.WorkloadAnnotation: "copied"}
		j.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "A", Value: "1"}, {Name: "B"}, {Name: "A", Value: "2"}}
	})
	before := job.DeepCopy()
	expect(t, "pod sets", job.PodSets(), []kueue.PodSet{{
		Name: "main", Count: 3, MinCount: new(int32(2)),
		TopologyRequest: &kueue.PodSetTopologyRequest{PodIndexLabel: new("batch.kubernetes.io/job-completion-index")},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "demo", batchv1.JobNameLabel: "demo"}},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Name: "main", Image: "busybox", Env: []corev1.EnvVar{{Name: "A", Value: "2"}, {Name: "B"}},
			}}},
		},
	}})
	expect(t, "the Job afterwards", job.Job, before)
}

func TestBatchProgress(t *testing.T) {
	ready := func(pods int32) jobEdit { return func(j *batchv1.Job) { j.Status.Ready = &pods } }
	uncounted := func(j *batchv1.Job) {
		j.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Succeeded: []types.UID{"a"}}
	}
	failedIndexes := func(j *batchv1.Job) { j.Status.FailedIndexes = new("0,2-4") }
	for name, tc := range map[string]struct {
		job         batchJob
		asked       int32
		reclaimable int32
		ready       bool
	}{
		"starting":                        {storedJob(ready(3)), 4, 0, false},
		"all up":                          {storedJob(ready(4)), 4, 0, true},
		"one done":                        {storedJob(ready(3), succeeded(1)), 4, 1, true},
		"one done and not yet counted":    {storedJob(ready(3), uncounted), 4, 0, true},
		"done ones are replaced":          {storedJob(sized(4, 10), succeeded(6)), 4, 0, true},
		"the tail":                        {storedJob(sized(4, 10), succeeded(9)), 4, 3, true},
		"parallelism above completions":   {storedJob(sized(10, 4), succeeded(1)), 4, 1, false},
		"a work queue":                    {storedJob(workQueue, succeeded(1)), 4, 1, false},
		"indexes that failed for good":    {storedJob(sized(6, 6), failedIndexes, ready(2)), 6, 4, true},
		"all done, and about to finish":   {storedJob(succeeded(4)), 4, 0, true},
		"admitted in part, none done":     {storedJob(sized(2, 2)), 4, 0, false},
		"admitted in part, one Pod to go": {storedJob(sized(2, 4), succeeded(3)), 4, 3, true},
	} {
		t.Run(name, func(t *testing.T) {
			var want []kueue.ReclaimablePod
			if tc.reclaimable > 0 {
				want = append(want, kueue.ReclaimablePod{Name: "main", Count: tc.reclaimable})
			}
			expect(t, "reclaimable", tc.job.Reclaimable([]kueue.PodSet{{Name: "main", Count: tc.asked}}), want)
			expect(t, "ready", tc.job.Ready(), tc.ready)
		})
	}
}

func TestBatchOutcome(t *testing.T) {
	for conditions, want := range map[string]Outcome{
		"":                            {},
		"Suspended":                   {},
		"SuccessCriteriaMet":          {Result: Succeeded, Message: "SuccessCriteriaMet"},
		"FailureTarget Suspended":     {Result: Failed, Message: "FailureTarget"},
		"SuccessCriteriaMet Complete": {Result: Succeeded, Final: true, Message: "Complete"},
		"Failed FailureTarget":        {Result: Failed, Final: true, Message: "Failed"},
	} {
		job := storedJob()
		job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionFalse}}
		for kind := range strings.FieldsSeq(conditions) {
			job.Status.Conditions = append(job.Status.Conditions,
				batchv1.JobCondition{Type: batchv1.JobConditionType(kind), Status: corev1.ConditionTrue, Message: kind})
		}
		expect(t, conditions, job.Outcome(), want)
	}
}

// Whatever state a stop finds, each write is one that every supported Kubernetes
// accepts, and the last leaves the Job as it was submitted.
func TestBatchStopUndoesStart(t *testing.T) {
	ownSelector := func(j *batchv1.Job) {
		j.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "demo"}}
	}
	for name, tc := range map[string]struct {
		job      batchJob
		admitted int32
		byUser   bool
		bare     bool
	}{
		"whole":                     {job: storedJob(), admitted: 4},
		"in part":                   {job: storedJob(atLeast("2")), admitted: 2},
		"in part, with completions": {job: storedJob(atLeast("2"), indexed, completionsFollow), admitted: 3},
		"suspended by its user":     {job: storedJob(), admitted: 4, byUser: true},
		"a Workload without labels": {job: storedJob(ownSelector), admitted: 4, bare: true},
	} {
		t.Run(name, func(t *testing.T) {
			wl := admittedWorkload(tc.job, tc.admitted)
			if tc.bare {
				wl.Spec.PodSets[0].Template.Labels = nil
			}
			podSets, err := AsAdmitted(tc.job, wl, gpuFlavor)
			if err != nil {
				t.Fatal(err)
			}
			job := tc.job.Start(podSets)[0].After.(*batchv1.Job)
			expect(t, "Pods once started", batchJob{Job: job}.count(), tc.admitted)
			expect(t, "mismatch once started", Mismatch(batchJob{Job: job}, wl), "")
			job.Status = batchv1.JobStatus{Active: tc.admitted, StartTime: new(metav1.Unix(1, 0))}
			job.Spec.Suspend = new(tc.byUser)

			job = stopFully(t, job, wl.Spec.PodSets)
			expect(t, "suspended while Pods are active", batchJob{Job: job}.Suspended(), true)
			job.Status.Active = 0
			expect(t, "the stopped Job", stopFully(t, job, wl.Spec.PodSets), tc.job.Job)
		})
	}
}

func stopFully(t *testing.T, job *batchv1.Job, podSets []kueue.PodSet) *batchv1.Job {
	t.Helper()
	for range 4 {
		edits := batchJob{Job: job}.Stop(podSets)
		if len(edits) == 0 {
			return job
		}
		after := edits[0].After.(*batchv1.Job)
		mutable := *job.Spec.Suspend && job.Status.StartTime == nil && job.Status.Active == 0
		if !mutable && !equality.Semantic.DeepEqual(job.Spec.Template, after.Spec.Template) {
			t.Fatalf("the template of a Job with status %v was changed", job.Status)
		}
		expect(t, "the write goes to the status", edits[0].Status, !equality.Semantic.DeepEqual(job.Status, after.Status))
		job = after
	}
	t.Fatal("the stop never ends")
	return nil
}

func TestBatchStopKeepsEditsOfAWaitingJob(t *testing.T) {
	edited := storedJob(func(j *batchv1.Job) { j.Spec.Template.Spec.NodeSelector = map[string]string{"zone": "b"} })
	expect(t, "edits", edited.Stop(storedJob().PodSets()), nil)
}

func TestBatchValidate(t *testing.T) {
	const least = "metadata.annotations[kueue.x-k8s.io/job-min-parallelism]"
	atMinimum := storedJob(atLeast("2"), sized(2, 4), unsuspended)
	for name, tc := range map[string]struct {
		job  batchJob
		old  Job
		want string
	}{
		"plain":                     {job: storedJob()},
		"partial":                   {job: storedJob(atLeast("3"), indexed, completionsFollow)},
		"minimum of all":            {job: storedJob(atLeast("4")), want: least},
		"minimum above completions": {job: storedJob(atLeast("4"), sized(9, 3)), want: least},
		"minimum of none":           {job: storedJob(atLeast("0")), want: least},
		"minimum in words":          {job: storedJob(atLeast("two")), want: least},
		"follow, not indexed":       {job: storedJob(completionsFollow), want: "spec.completionMode"},
		"follow, unequal":           {job: storedJob(indexed, completionsFollow, sized(2, 4)), want: "spec.completions"},
		"follow, perhaps": {
			job:  storedJob(annotated(kueue.JobCompletionsEqualParallelismAnnotation, "maybe")),
			want: "metadata.annotations[kueue.x-k8s.io/job-completions-equal-parallelism]",
		},
		"starting at the minimum":  {job: atMinimum, old: storedJob(atLeast("2"))},
		"updated at the minimum":   {job: atMinimum, old: atMinimum},
		"resized while it runs":    {job: storedJob(atLeast("2"), unsuspended), old: atMinimum, want: "spec.parallelism"},
		"resized while suspended":  {job: storedJob(atLeast("2"), sized(3, 4)), old: storedJob(atLeast("2"))},
		"resized with no minimum":  {job: storedJob(sized(3, 4), unsuspended), old: storedJob(unsuspended)},
		"shrunk below the minimum": {job: storedJob(atLeast("2"), sized(1, 4)), old: storedJob(atLeast("2")), want: least},
	} {
		var fields []string
		for _, err := range tc.job.Validate(tc.old) {
			fields = append(fields, err.Field)
		}
		expect(t, name, strings.Join(fields, " "), tc.want)
	}
}
