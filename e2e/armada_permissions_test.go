package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

var armadaVerbs = []string{"submit", "cancel", "preempt", "reprioritize", "watch"}

// An attempt is a write that somebody tries.
type attempt = func(client.Client) error

// gatedQueue is a Queue that gives each verb to the group of that name. It has no
// capacity, so its jobs wait, and RBAC lets every user write anything beside it.
type gatedQueue struct {
	t *testing.T
	*harness.Scene
	queue *armadaapi.Queue
}

func newGatedQueue(t *testing.T, s *harness.Scene) gatedQueue {
	g := gatedQueue{t, s, newArmadaQueue(s, "gated", "1")}
	for _, verb := range armadaVerbs {
		g.queue.Spec.Permissions = append(g.queue.Spec.Permissions, armadaapi.Permission{
			Subjects: []armadaapi.Subject{{Kind: armadaapi.Group, Name: verb}}, Verbs: []armadaapi.Verb{armadaapi.Verb(verb)},
		})
	}
	s.Hub.Create(g.queue)
	g.bind("system:authenticated", "*", "get", "list", "create", "update", "patch", "delete", "deletecollection")
	harness.Await[kueue.LocalQueue](s.Hub, g.queue.Name)
	return g
}

func (g gatedQueue) bind(group, apiGroup string, verbs ...string) {
	g.Hub.Create(
		&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: group}, Rules: []rbacv1.PolicyRule{{APIGroups: []string{apiGroup}, Resources: []string{"*"}, Verbs: verbs}}},
		&rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: group},
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: group}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}},
		})
}

func (g gatedQueue) as(user string, groups ...string) client.Client {
	return client.NewNamespacedClient(g.anywhereAs(user, groups...), g.Namespace)
}

// anywhereAs impersonates a user. The writes go through admission and are not stored.
func (g gatedQueue) anywhereAs(user string, groups ...string) client.Client {
	config := rest.CopyConfig(g.Hub.Config)
	config.Impersonate, config.WarningHandler = rest.ImpersonationConfig{UserName: user, Groups: groups}, rest.NoWarnings{}
	c, err := client.New(config, client.Options{Scheme: harness.Scheme, Mapper: g.Hub.Client.RESTMapper(), DryRun: new(true)})
	if err != nil {
		g.t.Fatal(err)
	}
	return c
}

// takes expects those verbs to be enough for an attempt, and each to be needed.
func (g gatedQueue) takes(what string, try attempt, verbs ...string) {
	g.t.Helper()
	harness.Eventually(g.t, fmt.Sprintf("%s takes %v", what, verbs), func() error {
		for _, verb := range verbs {
			others := slices.DeleteFunc(slices.Clone(armadaVerbs), func(other string) bool { return other == verb })
			if err := try(g.as("ann", others...)); err == nil || !strings.Contains(err.Error(), `User "ann" may not `+verb+" jobs in Queue") {
				return fmt.Errorf("without %s, the answer is %q", verb, fmt.Sprint(err))
			}
		}
		return try(g.as("ann", verbs...))
	})
}

func (g gatedQueue) create(object client.Object) attempt {
	return func(c client.Client) error { return c.Create(g.t.Context(), object.DeepCopyObject().(client.Object)) }
}

func (g gatedQueue) remove(object client.Object) attempt {
	return func(c client.Client) error { return c.Delete(g.t.Context(), object) }
}

func (g gatedQueue) patch(object client.Object, format string, args ...any) attempt {
	return func(c client.Client) error {
		return c.Patch(g.t.Context(), object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))
	}
}

func (g gatedQueue) mark(object client.Object, place, key, value string) attempt {
	return g.patch(object, `{"metadata":{%q:{%q:%q}}}`, place, key, value)
}

func (g gatedQueue) job(name, queue string, opts ...harness.JobOption) *batchv1.Job {
	return g.NewJob(name, append(opts, harness.InQueue(queue))...)
}

func (g gatedQueue) cronJob(name, queue string) *batchv1.CronJob {
	job := g.job(name, queue)
	return &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.CronJobSpec{
		Schedule: "@yearly", JobTemplate: batchv1.JobTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: job.Labels}, Spec: job.Spec},
	}}
}

func (g gatedQueue) deployment(name, queue string) *appsv1.Deployment {
	job := g.job(name, queue, harness.Label("app", name))
	job.Spec.Template.Labels, job.Spec.Template.Spec.RestartPolicy = job.Labels, corev1.RestartPolicyAlways
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}, Template: job.Spec.Template,
	}}
}

func (g gatedQueue) pod(name, queue string) *corev1.Pod {
	job := g.job(name, queue)
	return &corev1.Pod{ObjectMeta: job.ObjectMeta, Spec: job.Spec.Template.Spec}
}

func (g gatedQueue) localQueue(name string) *kueue.LocalQueue {
	return &kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(g.queue.Name)}}
}

func TestArmadaPermissions(t *testing.T) {
	s := harness.FullAlone(t, "regatta: {tenancy: {armada: {enabled: true, exemptUsers: [operator]}}}")
	guide := readRenderGuide(t, s)
	s.Hub.Create(guide.objects(guide.crd + "---\n" + guide.permissions + "---\n" + guide.definition)...)
	g := newGatedQueue(t, s)
	s.Hub.Queue(harness.MainQueue, 0)

	g.expectVerbs()
	g.expectOtherKinds(guide)
	g.expectOtherWaysIn()
	g.expectWhoPasses()
	g.expectTerminatingNamespaceToBeExempt()

	s.Hub.Kill()
	expectRefusal(t, g.remove(s.Hub.Job("waiting"))(g.as("ann", "cancel")), "queued-job.armada.regatta-fleet.io")
	for what, err := range map[string]error{
		"an unlabelled Job":     g.create(g.job("new", ""))(g.as("ann")),
		"an unlabelled CronJob": g.create(g.cronJob("new", ""))(g.as("ann")),
		"the garbage collector": g.remove(s.Hub.Job("waiting"))(g.as("system:serviceaccount:kube-system:generic-garbage-collector")),
	} {
		if err != nil {
			t.Errorf("An outage blocks %s: %v", what, err)
		}
	}
	s.Hub.Start()
	s.Hub.Delete(g.deployment("web", ""))
}

func (g gatedQueue) expectVerbs() {
	name, class := g.queue.Name, g.Hub.PriorityClass("high", 9)
	job, outside := g.Hub.Submit("waiting", harness.InQueue(name)), g.Hub.Submit("outside")
	wl := g.Hub.AwaitWorkload("waiting")

	g.takes("creating a Job", g.create(g.job("new", name)), "submit")
	g.takes("relabelling into the Queue", g.mark(outside, "labels", kueue.QueueLabel, name), "submit")
	g.takes("relabelling out of it", g.mark(job, "labels", kueue.QueueLabel, harness.MainQueue), "cancel")
	g.takes("deleting a Job", g.remove(job), "cancel")
	g.takes("deleting all Jobs", func(c client.Client) error { return c.DeleteAllOf(g.t.Context(), &batchv1.Job{}) }, "cancel")
	g.takes("giving it an owner", g.patch(job, `{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"a","uid":"a"}]}}`), "cancel")
	g.takes("resizing it", g.patch(job, `{"spec":{"parallelism":5}}`), "submit", "cancel")
	g.takes("naming a class", g.mark(job, "labels", kueue.WorkloadPriorityClassLabel, class), "reprioritize")
	g.takes("preempting it", g.mark(job, "annotations", regatta.PreemptAnnotation, "true"), "preempt")
	g.takes("a note on it", g.mark(job, "annotations", "note", "urgent"))
	g.takes("creating a Job in another queue", g.create(g.job("new", harness.MainQueue)))
	g.takes("deleting one there", g.remove(outside))

	g.takes("a bare Workload", g.create(g.NewWorkload("new", 1, harness.ForQueue(name))), "submit")
	g.takes("moving a Workload in", g.patch(g.Hub.AwaitWorkload("outside"), `{"spec":{"queueName":%q}}`, name), "submit")
	g.takes("deactivating one", g.patch(wl, `{"spec":{"active":false}}`), "cancel")
	g.takes("deleting one", g.remove(wl), "cancel")
	g.takes("setting its priority", g.patch(wl, `{"spec":{"priority":9}}`), "reprioritize")
	g.takes("preempting one", g.mark(wl, "annotations", regatta.PreemptAnnotation, "true"), "preempt")
}

func (g gatedQueue) expectOtherKinds(guide renderGuide) {
	name, ctx := g.queue.Name, g.t.Context()
	pod, cron, plainCron, deployment := g.pod("pod", name), g.cronJob("cron", name), g.cronJob("plain", ""), g.deployment("web", name)
	g.Hub.Create(pod, cron, plainCron, deployment)
	scale := func(replicas int32) attempt {
		return func(c client.Client) error {
			to := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Namespace: g.Namespace, Name: "web"}, Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
			return c.SubResource("scale").Update(ctx, deployment, client.WithSubResourceBody(to))
		}
	}
	byPods := g.job("new", "")
	byPods.Spec.Template.Labels = map[string]string{kueue.QueueLabel: name}

	g.takes("creating a Pod", g.create(g.pod("new", name)), "submit")
	member, joiner := g.pod("member", name), g.pod("joiner", "")
	member.Labels[kueue.PodGroupNameLabel], member.Annotations = "group", map[string]string{kueue.PodGroupTotalCountAnnotation: "1"}
	joiner.Labels = map[string]string{kueue.PodGroupNameLabel: "group", kueue.ManagedLabel: "true"}
	g.Hub.Create(member)
	g.Hub.AwaitWorkload("group")
	g.takes("joining a Pod group without naming its queue", g.create(joiner), "submit")
	g.takes("deleting a Pod", g.remove(pod), "cancel")
	g.takes("evicting a Pod", func(c client.Client) error { return c.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{}) }, "cancel")
	g.takes("a Job's template", g.create(byPods), "submit")
	g.takes("a CronJob's template", g.create(g.cronJob("new", name)), "submit")
	g.takes("relabelling that template", g.patch(plainCron, `{"spec":{"jobTemplate":{"metadata":{"labels":{%q:%q}}}}}`, kueue.QueueLabel, name), "submit")
	g.takes("deleting a CronJob", g.remove(cron), "cancel")
	g.takes("a Deployment's template", g.create(g.deployment("new", name)), "submit")
	g.takes("scaling up", scale(2), "submit")
	g.takes("scaling down", scale(0), "cancel")

	guide.await(g.Hub, harness.True(regatta.JobKindServed))
	render, inside := guide.newRender(g.Hub, "render"), map[string]string{kueue.QueueLabel: name}
	render.SetLabels(inside)
	g.takes("creating a JobKind's job", g.create(render), "submit")
	g.Hub.Create(render)
	g.takes("deleting it", g.remove(render), "cancel")
	g.takes("preempting it", g.mark(render, "annotations", regatta.PreemptAnnotation, "true"), "preempt")
	parent := guide.newRender(g.Hub, "new")
	parent.SetLabels(nil)
	if err := unstructured.SetNestedStringMap(parent.Object, inside, "spec", "coordinator", "metadata", "labels"); err != nil {
		g.t.Fatal(err)
	}
	g.takes("its template", g.create(parent), "submit")
	// While one is left, its JobKind would outlive the test.
	g.Hub.Delete(render)
}

func (g gatedQueue) expectOtherWaysIn() {
	g.Hub.Ask("prebuilt", 1, harness.ForQueue(g.queue.Name))
	g.takes("a prebuilt Workload", g.create(g.job("new", harness.MainQueue, harness.Label(kueue.PrebuiltWorkloadLabel, "prebuilt"))), "submit")

	side := g.localQueue("side")
	g.takes("another LocalQueue", g.create(side), "submit")
	g.Hub.Create(side)
	g.takes("a Job through it", g.create(g.job("new", side.Name)), "submit")
	g.takes("draining it", g.patch(side, `{"spec":{"stopPolicy":"HoldAndDrain"}}`), "cancel")
	g.takes("deleting it", g.remove(side), "cancel")

	g.takes("an unlabelled CronJob", g.create(g.cronJob("new", "")))
	g.Hub.Create(g.localQueue(kueue.DefaultLocalQueueName))
	g.takes("a Job for the default LocalQueue", g.create(g.job("new", "")), "submit")
	g.takes("a Pod for it", g.create(g.pod("new", "")), "submit")
	g.takes("a CronJob for it", g.create(g.cronJob("new", "")), "submit")
	g.takes("a Deployment for it", g.create(g.deployment("new", "")), "submit")
}

func (g gatedQueue) expectWhoPasses() {
	submit, cancel := g.create(g.job("new", g.queue.Name)), g.remove(g.Hub.Job("waiting"))
	passes := func(who string, try attempt, c client.Client) {
		g.t.Helper()
		harness.Eventually(g.t, who+" passes", func() error { return try(c) })
	}
	permit := func(subjects ...armadaapi.Subject) {
		harness.Update(g.Hub, g.queue, func(q *armadaapi.Queue) {
			q.Spec.Permissions = nil
			for _, subject := range subjects {
				q.Spec.Permissions = []armadaapi.Permission{{Subjects: []armadaapi.Subject{subject}, Verbs: []armadaapi.Verb{armadaapi.Submit}}}
			}
		})
	}
	permit(armadaapi.Subject{Kind: armadaapi.User, Name: "bob"})
	passes("a named user", submit, g.as("bob"))
	permit(armadaapi.Subject{Kind: armadaapi.Group, Name: armadaapi.Everyone})
	passes("everyone", submit, g.as("cy"))
	permit()
	harness.Eventually(g.t, "an empty list lets nobody in", func() error { return harness.Equal(submit(g.as("cy")) != nil, true) })

	g.bind("overriders", armadaapi.GroupVersion.Group, "submit_any_jobs")
	passes("an override", submit, g.as("cy", "overriders"))
	expectRefusal(g.t, cancel(g.as("cy", "overriders")), "cancel_any_jobs")
	passes("an exempt account", cancel, g.as("operator"))
	passes("the CronJob controller", submit, g.as("system:serviceaccount:kube-system:cronjob-controller"))
}

func (g gatedQueue) expectTerminatingNamespaceToBeExempt() {
	ending, held, tidy := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: g.Scoped("ending")}}, g.localQueue("held"), g.Scoped("tidy")
	held.Namespace, held.Finalizers = ending.Name, []string{"example.com/hold"}
	// A Role would go with the namespace.
	g.Hub.Create(ending, held,
		&rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: tidy},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{kueue.Group}, Resources: []string{"localqueues"}, Verbs: []string{"delete"}}},
		},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: tidy},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: tidy}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: tidy}},
		})
	try := func() error { return g.remove(held)(g.anywhereAs(tidy)) }
	harness.Eventually(g.t, "a live namespace is guarded", func() error { return harness.Equal(strings.Contains(fmt.Sprint(try()), "may not cancel"), true) })
	g.Hub.Delete(ending)
	harness.Eventually(g.t, "a terminating one is not", try)
	harness.Update(g.Hub, held, func(lq *kueue.LocalQueue) { lq.Finalizers = nil })
}
