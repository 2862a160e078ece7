package migration

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/configuration"
)

const testNamespace = "kueue-system"

func hook(kind, name, service string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": name},
		"webhooks": []any{map[string]any{"clientConfig": map[string]any{"service": map[string]any{"namespace": testNamespace, "name": service}}}},
	}}
}

func running(name string, container corev1.Container, hooks ...*unstructured.Unstructured) install {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: strings.ToLower(name)}}
	deployment.Spec.Replicas, deployment.Status.ReadyReplicas = new(int32(2)), 2
	deployment.Spec.Template.Spec.Containers = []corev1.Container{container}
	return install{name: name, hooks: hooks, deployment: deployment, running: true, config: configuration.Default()}
}

// sideBySide returns a cluster on which Kueue decides and Regatta stands by.
func sideBySide() *State {
	s := &State{
		namespace: testNamespace,
		kueue: running("Kueue", corev1.Container{Name: "manager", Image: "example.com:5000/kueue:v0.17.8"},
			hook("MutatingWebhookConfiguration", "kueue", "kueue"), hook("APIService", "visibility", "kueue")),
		regatta: running("Regatta", corev1.Container{Args: []string{"worker"}}, hook("MutatingWebhookConfiguration", "regatta", "regatta")),
		release: &release{name: "kueue", endangered: []*unstructured.Unstructured{hook("CustomResourceDefinition", "workloads", "")}},
		crds:    []apiextensionsv1.CustomResourceDefinition{{ObjectMeta: metav1.ObjectMeta{Name: "workloads"}}, {}},
	}
	for _, kind := range []string{"Namespace", "ClusterRole", "CustomResourceDefinition", "ClusterRole"} {
		s.inherited = append(s.inherited, &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}})
	}
	s.crds[0].Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Webhook: &apiextensionsv1.WebhookConversion{ClientConfig: s.kueue.endpoint().converter()}}
	return s
}

func (i *install) configure(t *testing.T, settings string) {
	t.Helper()
	i.config, i.ignored, i.unreadable = configuration.Overlay(configuration.Default(), []byte("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"+settings))
}

// pretend does to s what the steps would do to a cluster.
func pretend(s *State, steps []Step) {
	for _, step := range steps {
		for _, i := range []*install{&s.kueue, &s.regatta} {
			switch a := step.action.(type) {
			case saveParking:
				if a.name == parkingName(i) {
					i.parked = &a.record
				}
			case dropParking:
				if a.name == parkingName(i) {
					i.parked = nil
				}
			case removeHook:
				i.hooks = without(i.hooks, []*unstructured.Unstructured{a.hook})
			case restoreHook:
				if slices.Contains(i.missingHooks(), a.hook) {
					i.hooks = append(i.hooks, a.hook)
				}
			case start:
				if a.deployment == i.deployment {
					i.running, i.deployment.Spec.Replicas = true, &a.replicas
				}
			case stop:
				if a.deployment == i.deployment {
					i.running, i.deployment.Spec.Replicas = false, new(int32(0))
				}
			case keepOnPrune:
				for _, object := range a.objects {
					spareFromPruning(object)
				}
			case keepOnUninstall:
				s.release.endangered = nil
			case repoint:
				s.crds[0].Spec.Conversion.Webhook.ClientConfig = a.to.converter()
			case holdLease:
				s.leaseHeld = true
			case releaseLease:
				s.leaseHeld = false
			}
		}
	}
}

func takenOver() *State {
	s := sideBySide()
	pretend(s, Takeover(s).Steps)
	return s
}

func summaries(p *Plan) (lines []string) {
	for _, step := range p.Steps {
		lines = append(lines, step.Summary)
	}
	return lines
}

func TestStepsOfEachMove(t *testing.T) {
	for name, tc := range map[string]struct {
		plan *Plan
		want []string
	}{
		"takeover": {Takeover(sideBySide()), []string{
			"Ask Helm, Argo CD and Flux never to prune 1 CRD, 2 ClusterRoles, 1 Namespace",
			"Have Helm keep 1 CRD when release kueue is uninstalled",
			"Save what restores Kueue in ConfigMap kueue-parked",
			"Delete MutatingWebhookConfiguration kueue",
			"Delete APIService visibility",
			"Stop Kueue: scale Deployment kueue to 0, and wait until its Pods are gone",
			"Point the conversion of workloads at Regatta",
		}},
		"a second takeover": {Takeover(takenOver()), nil},
		"handback": {Handback(takenOver()), []string{
			"Save what restores Regatta in ConfigMap regatta-parked",
			"Stop Regatta: scale Deployment regatta to 0, and wait until its Pods are gone",
			"Hold Lease c1f6bfd2.kueue.x-k8s.io, so that nobody decides",
			"Point the conversion of workloads at Kueue",
			"Restore MutatingWebhookConfiguration kueue",
			"Start Kueue: scale Deployment kueue to 2, and wait until it is ready",
			"Delete MutatingWebhookConfiguration regatta",
			"Restore APIService visibility",
			"Give the status of 0 Workloads to Kueue's field manager",
			"Release Lease c1f6bfd2.kueue.x-k8s.io to Kueue",
			"Delete ConfigMap kueue-parked",
		}},
	} {
		if diff := cmp.Diff(tc.want, summaries(tc.plan)); diff != "" || len(tc.plan.Obstacles) > 0 {
			t.Errorf("%s has the obstacles %v, and the steps (-want +got):\n%s", name, tc.plan.Obstacles, diff)
		}
	}
}

func TestMovesThatAreCutShortEndInEitherDirection(t *testing.T) {
	moves := map[string]func(*State) *Plan{"takeover": Takeover, "handback": Handback}
	type cut struct {
		move  string
		after int
	}
	var cuts []cut
	for move := range moves {
		for after := range 15 {
			cuts = append(cuts, cut{move, after})
		}
	}
	for _, first := range cuts {
		for _, second := range cuts {
			for last, hooks := range map[string]int{"takeover": 1, "handback": 2} {
				s, story := sideBySide(), []cut{first, second, {last, 100}}
				for _, run := range story {
					plan := moves[run.move](s)
					for _, step := range plan.Steps[:min(run.after, len(plan.Steps))] {
						pretend(s, []Step{step})
						if err := unsafe(s, step); err != nil || plan.Blocked(false) {
							t.Fatalf("%v, at %q: %v, %v", story, step.Summary, err, plan.Obstacles)
						}
					}
				}
				winner, loser := &s.regatta, &s.kueue
				if last == "handback" {
					winner, loser = loser, winner
				}
				got := fmt.Sprint(*winner.deployment.Spec.Replicas, len(winner.hooks), winner.parked, loser.running, len(loser.hooks), s.leaseHeld,
					winner.endpoint().answers(s.crds[0].Spec.Conversion.Webhook.ClientConfig), summaries(moves[last](s)))
				if want := fmt.Sprint(2, hooks, nil, false, 0, false, true, []string{}); got != want {
					t.Fatalf("%v ends as %s, want %s", story, got, want)
				}
			}
		}
	}
}

func TestHandbackOfAHubWakesItsJobsWhereverItWasCutShort(t *testing.T) {
	for after := 0; ; after++ {
		s := takenOver()
		asHub(s)
		steps := Handback(s).Steps
		if after == len(steps) {
			return
		}
		pretend(s, steps[:after])
		woken := false
		for _, step := range Handback(s).Steps {
			pretend(s, []Step{step})
			woken = woken || step.action == action(wakeWaiting{}) && s.kueue.running && !s.leaseHeld
		}
		if !woken {
			t.Errorf("cut short before %q, the next handback does not wake the jobs once Kueue decides", steps[after].Summary)
		}
	}
}

func unsafe(s *State, step Step) error {
	holdsJobs := func(hook *unstructured.Unstructured) bool { return hook.GetKind() == "MutatingWebhookConfiguration" }
	if !slices.ContainsFunc(slices.Concat(s.kueue.hooks, s.regatta.hooks), holdsJobs) {
		return errors.New("no webhook holds jobs back")
	}
	if _, returning := step.action.(returnWorkloads); returning && (!s.leaseHeld || s.regatta.running || !s.kueue.running) {
		return errors.New("the Workloads change while a controller may decide, or none serves the webhooks")
	}
	return nil
}

func ownedBy(apiVersion, kind string) kueue.Workload {
	return kueue.Workload{ObjectMeta: metav1.ObjectMeta{
		Namespace: "team", Name: "wl", UID: "uid", OwnerReferences: []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: "train"}},
	}}
}

func asHub(s *State) {
	s.clusters = []kueue.MultiKueueCluster{{}}
	s.regatta.deployment.Spec.Template.Spec.Containers[0].Args[0] = "hub"
}

// runOnWorker adds a Workload of 20 Pods whose copy has that many.
func runOnWorker(s *State, pods int32) {
	asHub(s)
	wl := ownedBy("batch/v1", "Job")
	wl.Spec.PodSets = []kueue.PodSet{{Count: 20}}
	remote := wl.DeepCopy()
	remote.Annotations = map[string]string{regatta.HubUIDAnnotation: "uid"}
	remote.Spec.PodSets[0].Count, remote.Spec.PreemptionGates = pods, []kueue.PreemptionGate{{Name: kueue.MultiKueuePreemptionGate}}
	wl.Status.Admission = &kueue.Admission{}
	wl.Status.Conditions = []metav1.Condition{{Type: kueue.WorkloadQuotaReserved, Status: "True"}, {Type: regatta.WorkloadPlaced, Status: "True"}}
	s.workloads, s.workers = []kueue.Workload{wl}, []worker{{name: "east", copies: []kueue.Workload{*remote}}}
}

func TestFindings(t *testing.T) {
	manager := func(s *State) *corev1.Container { return &s.kueue.deployment.Spec.Template.Spec.Containers[0] }
	stored := func(crd int, versions ...string) func(*State) {
		return func(s *State) { s.crds[crd].Status.StoredVersions = versions }
	}
	for name, tc := range map[string]struct {
		move func(*State) *Plan
		with func(*State)
		// want starts with "note", "forcible" or "final", and is empty if nothing should be found.
		want string
	}{
		"all is well":          {Takeover, func(s *State) { s.workloads = []kueue.Workload{ownedBy("batch/v1", "Job")} }, ""},
		"no Regatta":           {Takeover, func(s *State) { s.regatta = install{name: "Regatta"} }, "final: Regatta is not installed"},
		"another namespace":    {Takeover, func(s *State) { s.namespace = "other" }, "final: Kueue is in namespace kueue-system, not other"},
		"Kueue runs elsewhere": {Takeover, func(s *State) { s.kueue = install{name: "Kueue", hooks: s.kueue.hooks} }, "forcible: No Deployment"},
		"no Helm":              {Takeover, func(s *State) { s.release = nil }, "note: Helm has no record"},
		"a release in no Secret": {Takeover, func(s *State) {
			s.release, s.kueue.deployment.Annotations = nil, map[string]string{releaseNameAnnotation: "queues"}
		}, "forcible: Helm installed Kueue, but no Secret holds release queues"},
		"an unserved kind": {Takeover, func(s *State) { s.workloads = []kueue.Workload{ownedBy("ray.io/v1", "RayJob")} },
			"forcible: Regatta does not serve the kinds of 1 live Workload: RayJob team/train"},
		"an external kind": {Takeover, func(s *State) {
			s.workloads = []kueue.Workload{ownedBy("workload.codeflare.dev/v1beta2", "AppWrapper")}
			s.kueue.configure(t, "integrations: {externalFrameworks: [AppWrapper.v1beta2.workload.codeflare.dev]}")
			s.regatta.config = s.kueue.config
		}, ""},
		"a default queue for StatefulSets": {Takeover, func(s *State) {
			s.queues = []kueue.LocalQueue{{ObjectMeta: metav1.ObjectMeta{Name: "default"}}}
			s.kueue.configure(t, "integrations: {frameworks: [batch/job, statefulset]}")
		}, "forcible: Kueue also queues jobs that name no queue"},
		"a default queue": {Takeover, func(s *State) {
			s.queues = []kueue.LocalQueue{{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "default"}}}
		}, "note: Jobs that name no queue are queued, because of the LocalQueue called default in team."},
		"every Job is queued": {Takeover, func(s *State) {
			s.kueue.configure(t, "manageJobsWithoutQueueName: true")
			s.regatta.config = s.kueue.config
		}, "note: Jobs that name no queue are queued, because of manageJobsWithoutQueueName."},
		"newer Kueue":         {Takeover, func(s *State) { manager(s).Image = "kueue:v0.19.2@sha256:0" }, "note: waitForPodsReady will be off. Kueue v0.19.2"},
		"an unknown release":  {Takeover, func(s *State) { manager(s).Image = "kueue" }, "note: waitForPodsReady is not set"},
		"a gate":              {Takeover, func(s *State) { manager(s).Args = []string{"--feature-gates=A=true,B=false"} }, `note: feature gate "B" has no effect`},
		"an ignored key":      {Takeover, func(s *State) { s.kueue.configure(t, "visibilityServer: {bindPort: 1}") }, "note: visibilityServer has no effect"},
		"an unknown key":      {Takeover, func(s *State) { s.kueue.configure(t, "novelty: 1") }, "forcible: Regatta cannot use Kueue's configuration"},
		"a setting left out":  {Takeover, func(s *State) { s.kueue.configure(t, "manageJobsWithoutQueueName: true") }, "note: manageJobsWithoutQueueName is true for Kueue, and false"},
		"another Lease":       {Takeover, func(s *State) { s.kueue.configure(t, "leaderElection: {resourceName: own}") }, "note: Regatta does not wait for Kueue's Lease"},
		"the dispatcher":      {Takeover, asHub, "note: A job will be offered first"},
		"a worker on the hub": {Takeover, func(s *State) { s.clusters = []kueue.MultiKueueCluster{{}} }, "forcible: This cluster has MultiKueueClusters"},
		"another origin":      {Takeover, func(s *State) { asHub(s); s.kueue.configure(t, "multiKueue: {origin: eu}") }, `forcible: multiKueue.origin is "eu"`},

		"objects in v1beta1":           {Takeover, stored(0, "v1beta1", "v1beta2"), "forcible: Objects may be stored"},
		"objects in a later version":   {Handback, stored(0, "v1beta2", "v1"), "forcible: Objects may be stored"},
		"objects in v1beta2":           {Takeover, stored(0, "v1beta2"), ""},
		"a kind that needs no webhook": {Takeover, stored(1, "v1beta1", "v1beta2"), ""},

		"Kueue is parked":     {Handback, func(s *State) { *s = *takenOver() }, "note: Until Kueue is ready"},
		"Kueue must restart":  {Handback, func(*State) {}, "note: Until Kueue is ready"},
		"an unreadable file":  {Handback, func(s *State) { s.kueue.configure(t, "novelty: 1") }, "forcible: Kueue's configuration cannot be read"},
		"a whole run":         {Handback, func(s *State) { runOnWorker(s, 20); s.leaseHeld = true }, ""},
		"a partial run":       {Handback, func(s *State) { runOnWorker(s, 9) }, "forcible: Kueue would stop the run of 1 Workload: team/wl"},
		"a worker is silent":  {Handback, func(s *State) { s.workers = []worker{{name: "east", unreachable: errors.New("timeout")}} }, "forcible: Worker east cannot be read"},
		"Kueue is gone":       {Handback, func(s *State) { s.kueue = install{name: "Kueue"} }, "final: Kueue is not installed"},
		"Kueue has no leader": {Handback, func(s *State) { s.kueue.configure(t, "leaderElection: {leaderElect: false}") }, "final: Kueue takes no Lease"},
	} {
		s := sideBySide()
		tc.with(s)
		plan := tc.move(s)
		var found []string
		for _, note := range plan.Notes {
			found = append(found, "note: "+note)
		}
		for _, obstacle := range plan.Obstacles {
			found = append(found, map[bool]string{true: "forcible: ", false: "final: "}[obstacle.Forcible]+obstacle.Text)
		}
		if matches := slices.ContainsFunc(found, func(line string) bool { return strings.HasPrefix(line, tc.want) }); matches != (tc.want != "") {
			t.Errorf("%s: found %q, want %q", name, found, tc.want)
		}
		final := strings.HasPrefix(tc.want, "final")
		if plan.Blocked(true) != final || plan.Blocked(false) != (final || strings.HasPrefix(tc.want, "forcible")) {
			t.Errorf("%s: blocked is %t, and with force %t", name, plan.Blocked(false), plan.Blocked(true))
		}
	}
}

func TestAPIServicesAreToldApartThoughTheyShareNames(t *testing.T) {
	api := &unstructured.Unstructured{}
	api.SetGroupVersionKind(apiServiceKind)
	api.SetName("v1beta2.visibility.kueue.x-k8s.io")
	for _, ours := range []bool{false, true} {
		if api.SetLabels(map[string]string{viewsLabel: fmt.Sprint(ours)}); isRegattas(api) != ours || isKueues(api) == ours {
			t.Errorf("With the labels %v, it is Regatta's: %t, and Kueue's: %t", api.GetLabels(), isRegattas(api), isKueues(api))
		}
	}
}
