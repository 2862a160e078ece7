package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/views"
)

// chronicle reads the history of a test's namespace, as an administrator or as one user.
type chronicle struct {
	t *testing.T
	*harness.Scene
	views  *views.Client
	client client.Client
}

func newChronicle(t *testing.T, s *harness.Scene) chronicle { return chronicle{t: t, Scene: s}.as("") }

func (c chronicle) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c chronicle) as(user string, groups ...string) chronicle {
	config := rest.CopyConfig(c.Hub.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	var err error
	c.views, err = views.NewClient(config)
	c.must(err)
	c.client, err = client.New(config, client.Options{Scheme: harness.Scheme, Mapper: c.Hub.Client.RESTMapper()})
	c.must(err)
	return c
}

// user returns one who has a ClusterRole in the test's namespace, once that is in force.
func (c chronicle) user(name, role string, groups ...string) chronicle {
	c.Hub.Create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
	})
	c = c.as(name, groups...)
	harness.Eventually(c.t, name+" has a role", func() error {
		_, err := c.views.Recording(c.t.Context(), c.Namespace)
		return err
	})
	return c
}

// jobs gives each job as "NAME STATE", by name.
func (c chronicle) jobs(q views.Query) (lines []string, err error) {
	q.Sort, q.Ascending, q.Limit = views.ByName, true, 1000
	list, err := c.views.History(c.t.Context(), c.Namespace, q)
	if err != nil {
		return nil, err
	}
	for _, job := range list.Items {
		lines = append(lines, job.Object.Name+" "+string(job.State))
	}
	return lines, nil
}

func (c chronicle) awaitJobs(want ...string) {
	c.t.Helper()
	harness.Eventually(c.t, "the history has the jobs", func() error {
		got, err := c.jobs(views.Query{})
		return errors.Join(err, harness.Equal(got, want))
	})
}

// awaitRecord waits for the record of the one job of that name to pass a check.
func (c chronicle) awaitRecord(name string, check func(*views.Record) error) (record *views.Record) {
	c.t.Helper()
	harness.Eventually(c.t, "the record of "+name+" is as expected", func() error {
		list, err := c.views.History(c.t.Context(), c.Namespace, views.Query{Name: name})
		if err != nil || len(list.Items) != 1 {
			return fmt.Errorf("found %v: %w", list, err)
		}
		if record, err = c.views.Record(c.t.Context(), c.Namespace, list.Items[0].UID); err != nil {
			return err
		}
		return check(record)
	})
	return record
}

// told words the entries as "WHAT" or "WHAT by USER". How often a job is offered depends on timing.
func told(entries []views.Entry) (lines []string) {
	for _, entry := range entries {
		lines = append(lines, strings.TrimSuffix(string(entry.What)+" by "+entry.User, " by "))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == string(views.JobOffered) })
}

func (c chronicle) patch(object client.Object, patch string, opts ...client.PatchOption) error {
	return c.client.Patch(c.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)), opts...)
}

func (c chronicle) annotate(object client.Object, key, value string, opts ...client.PatchOption) error {
	return c.patch(object, fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, key, value), opts...)
}

var inBackground = client.PropagationPolicy(metav1.DeletePropagationBackground)

func TestHistoryOutlivesAJob(t *testing.T) {
	s := harness.Full(t)
	s.Federate(10, 4)
	admin := newChronicle(t, s)
	ann, viewer := admin.user("ann", "cluster-admin"), admin.user("vic", "regatta-job-viewer")
	job := s.NewJob("train", harness.CPUs(2), harness.Script("seq 200; exit 7"))
	admin.must(ann.client.Create(t.Context(), job))
	s.Hub.AwaitJob("train", batchv1.JobFailed)
	s.Clean()
	admin.must(ann.client.Delete(t.Context(), job, inBackground))
	harness.Eventually(t, "its Workload is gone", func() error { return harness.Equal(s.Hub.Workload("train") == nil, true) })

	record := ann.awaitRecord("train", func(r *views.Record) error {
		if len(r.Runs) != 1 || r.Runs[0].ExitCode == nil {
			return fmt.Errorf("its runs are %+v", r.Runs)
		}
		return harness.Equal(told(r.Timeline), []string{"Submitted by ann", "Reserved", "Started", "Failed"})
	})
	run, lines := record.Runs[0], strings.Fields(record.Runs[0].Log)
	jobHas(t, "the job", []any{record.Job.State, record.Job.User, []string{record.Job.Cluster}}, []any{views.Failed, "ann", s.Runs("train")})
	jobHas(t, "its run", []any{run.Cluster, run.Reason, *run.ExitCode, run.Requests.Cpu().String()}, []any{record.Job.Cluster, "Failed", int32(7), "2"})
	jobHas(t, "its log", []any{len(lines), slices.Index(lines, "200")}, []any{50, 49})
	jobHas(t, "its race", record.Timeline[2].What, views.JobOffered)

	seen := viewer.awaitRecord("train", func(*views.Record) error { return nil })
	jobHas(t, "what one without pods/log sees", []any{seen.LogsWithheld, seen.Runs[0].Log, *seen.Runs[0].ExitCode}, []any{true, "", int32(7)})
	usage, err := viewer.views.Usage(t.Context(), s.Namespace, views.UsageQuery{By: views.ByUser})
	admin.must(err)
	hours := 2 * run.Ended.Sub(run.Started.Time).Seconds() / 3600
	jobHas(t, "its usage", usage.Items, []views.Usage{{Value: "ann", Runs: 1, Hours: map[corev1.ResourceName]float64{corev1.ResourceCPU: hours}}})

	_, all := viewer.views.History(t.Context(), "", views.Query{})
	_, other := viewer.views.Usage(t.Context(), "default", views.UsageQuery{})
	_, audit := viewer.views.Audit(t.Context(), 0, 0)
	for _, err := range []error{all, other, audit} {
		jobHas(t, fmt.Sprint("beyond the namespace: ", err), apierrors.IsForbidden(err), true)
	}
	_, err = admin.views.Record(t.Context(), "default", record.UID)
	jobHas(t, fmt.Sprint("the record through another namespace: ", err), apierrors.IsNotFound(err), true)
}

func TestHistorySaysWhoDidWhatToAJob(t *testing.T) {
	s := harness.Full(t)
	s.Federate(10, 4)
	admin := newChronicle(t, s)
	ann, bob, eve := admin.user("ann", "cluster-admin"), admin.user("bob", "cluster-admin"), admin.user("eve", "cluster-admin")
	low, high := s.Hub.PriorityClass("low", 1), s.Hub.PriorityClass("high", 9)
	job := s.NewJob("train", harness.Priority(low), harness.Script("trap 'sleep 1; exit 143' TERM; echo warming up; sleep 600 & wait"))
	admin.must(ann.client.Create(t.Context(), job))
	s.Running("train")
	want := []string{"Submitted by ann", "Reserved", "Started"}
	expect := func(more ...string) *views.Record {
		t.Helper()
		want = append(want, more...)
		return admin.awaitRecord("train", func(r *views.Record) error { return harness.Equal(told(r.Timeline), want) })
	}

	admin.must(bob.patch(job, fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, kueue.WorkloadPriorityClassLabel, high)))
	expect("Reprioritized by bob")
	admin.must(ann.annotate(job, regatta.PreemptAnnotation, `"now"`))
	admin.must(eve.annotate(job.DeepCopy(), regatta.PreemptAnnotation, `"now"`, client.DryRunAll))
	expect("Preempted by ann", "Evicted", "Requeued", "Reserved", "Started")
	s.Running("train")

	// The webhook hears of this request before the API server finds its precondition false.
	refusal := eve.client.Delete(t.Context(), job, inBackground, client.Preconditions{ResourceVersion: new("1")})
	jobHas(t, fmt.Sprint("refused: ", refusal), apierrors.IsConflict(refusal), true)
	admin.must(bob.client.Delete(t.Context(), job, inBackground))
	expect("Cancelled by bob")
	admin.awaitJobs("train Cancelled")
	admin.awaitRecord("train", func(r *views.Record) error {
		var runs []string
		for _, run := range r.Runs {
			runs = append(runs, run.Reason+": "+run.Log)
		}
		return harness.Equal(runs, []string{"Preempted: warming up\n", "Cancelled: warming up\n"})
	})
}

func TestSubmitterCannotBeForged(t *testing.T) {
	s := harness.Full(t)
	s.Federate(10, 4)
	admin := newChronicle(t, s)
	ann, bob := admin.user("ann", "cluster-admin"), admin.user("bob", "cluster-admin")
	const key = regatta.SubmitterAnnotation
	forged := harness.Annotation(key, "boss")
	is := func(what string, object client.Object, want string) {
		t.Helper()
		jobHas(t, "the submitter of "+what, object.GetAnnotations()[key], want)
	}

	job := s.NewJob("train", forged)
	admin.must(ann.client.Create(t.Context(), job))
	is("a new job", job, "ann")
	worker := s.Running("train")
	wl, remote := s.Hub.Workload("train"), worker.Job("train")
	for _, value := range []string{`"boss"`, "null"} {
		admin.must(errors.Join(bob.annotate(job, key, value), bob.annotate(wl, key, value)))
		is("a changed job", job, "ann")
		is("a changed Workload", wl, "ann")
	}
	harness.Update(worker, remote, forged)
	is("a changed copy", remote, "ann")

	outside := s.NewJob("outside", forged, harness.InQueue(""), func(j *batchv1.Job) { j.Spec.Suspend = new(true) })
	admin.must(ann.client.Create(t.Context(), outside))
	admin.must(bob.patch(outside, fmt.Sprintf(`{"metadata":{"labels":{%q:"none"}}}`, kueue.QueueLabel)))
	is("a job that is queued later", outside, "bob")
	is("its Workload", s.Hub.AwaitWorkload("outside"), "bob")

	bare := s.NewWorkload("bare", 1, harness.ForQueue("none"))
	bare.Namespace, bare.Annotations = s.Namespace, map[string]string{key: "boss"}
	pod := &corev1.Pod{Spec: job.Spec.Template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: s.Namespace, Name: "pod", Labels: map[string]string{kueue.QueueLabel: "none"}, Annotations: map[string]string{key: "boss"},
	}}
	admin.must(errors.Join(ann.client.Create(t.Context(), bare), ann.client.Create(t.Context(), pod), bob.annotate(pod, key, `"boss"`)))
	is("a bare Workload", bare, "ann")
	is("a Pod", pod, "ann")

	// This is what "kubectl create job --from" and the CronJob controller do with a template.
	template := s.NewJob("", forged, harness.InQueue("none"))
	s.Hub.Create(&batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: "nightly"}, Spec: batchv1.CronJobSpec{
		Schedule: "0 0 1 1 *", JobTemplate: batchv1.JobTemplateSpec{ObjectMeta: template.ObjectMeta, Spec: template.Spec},
	}})
	if out, err := s.Hub.Kubectl("create", "job", "tonight", "--from", "cronjob/nightly", "--as", "bob"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	is("a job from a template", s.Hub.Job("tonight"), "bob")
}

func TestHistoryOfAnArmadaQueueTakesWatch(t *testing.T) {
	s := harness.Full(t)
	queue := newArmadaQueue(s, "secret", "1")
	queue.Spec.Permissions = []armadaapi.Permission{
		{Subjects: []armadaapi.Subject{{Kind: armadaapi.User, Name: "wanda"}}, Verbs: []armadaapi.Verb{armadaapi.Watch}},
	}
	s.Hub.Create(queue)
	harness.Await[kueue.LocalQueue](s.Hub, queue.Name)
	harness.Await[kueue.ClusterQueue](s.Hub, queue.Name)
	gatedQueue{t, s, queue}.bind("system:authenticated", "batch", "delete")
	admin := newChronicle(t, s)
	wanda, otto := admin.user("wanda", "regatta-job-viewer"), admin.user("otto", "regatta-job-viewer")
	hidden := s.Hub.Submit("hidden", harness.InQueue(queue.Name))
	s.Hub.Submit("open", harness.InQueue("none"))
	wanda.awaitJobs("hidden Queued", "open Queued")
	uid := s.Hub.Workload("hidden").UID

	// Its Queue refuses this, at the same time as the history's webhook hears of it.
	refusal := fmt.Sprint(otto.client.Delete(t.Context(), hidden, inBackground))
	jobHas(t, refusal, strings.Contains(refusal, "may not cancel"), true)
	admin.must(admin.as("root", "system:masters").client.Delete(t.Context(), hidden, inBackground))
	wanda.awaitRecord("hidden", func(r *views.Record) error { return harness.Equal(told(r.Timeline)[1:], []string{"Cancelled by root"}) })

	otto.awaitJobs("open Queued")
	groups, err := otto.views.History(t.Context(), s.Namespace, views.Query{GroupBy: views.ByNamespace})
	admin.must(err)
	jobHas(t, "the counts", groups.Groups, []views.Group{{Value: s.Namespace, States: map[views.State]int{views.Queued: 1}}})
	_, err = otto.views.Record(t.Context(), s.Namespace, uid)
	jobHas(t, fmt.Sprint("the record: ", err), apierrors.IsNotFound(err), true)

	s.Hub.Delete(queue)
	harness.AwaitGone[armadaapi.Queue](s.Hub, queue.Name)
	wanda.awaitJobs("open Queued")
	admin.awaitJobs("hidden Cancelled", "open Queued")
}
