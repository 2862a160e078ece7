package plugin

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// podGroup is the TYPE of a Pod group, which is no object and so has no kind of its own.
const podGroup = "podgroup"

// workloadPatience is how long a job that was created a moment ago may take to get its Workload.
const workloadPatience = 3 * time.Second

var workloadKind = kueueKind("Workload")

// target is a job as the command line names it.
type target struct {
	kind  schema.GroupVersionKind
	name  string
	group bool
}

func (t target) String() string {
	if t.group {
		return podGroup + "/" + t.name
	}
	return strings.ToLower(t.kind.GroupKind().String()) + "/" + t.name
}

// targetOf names a job in a way that both kubectl and this plugin accept.
func targetOf(job views.Job) target {
	return target{schema.FromAPIVersionAndKind(job.Object.APIVersion, job.Object.Kind), job.Object.Name, job.Object.PodGroup}
}

// argumentFor is what -o name prints, and a shell may split and expand. A Workload can give its
// owner any kind and name, so those are escaped, which leaves the real ones as they are.
func argumentFor(job views.Job) string {
	kind, name, _ := strings.Cut(targetOf(job).String(), "/")
	return url.QueryEscape(kind) + "/" + url.QueryEscape(name)
}

// splitTarget reads TYPE/NAME. A bare NAME is a Job's.
func splitTarget(arg string) (kind, name string, err error) {
	kind, name, typed := strings.Cut(arg, "/")
	if !typed {
		kind, name = "job", arg
	}
	if kind == "" || name == "" || len(content.IsPathSegmentName(name)) > 0 {
		return "", "", fmt.Errorf("%q does not name a job; write TYPE/NAME, as in job/train", arg)
	}
	return strings.ToLower(kind), name, nil
}

// kindOf resolves a TYPE as kubectl does.
func (e *env) kindOf(kind string) (schema.GroupVersionKind, error) {
	// These need no discovery, which takes longer than the rest of a command.
	switch kind {
	case "job", "jobs", "job.batch":
		return jobs.Batch.GVK(), nil
	case podGroup:
		return jobs.Pod.GVK(), nil
	}
	mapper, err := e.flags.ToRESTMapper()
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	versioned, resource := schema.ParseResourceArg(kind)
	if versioned != nil {
		if found, err := mapper.KindFor(*versioned); err == nil {
			return found, nil
		}
	}
	// Kubernetes has a Workload of its own, in scheduling.k8s.io.
	if resource.Group == "" && strings.TrimSuffix(resource.Resource, "s") == "workload" {
		return workloadKind, nil
	}
	found, err := mapper.KindFor(resource.WithVersion(""))
	if meta.IsNoMatchError(err) {
		return found, fmt.Errorf("the hub has no resource type %q; kubectl api-resources lists them", kind)
	}
	return found, err
}

// finder looks up jobs in the command's namespace.
type finder struct {
	env       *env
	client    client.Client
	views     *views.Client
	namespace string
}

func (e *env) finder() (f finder, err error) {
	f.env = e
	if f.client, err = e.client(); err != nil {
		return f, err
	}
	if f.views, err = e.views(); err != nil {
		return f, err
	}
	f.namespace, err = e.namespace()
	return f, err
}

// find returns the job that arg names. If that is one Pod of a group, it returns the group and that Pod's name.
func (f finder) find(ctx context.Context, arg string) (job views.Job, member string, err error) {
	kind, name, err := splitTarget(arg)
	if err != nil {
		return job, "", err
	}
	t := target{name: name, group: kind == podGroup}
	if t.kind, err = f.env.kindOf(kind); err != nil {
		return job, "", err
	}
	for deadline := time.Now().Add(workloadPatience); ; {
		if job, found, err := f.shown(ctx, t); found || err != nil {
			return job, member, viewError(err)
		}
		if t.group {
			return job, "", fmt.Errorf("%s is not queued in namespace %q; a group queues once all its Pods exist", t, f.namespace)
		}
		object := &metav1.PartialObjectMetadata{}
		object.SetGroupVersionKind(t.kind)
		if err := f.client.Get(ctx, client.ObjectKey{Namespace: f.namespace, Name: name}, object); apierrors.IsNotFound(err) {
			return job, "", fmt.Errorf("%s does not exist in namespace %q; kubectl regatta jobs lists the jobs", t, f.namespace)
		} else if err != nil {
			return job, "", fmt.Errorf("the hub shows no %s in namespace %q, and reading it failed: %w", t, f.namespace, err)
		}
		if ref := jobs.RefOf(jobs.Pod, object); t.kind == jobs.Pod.GVK() && ref.Group {
			t.name, t.group, member = ref.Name, true, name
			continue
		}
		warning := f.lastWarning(ctx, object)
		if jobs.QueueName(object) == "" || warning != "" || time.Now().After(deadline) {
			return job, "", notQueued(t, object, warning)
		}
		if err := sleep(ctx, pollQuickly); err != nil {
			return job, "", err
		}
	}
}

// shown asks the views for t. Of namesakes it returns the newest.
func (f finder) shown(ctx context.Context, t target) (_ views.Job, found bool, _ error) {
	if t.kind.GroupKind() == workloadKind.GroupKind() {
		job, err := f.views.Job(ctx, f.namespace, t.name)
		if apierrors.IsNotFound(err) && !views.NotServed(err) {
			return views.Job{}, false, nil
		} else if err != nil {
			return views.Job{}, false, err
		}
		return *job, true, nil
	}
	list, err := f.views.Jobs(ctx, f.namespace, views.Query{Kind: t.kind.GroupKind().String(), Name: t.name})
	if err != nil {
		return views.Job{}, false, err
	}
	i := slices.IndexFunc(list.Items, func(job views.Job) bool { return job.Object.PodGroup == t.group })
	if i < 0 {
		return views.Job{}, false, nil
	}
	return list.Items[i], true, nil
}

// lastWarning returns the newest warning about object, if there is one and the user may read it.
func (f finder) lastWarning(ctx context.Context, object metav1.Object) string {
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.uid": string(object.GetUID()), "type": corev1.EventTypeWarning}
	if err := f.client.List(ctx, &events, client.InNamespace(f.namespace), about); err != nil || len(events.Items) == 0 {
		return ""
	}
	return slices.MaxFunc(events.Items, func(a, b corev1.Event) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}).Message
}

// notQueued explains an object that exists and that the views do not show.
func notQueued(t target, object metav1.Object, warning string) error {
	owner := metav1.GetControllerOf(object)
	switch {
	case t.kind.GroupKind() == workloadKind.GroupKind():
		return fmt.Errorf("%s exists, but the hub's controller has not seen it yet; try again", t)
	case t.kind.Group == "apps" || t.kind.Kind == "CronJob":
		return fmt.Errorf("%s is not queued itself; name one of the Jobs or Pods that it makes, which kubectl regatta jobs lists", t)
	case jobs.QueueName(object) != "" && warning != "":
		return fmt.Errorf("%s exists but is not queued: %s", t, warning)
	case owner != nil:
		parent := target{kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), name: owner.Name}
		return fmt.Errorf("%s exists but is not queued itself; try its owner, %s", t, parent)
	case jobs.QueueName(object) == "":
		return fmt.Errorf("%s exists but is not queued: it has no label %s; submit it with that label set to a LocalQueue", t, kueue.QueueLabel)
	}
	return fmt.Errorf("%s names queue %q, but the hub shows no Workload for it: it ended and its Workload was removed, "+
		"the hub does not queue its kind or namespace, or you may not watch that queue; see kubectl describe %s", t, jobs.QueueName(object), t)
}
