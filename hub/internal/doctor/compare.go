package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/views"
)

const (
	topicConnection  = "connection"
	topicNamespaces  = "namespaces"
	topicQueues      = "queues"
	topicFlavors     = "flavors"
	topicKinds       = "kinds"
	topicPermissions = "permissions"
	topicVersions    = "versions"
)

// exam is one comparison. worker is the one in hand, which is empty for the hub itself.
type exam struct {
	hub      hubFacts
	workers  []workerFacts
	worker   workerFacts
	findings []views.Finding
}

// compare is pure, and gives the same facts in any order the same findings.
func compare(hub hubFacts, workers []workerFacts) []views.Finding {
	e := &exam{hub: hub, workers: workers}
	for _, r := range hub.routes {
		e.compareMembers(r)
		e.compareWithFleet(r)
	}
	for _, e.worker = range workers {
		e.compareConnection()
		if !e.worker.connected {
			continue
		}
		for _, r := range hub.routesTo(e.worker.name) {
			e.compareQueues(r)
		}
		e.compareKinds()
		e.comparePermissions()
		e.compareVersions()
	}
	slices.SortFunc(e.findings, func(a, b views.Finding) int {
		return cmp.Or(cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Problem, b.Problem), cmp.Compare(a.Fix, b.Fix))
	})
	return slices.Compact(e.findings)
}

func (e *exam) add(advisory bool, topic, problem, fix string) {
	e.findings = append(e.findings, views.Finding{Worker: e.worker.name, Topic: topic, Advisory: advisory, Problem: problem, Fix: fix})
}

func (e *exam) fault(topic, problem, fix string)  { e.add(false, topic, problem, fix) }
func (e *exam) advise(topic, problem, fix string) { e.add(true, topic, problem, fix) }

func (h hubFacts) routesTo(worker string) []route {
	return slices.DeleteFunc(slices.Clone(h.routes), func(r route) bool { return !slices.Contains(r.fleet.Members, worker) })
}

func (e *exam) compareMembers(r route) {
	if r.fleet.Problem != "" {
		e.fault(topicQueues, fmt.Sprintf("AdmissionCheck %q leads to no worker.", r.check), r.fleet.Problem)
		return
	}
	for _, name := range r.fleet.Members {
		if !slices.ContainsFunc(e.workers, func(w workerFacts) bool { return w.name == name }) {
			e.fault(topicConnection, fmt.Sprintf("MultiKueueConfig %q lists %q, which is no MultiKueueCluster.", r.fleet.Config.Name, name),
				fmt.Sprintf("Take it off the list, or run: kubectl regatta join %s --worker-kubeconfig FILE", name))
		}
	}
}

func (e *exam) compareConnection() {
	w := e.worker
	holds := func(kind string) *metav1.Condition {
		if meta.IsStatusConditionTrue(w.conditions, kind) {
			return meta.FindStatusCondition(w.conditions, kind)
		}
		return nil
	}
	// These messages have the cause and the fix.
	switch active := meta.FindStatusCondition(w.conditions, kueue.MultiKueueClusterActive); {
	case w.connected:
	case active != nil && active.Status == metav1.ConditionFalse:
		e.fault(topicConnection, "It is out of reach, so nothing else was compared.", active.Message)
	default:
		e.fault(topicConnection, "The hub is still connecting to it, so nothing else was compared.", "Try again in a few seconds.")
	}
	if unresponsive := holds(regatta.ClusterUnresponsive); unresponsive != nil {
		e.fault(topicConnection, "It admits no copies.", unresponsive.Message)
	}
	if failing := holds(regatta.ClusterRenewalFailing); failing != nil {
		e.fault(topicConnection, "Its token is not being renewed.", failing.Message)
	}
	if len(w.unanswered) > 0 {
		e.fault(topicConnection, fmt.Sprintf("It did not tell its %s.", strings.Join(w.unanswered, ", ")), "Check its API server and the network, and try again.")
	}
	if len(e.hub.routesTo(w.name)) == 0 {
		e.advise(topicQueues, "No ClusterQueue of the hub sends it jobs.", "List it in a MultiKueueConfig that a ClusterQueue's AdmissionCheck names.")
	}
}

// compareKinds allows for a fleet whose workers differ on purpose, as long as each kind can run somewhere.
func (e *exam) compareKinds() {
	for _, kind := range e.worker.absent {
		elsewhere := slices.ContainsFunc(e.workers, func(w workerFacts) bool { return !slices.Contains(w.absent, kind) })
		e.add(elsewhere, topicKinds, fmt.Sprintf("It does not serve %s, so it gets no such jobs.", kind),
			"Install that CRD and its operator there, at the hub's API version.")
	}
}

func (e *exam) compareVersions() {
	hub, worker := e.hub.versions, e.worker.versions
	if differ(hub.kubernetes, worker.kubernetes) {
		e.advise(topicVersions, fmt.Sprintf("It runs Kubernetes %s, and the hub %s.", worker.kubernetes, hub.kubernetes),
			"Upgrade the older one. Until then, use no field of a job that only the newer one has.")
	}
	if differ(hub.regatta, worker.regatta) {
		e.advise(topicVersions, fmt.Sprintf("It has Regatta %s, and the hub %s.", worker.regatta, hub.regatta), "Run helm upgrade on the older one.")
	}
}

// differ reports whether two versions are of different minor releases. A build that is of no release is 0.0.
func differ(a, b string) bool {
	release := func(text string) (minor [2]uint) {
		if parsed, err := version.ParseGeneric(text); err == nil {
			minor = [2]uint{parsed.Major(), parsed.Minor()}
		}
		return minor
	}
	var unknown [2]uint
	return release(a) != release(b) && release(a) != unknown && release(b) != unknown
}
