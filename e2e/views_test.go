package e2e

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/views"
)

func init() {
	if err := apiregistrationv1.AddToScheme(harness.Scheme); err != nil {
		panic(err)
	}
}

// viewer reads the hub's views as one user, or as its administrator.
type viewer struct {
	t *testing.T
	*harness.Scene
	*views.Client
}

func viewAs(t *testing.T, s *harness.Scene, user string, groups ...string) viewer {
	config := rest.CopyConfig(s.Hub.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	c, err := views.NewClient(config)
	if err != nil {
		t.Fatal(err)
	}
	return viewer{t, s, c}
}

func (v viewer) logOf(job string, options views.LogOptions) (string, error) {
	stream, err := v.Log(v.t.Context(), v.Namespace, v.Hub.AwaitWorkload(job).Name, options)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	text, err := io.ReadAll(stream)
	return string(text), err
}

func (v viewer) awaitLog(job string, options views.LogOptions, want string) {
	v.t.Helper()
	harness.Eventually(v.t, "the log of "+job+" is read", func() error {
		text, err := v.logOf(job, options)
		if err != nil {
			return err
		}
		return harness.Equal(text, want)
	})
}

func (v viewer) awaitNoLog(job string, options views.LogOptions, is func(error) bool, words string) {
	v.t.Helper()
	harness.Eventually(v.t, "the log of "+job+" is refused", func() error {
		if text, err := v.logOf(job, options); !is(err) || !strings.Contains(err.Error(), words) {
			return fmt.Errorf("got %q and %w, want an error with %q", text, err, words)
		}
		return nil
	})
}

func grant(s *harness.Scene, user string, role rbacv1.RoleRef) {
	s.Hub.Create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: user + "-" + role.Name}, RoleRef: role, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	})
}

var jobViewer = rbacv1.RoleRef{Kind: "ClusterRole", Name: "regatta-job-viewer"}

// printing has each Pod print those lines before it waits for the test.
func printing(lines string) harness.JobOption {
	return func(job *batchv1.Job) {
		command := job.Spec.Template.Spec.Containers[0].Command
		job.Spec.Template.Spec.InitContainers = []corev1.Container{{Name: "greeter", Image: "busybox", Command: []string{command[0], "-c", "printf '" + lines + "'"}}}
	}
}

// pendingIn returns "JOB:POSITION/LOCAL" for each Workload that the visibility API lists at path.
func pendingIn(c *harness.Cluster, path string, flags ...string) (string, error) {
	out, err := c.Kubectl(append(flags, "get", "--raw", "/apis/visibility.kueue.x-k8s.io/"+path)...)
	if err != nil {
		return out, err
	}
	var summary struct {
		Items []struct {
			Metadata                                     metav1.ObjectMeta
			PositionInClusterQueue, PositionInLocalQueue int
		}
	}
	var listed []string
	err = json.Unmarshal([]byte(out), &summary)
	for _, item := range summary.Items {
		listed = append(listed, fmt.Sprintf("%s:%d/%d", item.Metadata.OwnerReferences[0].Name, item.PositionInClusterQueue, item.PositionInLocalQueue))
	}
	return strings.Join(listed, " "), err
}

func TestVisibilityListsWaitingWorkloadsInOrder(t *testing.T) {
	s := harness.Full(t)
	for _, c := range []*harness.Cluster{s.Hub, s.Workers[0]} {
		cq := c.Queue(harness.MainQueue, 1).Name
		c.LocalQueue("other", cq)
		c.Fill()
		c.Submit("low", harness.Priority(c.PriorityClass("low", 1)))
		c.Submit("high", harness.Priority(c.PriorityClass("high", 3)))
		c.Submit("middle", harness.Priority(c.PriorityClass("middle", 2)), harness.InQueue("other"))
		local := "/namespaces/" + s.Namespace + "/localqueues/" + harness.MainQueue + "/pendingworkloads"
		for path, want := range map[string]string{
			"v1beta2/clusterqueues/" + cq + "/pendingworkloads":                  "high:0/0 middle:1/0 low:2/1",
			"v1beta1/clusterqueues/" + cq + "/pendingworkloads?offset=1&limit=1": "middle:1/0",
			"v1beta2" + local:               "high:0/0 low:2/1",
			"v1beta2" + local + "?offset=1": "low:2/1",
		} {
			harness.Eventually(t, c.Name+" lists "+path, func() error {
				got, err := pendingIn(c, path)
				if err != nil {
					return fmt.Errorf("%w: %s", err, got)
				}
				return harness.Equal(got, want)
			})
		}
		for path, want := range map[string]string{"v1beta2/clusterqueues/absent/pendingworkloads": "NotFound", "v1beta2" + local + "?limit=-1": "BadRequest"} {
			if out, _ := pendingIn(c, path); !strings.Contains(out, want) {
				t.Errorf("%s on %s gave %q, want %s", path, c.Name, out, want)
			}
		}
	}
}

func TestLogsAreThoseOfTheJobsOwnPods(t *testing.T) {
	s := harness.Full(t)
	s.Workers = s.Workers[:1]
	s.Federate(1, 4)
	v, worker, greeter := viewAs(t, s, ""), s.Workers[0], views.LogOptions{Container: "greeter"}
	s.Hub.Submit("talker", printing(`one\ntwo\n`))
	s.Running("talker")
	v.awaitLog("talker", greeter, "one\ntwo\n")
	v.awaitLog("talker", views.LogOptions{Container: "greeter", TailLines: new(int64(1))}, "two\n")
	v.awaitNoLog("talker", views.LogOptions{Container: "absent"}, apierrors.IsBadRequest, "absent")
	v.awaitNoLog("talker", views.LogOptions{Previous: true}, apierrors.IsBadRequest, "has not been restarted")

	t.Log("A Pod that merely has the job's labels is not the job's.")
	own := worker.Running("talker", 1)[0]
	stranger := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "a-stranger", Labels: map[string]string{batchv1.JobNameLabel: "talker"}, Annotations: own.Annotations},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "greeter", Image: "busybox"}}, SchedulerName: "none"},
	}
	worker.Create(stranger)
	v.awaitNoLog("talker", views.LogOptions{Pod: stranger.Name}, apierrors.IsBadRequest, "choose from "+own.Name)
	v.awaitLog("talker", greeter, "one\ntwo\n")
	worker.Delete(stranger)

	s.Hub.Submit("next", printing(`kept\n`))
	v.awaitNoLog("next", greeter, apierrors.IsBadRequest, "has not run on any worker")
	followed, err := v.Log(t.Context(), s.Namespace, s.Hub.Workload("talker").Name, views.LogOptions{Follow: true})
	if err != nil {
		t.Fatal(err)
	}
	defer followed.Close()
	worker.End("talker", 0)
	if _, err := io.Copy(io.Discard, followed); err != nil {
		t.Errorf("A followed log ended with %v", err)
	}
	v.awaitNoLog("talker", greeter, apierrors.IsResourceExpired, "keepFinishedFor")

	setPolicy(t, s, regatta.DispatchPolicySpec{KeepFinishedFor: metav1.Duration{Duration: time.Hour}})
	s.Running("next").End("next", 0)
	s.Hub.AwaitJob("next", batchv1.JobComplete)
	v.awaitLog("next", greeter, "kept\n")
}

func TestViewsShowNothingOfAnotherNamespace(t *testing.T) {
	s := harness.Full(t)
	s.Workers = s.Workers[:1]
	s.Federate(1, 1)
	s.Hub.Submit("private", printing(`secret\n`))
	s.Running("private")
	name, greeter := s.Hub.Workload("private").Name, views.LogOptions{Container: "greeter"}

	// Olga may read everything in a namespace of her own.
	olga, elsewhere := viewAs(t, s, s.Scoped("olga")), s.Scoped("elsewhere")
	s.Hub.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: elsewhere}})
	if out, err := s.Hub.Kubectl("create", "rolebinding", "olga", "--clusterrole=view", "--user="+s.Scoped("olga"), "--namespace="+elsewhere); err != nil {
		t.Fatal(out)
	}
	harness.Eventually(t, "Olga sees her own jobs, which are none", func() error {
		list, err := olga.Jobs(t.Context(), elsewhere, views.Query{})
		if err != nil {
			return err
		}
		return harness.Equal(len(list.Items), 0)
	})
	own, api := "/namespaces/"+s.Namespace, "/apis/"+views.GroupVersion.String()
	for _, path := range []string{
		api + "/queuedjobs", api + "/queuedjobs?groupBy=namespace", api + "/workers", api + "/backlogs",
		api + own + "/queuedjobs", api + own + "/queuedjobs/" + name, api + own + "/queuedjobs/" + name + "/why", api + own + "/queuedjobs/" + name + "/log",
		"/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/" + s.Scoped(harness.MainQueue) + "/pendingworkloads",
		"/apis/visibility.kueue.x-k8s.io/v1beta2" + own + "/localqueues/" + harness.MainQueue + "/pendingworkloads",
	} {
		if out, _ := s.Hub.Kubectl("get", "--raw", path, "--as", s.Scoped("olga")); !strings.Contains(out, "(Forbidden)") {
			t.Errorf("%s gave Olga %q", path, out)
		}
	}
	if _, err := olga.Why(t.Context(), elsewhere, name); !apierrors.IsNotFound(err) {
		t.Errorf("Asking in her own namespace for the other's job gave %v", err)
	}

	t.Log("Logs, Pods and events take pods/log.")
	vic := viewAs(t, s, "vic")
	grant(s, "vic", jobViewer)
	if why := vic.awaitWhy("private", "Placed", "pods/log"); len(why.Pods)+len(why.Events) > 0 {
		t.Errorf("Vic was shown %v and %v", why.Pods, why.Events)
	}
	vic.awaitNoLog("private", greeter, apierrors.IsForbidden, "get pods/log")
	grant(s, "vic", rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"})
	vic.awaitLog("private", greeter, "secret\n")

	t.Log("A role for one name lists no others.")
	s.Hub.Create(&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "one"}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{views.GroupVersion.Group}, Resources: []string{"queuedjobs"}, ResourceNames: []string{"other"}, Verbs: []string{"list"}},
	}})
	grant(s, "nina", rbacv1.RoleRef{Kind: "Role", Name: "one"})
	harness.Eventually(t, "the view itself refuses", func() error {
		out, _ := s.Hub.Kubectl("get", "--raw", api+own+"/queuedjobs?fieldSelector=metadata.name=other", "--as", "nina")
		return harness.Equal(strings.Contains(out, "needs a role that can list"), true)
	})

	t.Log("Only the API server may say who calls.")
	port := *harness.Get[apiregistrationv1.APIService](s.Hub, "v1alpha1."+views.GroupVersion.Group).Spec.Service.Port
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+net.JoinHostPort(loopback.Host, fmt.Sprint(port))+api+"/queuedjobs", nil)
	request.Header = http.Header{"X-Remote-User": {"admin"}, "X-Remote-Group": {"system:masters"}}
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	jobHas(t, "the answer to a direct call", response.StatusCode, http.StatusUnauthorized)
}

func TestViewsTakeAQueuesWatchVerb(t *testing.T) {
	s := harness.Full(t)
	queue := newGatedQueue(t, s).queue.Name
	s.Hub.Submit("gated", harness.InQueue(queue))
	s.Hub.Submit("open", harness.InQueue("elsewhere"))
	gated := s.Hub.AwaitWorkload("gated").Name
	s.Hub.AwaitWorkload("open")
	s.Hub.Create(&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "all"}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}},
	}})
	grant(s, "ann", rbacv1.RoleRef{Kind: "Role", Name: "all"})

	for group, sees := range map[string]bool{"watch": true, "submit": false} {
		v := viewAs(t, s, "ann", group)
		harness.Eventually(t, "the group "+group+" sees what it may", func() error {
			list, err := v.Jobs(t.Context(), s.Namespace, views.Query{GroupBy: views.ByQueue})
			if err != nil {
				return err
			}
			_, whyErr := v.Why(t.Context(), s.Namespace, gated)
			_, logErr := v.logOf("gated", views.LogOptions{})
			pending, _ := pendingIn(s.Hub, "v1beta2/namespaces/"+s.Namespace+"/localqueues/"+queue+"/pendingworkloads", "--as=ann", "--as-group="+group)
			return harness.Equal(
				[]bool{len(list.Groups) == 2, !apierrors.IsForbidden(whyErr), !apierrors.IsForbidden(logErr), !strings.Contains(pending, "needs the verb watch")},
				[]bool{sees, sees, sees, sees})
		})
	}
}

func TestFollowerPassesViewsToTheLeader(t *testing.T) {
	s := harness.FullAlone(t, "leaderElection: {leaderElect: true, leaseDuration: 1h, renewDeadline: 30m, retryPeriod: 200ms}")
	s.Hub.Submit("job")
	hub := s.Hub.Sandbox()
	second, err := hub.AddReplica(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer second.Stop()
	// Calls go to the first replica, which comes back to find that the second leads.
	hub.Controller.Stop()
	harness.Eventually(t, "the second replica leads", func() error {
		leads, _ := second.Deciding(t.Context())
		return harness.Equal(leads, true)
	})
	s.Hub.Start()
	v := viewAs(t, s, "")
	v.awaitWhy("job", "Misconfigured", "does not exist")

	// The API server keeps its connections, so only a new one is sure to go through the follower.
	first, _ := hub.Controller.Deciding(t.Context())
	jobHas(t, "whether the first replica leads", first, false)
	direct, err := tls.Dial("tcp", hub.Controller.ViewsAddress(), &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		t.Fatal(err)
	}
	defer direct.Close()
	jobHas(t, "who answers at the follower's port", direct.ConnectionState().PeerCertificates[0].Subject.CommonName, second.Name)

	second.Stop()
	v.awaitWhy("job", "Misconfigured", "does not exist")
}
