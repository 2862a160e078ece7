package harness

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Scene is one test's view of a fleet.
type Scene struct {
	// Namespace exists on every cluster, for this test alone.
	Namespace string
	// Hub is nil for a single cluster.
	Hub     *Cluster
	Workers []*Cluster

	t     *testing.T
	fleet *fleet
	alone bool
	// private says that the fleet ends with the test, and so needs no tidying.
	private bool
	// dir is where the test and its Pods meet.
	dir string
}

// New joins the shared fleet: a hub and three workers with the default Configuration. It calls t.Parallel.
func New(t *testing.T) *Scene {
	t.Helper()
	return enter(t, shared, "", false)
}

// Configured is [New] on a hub and two workers whose controllers run with the given
// Configuration fields, in YAML. Tests that give the same text may share them.
func Configured(t *testing.T, settings string) *Scene {
	t.Helper()
	return enter(t, spare, configuration(settings), false)
}

// Alone is [Configured] with the fleet to itself, which allows faults such as [Cluster.Kill].
// Such tests wait for each other, so keep them few and short. The settings may be empty.
func Alone(t *testing.T, settings string) *Scene {
	t.Helper()
	return enter(t, spare, configuration(settings), true)
}

// Full is [New] on a fleet with every option switched on.
func Full(t *testing.T) *Scene {
	t.Helper()
	return enter(t, full, "", false)
}

// FullAlone is [Alone] for the fleet of [Full], and also for what would bind other tests' jobs.
func FullAlone(t *testing.T, settings string) *Scene {
	t.Helper()
	return enter(t, full, configuration(settings), true)
}

// Single is [Configured] for one worker with no hub, which is much cheaper. The settings may be empty.
func Single(t *testing.T, settings string) (*Scene, *Cluster) {
	t.Helper()
	from := single
	if givenDir != "" && settings == "" {
		from = givenWorker
	}
	s := enter(t, from, configuration(settings), false)
	return s, s.Workers[0]
}

// SingleAlone is [Alone] for one worker with no hub.
func SingleAlone(t *testing.T, settings string) (*Scene, *Cluster) {
	t.Helper()
	s := enter(t, single, configuration(settings), true)
	return s, s.Workers[0]
}

func configuration(settings string) string {
	if settings == "" || strings.Contains(settings, "apiVersion:") {
		return settings
	}
	return "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n" + settings
}

var notInName = regexp.MustCompile(`[^a-z0-9]`)

func enter(t *testing.T, from *pool, config string, alone bool) *Scene {
	t.Helper()
	t.Parallel()
	f, giveBack, err := from.borrow(t.Context(), config, alone)
	t.Cleanup(giveBack)
	if err != nil {
		t.Fatalf("Preparing a fleet: %v", err)
	}

	name := notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "")
	s := &Scene{Namespace: fmt.Sprintf("%.24s-%s", name, rand.String(5)), t: t, fleet: f, alone: alone, dir: t.TempDir()}
	var clusters []*Cluster
	for _, m := range f.members {
		clusters = append(clusters, s.view(m))
	}
	if s.Workers = clusters; len(clusters) > 1 {
		s.Hub, s.Workers = clusters[0], clusters[1:]
	}
	t.Cleanup(s.leave)
	for _, c := range clusters {
		c.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})
	}
	return s
}

func (s *Scene) view(m *member) *Cluster {
	return &Cluster{Name: m.name, Client: m.client, Config: m.rest, Kubeconfig: m.kubeconfig, t: s.t, scene: s, member: m}
}

// Clusters returns the hub and then the workers.
func (s *Scene) Clusters() []*Cluster {
	if s.Hub == nil {
		return s.Workers
	}
	return append([]*Cluster{s.Hub}, s.Workers...)
}

// Others returns the workers other than c.
func (s *Scene) Others(c *Cluster) []*Cluster {
	return slices.DeleteFunc(slices.Clone(s.Workers), func(other *Cluster) bool { return other == c })
}

// Scoped makes a name for a cluster-scoped object that no other test uses.
func (s *Scene) Scoped(name string) string { return s.Namespace + "-" + name }

// leave explains a failure, and then removes what could weigh on later tests.
func (s *Scene) leave() {
	// An API server deletes a collection one object at a time, and a test may leave hundreds.
	ctx, cancel := context.WithTimeout(context.Background(), 10*patience)
	defer cancel()
	if s.t.Failed() {
		for _, c := range s.Clusters() {
			s.t.Log(c.describe(ctx))
		}
	}
	if s.private {
		return
	}
	for _, c := range s.Clusters() {
		if err := c.tidy(ctx); err != nil {
			s.t.Errorf("Tidying %s: %v", c.Name, err)
		}
	}
}

func (c *Cluster) tidy(ctx context.Context) error {
	inScene := client.InNamespace(c.scene.Namespace)
	background := client.PropagationPolicy(metav1.DeletePropagationBackground)
	for _, kind := range []client.Object{&batchv1.Job{}, &corev1.Pod{}, &kueue.Workload{}} {
		if err := c.Client.DeleteAllOf(ctx, kind, inScene, background, client.GracePeriodSeconds(0)); err != nil {
			return err
		}
	}
	// A Workload that lingers could hold up the next test's admissions, for instance by not being ready.
	var workloads kueue.WorkloadList
	if err := c.Client.List(ctx, &workloads, inScene); err != nil {
		return err
	}
	for _, wl := range workloads.Items {
		unhold := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
		if err := c.Client.Patch(ctx, &wl, unhold); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	for _, obj := range slices.Backward(c.created) {
		// Emptying a namespace takes some hundred requests, which a fleet that ends with the tests can save.
		if _, isNamespace := obj.(*corev1.Namespace); isNamespace && c.member.sandbox != nil {
			continue
		}
		if err := c.Client.Delete(ctx, obj); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
