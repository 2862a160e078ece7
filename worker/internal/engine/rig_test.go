package engine

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/tenancy"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// A rig is an Engine on a real API server, behind a network that tests can spoil.
type rig struct {
	engine  *Engine
	client  client.Client
	network *network
	hub     *hub
}

func newRig(t *testing.T) *rig {
	t.Helper()
	log.SetLogger(logr.Discard())
	box, err := sandbox.Start(t.Context(), sandbox.Options{Dir: t.TempDir(), Standalone: true, Workers: 1, NoControllers: true, NoV1beta1: true, Empty: true, Frugal: true})
	must(t, err)
	t.Cleanup(func() { box.Stop() })

	scheme := runtime.NewScheme()
	must(t, clientgoscheme.AddToScheme(scheme))
	must(t, kueue.AddToScheme(scheme))
	r := &rig{network: &network{}, hub: &hub{claimed: make(chan string, 100)}}
	r.client, err = client.New(box.Workers[0].Config, client.Options{Scheme: scheme})
	must(t, err)

	spoiled := rest.CopyConfig(box.Workers[0].Config)
	spoiled.Wrap(r.network.wrap)
	mgr, err := manager.New(spoiled, manager.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}})
	must(t, err)
	r.engine, err = New(t.Context(), mgr, configuration.Default(), &jobs.Registry{}, tenancy.New(mgr.GetCache(), configuration.Default().Regatta.Tenancy), r.hub)
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	check := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, check) != nil {
		t.Fatalf("Waited a minute until %s", what)
	}
}

// A fault stands between the Engine and the API server. Calling deliver, at any
// time, passes the write on.
type fault func(deliver func() (*http.Response, error)) (*http.Response, error)

type network struct {
	// faults holds a fault for the status writes of some Workloads, by name.
	faults sync.Map
	// watches is locked to hold back what the Engine's watches receive.
	watches sync.RWMutex
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (n *network) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		spoil, found := n.faults.Load(path.Base(strings.TrimSuffix(request.URL.Path, "/status")))
		if found && request.Method == http.MethodPut {
			body, err := io.ReadAll(request.Body)
			if err != nil {
				return nil, err
			}
			return spoil.(fault)(func() (*http.Response, error) {
				late := request.Clone(context.WithoutCancel(request.Context()))
				late.Body = io.NopCloser(bytes.NewReader(body))
				return next.RoundTrip(late)
			})
		}
		response, err := next.RoundTrip(request)
		if err == nil && request.URL.Query().Has("watch") {
			response.Body = heldBody{response.Body, &n.watches}
		}
		return response, err
	})
}

type heldBody struct {
	io.ReadCloser
	hold *sync.RWMutex
}

func (b heldBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.hold.RLock()
	defer b.hold.RUnlock()
	return n, err
}

// hub is a Federation that nominates one worker for everything.
type hub struct {
	// unreachable and abandoned hold names of Workloads.
	unreachable, abandoned sync.Map
	// sites holds those of each bound Workload, by name.
	sites sync.Map
	// claimed gets each list of claims.
	claimed chan string
}

func (h *hub) Reserving(wl *kueue.Workload) func() {
	wl.Status.NominatedClusterNames = []string{"worker"}
	return func() { h.abandoned.Store(wl.Name, true) }
}

func (h *hub) Stoppable(wl *kueue.Workload) bool {
	_, unreachable := h.unreachable.Load(wl.Name)
	return !unreachable
}

func (h *hub) Sites(wl *kueue.Workload, _ *kueue.Admission, _ *kueue.ClusterQueue) ([]admit.Site, bool) {
	stored, bound := h.sites.Load(wl.Name)
	sites, _ := stored.([]admit.Site)
	return sites, bound
}

func (h *hub) Class(wl *kueue.Workload) string { return wl.Name }

func (h *hub) Claimed(claims []admit.Claim) {
	var listed []string
	for _, claim := range claims {
		listed = append(listed, claim.Workload.Key.Name+" at "+claim.Site)
	}
	h.claimed <- strings.Join(listed, ", ")
}

// A queue is a namespace, a ClusterQueue of one CPU and a LocalQueue, all of one name.
type queue struct {
	*rig
	t    *testing.T
	name string
}

func (r *rig) queue(t *testing.T, name string) queue {
	t.Helper()
	named := metav1.ObjectMeta{Name: name}
	cq := &kueue.ClusterQueue{ObjectMeta: named, Spec: kueue.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		Preemption:        &kueue.ClusterQueuePreemption{WithinClusterQueue: kueue.PreemptionPolicyLowerPriority},
		ResourceGroups: []kueue.ResourceGroup{{
			CoveredResources: []corev1.ResourceName{corev1.ResourceCPU},
			Flavors: []kueue.FlavorQuotas{{
				Name:      kueue.ResourceFlavorReference(name),
				Resources: []kueue.ResourceQuota{{Name: corev1.ResourceCPU, NominalQuota: resource.MustParse("1")}},
			}},
		}},
	}}
	lq := &kueue.LocalQueue{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: name},
		Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name)},
	}
	for _, obj := range []client.Object{&corev1.Namespace{ObjectMeta: named}, &kueue.ResourceFlavor{ObjectMeta: named}, cq, lq} {
		must(t, r.client.Create(t.Context(), obj))
	}
	eventually(t, "the queue is active", func() bool {
		status, err := r.engine.LocalQueue(t.Context(), lq)
		must(t, err)
		return status != nil && status.Active.Active
	})
	return queue{r, t, name}
}

func (q queue) submit(name, cpu string, priority int32) *kueue.Workload {
	q.t.Helper()
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: requests}}}}
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: q.name},
		Spec: kueue.WorkloadSpec{
			QueueName: q.name,
			Priority:  &priority,
			PodSets:   []kueue.PodSet{{Name: "main", Count: 1, Template: corev1.PodTemplateSpec{Spec: pod}}},
		},
	}
	must(q.t, q.client.Create(q.t.Context(), wl))
	return wl
}

func (q queue) get(name string) *kueue.Workload {
	q.t.Helper()
	var wl kueue.Workload
	must(q.t, q.client.Get(q.t.Context(), client.ObjectKey{Namespace: q.name, Name: name}, &wl))
	return &wl
}

// await waits until a Workload's QuotaReserved condition has that reason.
func (q queue) await(name, reason string) (wl *kueue.Workload) {
	q.t.Helper()
	eventually(q.t, name+" shows "+reason, func() bool {
		wl = q.get(name)
		condition := workload.Condition(wl, kueue.WorkloadQuotaReserved)
		return condition != nil && condition.Reason == reason
	})
	return wl
}

// delay holds back the first write to a Workload. It returns when that write has been
// sent, and release returns when the API server has answered it.
func (q queue) delay(name string, send func()) (release func()) {
	sent, released, answered := make(chan struct{}), make(chan struct{}), make(chan struct{})
	q.network.faults.Store(name, fault(func(deliver func() (*http.Response, error)) (*http.Response, error) {
		q.network.faults.Delete(name)
		defer close(answered)
		close(sent)
		select {
		case <-released:
		case <-q.t.Context().Done():
		}
		return deliver()
	}))
	send()
	<-sent
	return func() {
		close(released)
		<-answered
	}
}
