package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
)

// podsReadyByDefault is the first release of Kueue that turns waitForPodsReady on unasked.
var podsReadyByDefault = version.MajorMinor(0, 19)

// reviewStorage checks that the cluster can be read while nobody converts.
func (p *Plan) reviewStorage(s *State) {
	var old []string
	for _, crd := range s.crds {
		converted := crd.Spec.Conversion != nil && crd.Spec.Conversion.Webhook != nil
		if converted && slices.ContainsFunc(crd.Status.StoredVersions, func(stored string) bool { return stored != kueue.GroupVersion.Version }) {
			old = append(old, crd.Name)
		}
	}
	if len(old) > 0 {
		p.object("Objects may be stored in another version than v1beta2, by status.storedVersions of %s. If this command were interrupted while "+
			"nobody converts, it could not read them to go on. Rewrite them first, and leave only v1beta2 on that list.", some(old))
	}
}

// reviewInstalls checks that Regatta is set up to stand where Kueue stood.
func (p *Plan) reviewInstalls(s *State) {
	theirs, ours := s.kueue.settings(), s.regatta.settings()
	if s.kueue.running && !*theirs.LeaderElection.LeaderElect {
		p.note("Kueue takes no Lease, so it would decide at the same time as Regatta. Scale Deployment %s to 0 before you install Regatta.", s.kueue.deployment.Name)
	}
	if s.regatta.deployment == nil {
		if len(s.clusters) > 0 {
			p.note("This cluster has MultiKueueClusters, so install Regatta with role=hub.")
		}
		return
	}
	if s.kueue.running && (!*ours.LeaderElection.LeaderElect || s.leaseOf(&s.kueue) != s.leaseOf(&s.regatta)) {
		p.note("Regatta does not wait for Kueue's Lease %s, so both may be deciding now. Take over at once, or stop Regatta.", s.leaseOf(&s.kueue))
	}
	if len(s.clusters) == 0 {
		return
	}
	if roleOf(s.regatta.deployment) != "hub" {
		p.object("This cluster has MultiKueueClusters, but Regatta is installed as a worker, and would follow no job on them. Set role=hub.")
	}
	p.requireSameOrigin(s)
}

func (p *Plan) requireSameOrigin(s *State) {
	if theirs, ours := s.kueue.config, s.regatta.config; theirs != nil && ours != nil && theirs.MultiKueue.Origin != ours.MultiKueue.Origin {
		p.object("multiKueue.origin is %q for Kueue and %q for Regatta, so jobs that run on workers would not be recognised. Make them agree.",
			theirs.MultiKueue.Origin, ours.MultiKueue.Origin)
	}
}

// reviewSettings lists what Kueue is configured to do, by a file or by default, and Regatta will not.
func (p *Plan) reviewSettings(s *State) {
	if s.kueue.unreadable != nil {
		p.object("Regatta cannot use Kueue's configuration as it is: %v", s.kueue.unreadable)
	}
	theirs, ours := s.kueue.config, s.regatta.config
	if theirs == nil {
		return
	}
	if ours == nil {
		ours = theirs
	}
	p.Notes = append(p.Notes, s.kueue.ignored...)
	for _, gate := range gatesOf(s.kueue.deployment) {
		p.Notes = append(p.Notes, configuration.FeatureGateWarning(gate))
	}
	p.compareSettings(theirs, ours)
	p.reviewDefaults(s, theirs, ours)
}

// reviewUnlabelled says what becomes of the jobs that Kueue queues though they name no queue.
func (p *Plan) reviewUnlabelled(s *State) {
	theirs := s.kueue.settings()
	var causes, namespaces []string
	if theirs.ManageJobsWithoutQueueName {
		causes = append(causes, "manageJobsWithoutQueueName")
	}
	for _, queue := range s.queues {
		if queue.Name == kueue.DefaultLocalQueueName {
			namespaces = append(namespaces, queue.Namespace)
		}
	}
	if len(namespaces) > 0 {
		causes = append(causes, fmt.Sprintf("the LocalQueue called %s in %s", kueue.DefaultLocalQueueName, some(namespaces)))
	}
	if len(causes) == 0 || !s.kueue.present() {
		return
	}
	cause := strings.Join(causes, " and ")
	p.note("Jobs that name no queue are queued, because of %s. While Regatta is down, a new one starts unqueued. Kueue refuses it.", cause)
	if unserved := slices.DeleteFunc(slices.Clone(theirs.Integrations.Frameworks), frameworks.Supports); len(unserved) > 0 {
		p.object("Kueue also queues jobs that name no queue, because of %s. Under Regatta, those of these frameworks "+
			"would run outside any quota: %s. Take them out of Kueue's integrations.frameworks first.", cause, some(unserved))
	}
}

// reviewDefaults lists what one of the two does unasked, and the other does not.
func (p *Plan) reviewDefaults(s *State, theirs, ours *config.Configuration) {
	if theirs.WaitForPodsReady == nil && ours.WaitForPodsReady == nil {
		switch release := versionOf(s.kueue.deployment); {
		case release == nil:
			p.note("waitForPodsReady is not set, which in Regatta means off. From v0.19 Kueue turns it on: to keep that, set waitForPodsReady.timeout to 30m.")
		case release.AtLeast(podsReadyByDefault):
			p.note("waitForPodsReady will be off. Kueue v%s has it on by default: to keep that, set waitForPodsReady.timeout to 30m.", release)
		}
	}
	if len(s.clusters) > 0 && theirs.MultiKueue.DispatcherName == regatta.HedgedDispatcher && ours.MultiKueue.DispatcherName == regatta.HedgedDispatcher {
		p.note("A job will be offered first to the one worker that shows room. To offer it to all at once, as Kueue does by default, "+
			"set multiKueue.dispatcherName to %s.", config.AllAtOnceDispatcher)
	}
	if qps := ours.ClientConnection.QPS; qps > 0 {
		p.note("clientConnection.qps will limit Regatta to %g requests a second. It needs no limit.", qps)
	}
	if slices.ContainsFunc(s.classes, func(class kueue.WorkloadPriorityClass) bool {
		return class.Name == kueue.DefaultWorkloadPriorityClassName
	}) {
		p.note("A new job that names no WorkloadPriorityClass will get the one called %s, as it does only under newer Kueue.", kueue.DefaultWorkloadPriorityClassName)
	}
}

// compareSettings names the settings that bear on jobs and differ between the two files.
func (p *Plan) compareSettings(theirs, ours *config.Configuration) {
	before, after := queueingSettings(theirs), queueingSettings(ours)
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if before[key] != after[key] {
			p.note("%s is %s for Kueue, and %s for Regatta.", key, before[key], after[key])
		}
	}
}

func queueingSettings(cfg *config.Configuration) map[string]string {
	settings := map[string]string{}
	for key, value := range map[string]any{
		"admissionFairSharing":            cfg.AdmissionFairSharing,
		"fairSharing":                     cfg.FairSharing,
		"integrations.externalFrameworks": cfg.Integrations.ExternalFrameworks,
		"integrations.labelKeysToCopy":    cfg.Integrations.LabelKeysToCopy,
		"manageJobsWithoutQueueName":      cfg.ManageJobsWithoutQueueName,
		"managedJobsNamespaceSelector":    cfg.ManagedJobsNamespaceSelector,
		"multiKueue.dispatcherName":       cfg.MultiKueue.DispatcherName,
		"multiKueue.workerLostTimeout":    cfg.MultiKueue.WorkerLostTimeout,
		"objectRetentionPolicies":         cfg.ObjectRetentionPolicies,
		"resources":                       cfg.Resources,
		"waitForPodsReady":                cfg.WaitForPodsReady,
	} {
		encoded, _ := json.Marshal(value) // They were decoded from JSON.
		if settings[key] = string(encoded); settings[key] == "null" {
			settings[key] = "not set"
		}
	}
	return settings
}

// gatesOf returns the feature gates on a Deployment's command line.
func gatesOf(deployment *appsv1.Deployment) (gates []string) {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		for _, arg := range container.Args {
			if list, found := strings.CutPrefix(arg, "--feature-gates="); found {
				for setting := range strings.SplitSeq(list, ",") {
					gate, _, _ := strings.Cut(setting, "=")
					gates = append(gates, gate)
				}
			}
		}
	}
	return gates
}

// versionOf returns the release in the tag of a Deployment's image, or nil.
func versionOf(deployment *appsv1.Deployment) *version.Version {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		image, _, _ := strings.Cut(container.Image, "@")
		if release, err := version.ParseSemantic(image[strings.LastIndex(image, ":")+1:]); err == nil && container.Name == "manager" {
			return release
		}
	}
	return nil
}

// reviewWorkloads looks for work that depends on what only Kueue does.
func (p *Plan) reviewWorkloads(s *State) {
	serving := s.regatta.config
	if serving == nil {
		serving = s.kueue.settings()
	}
	kinds := frameworks.Registry(serving)
	var unserved []string
	for i := range s.workloads {
		wl := &s.workloads[i]
		if owner := kinds.UnservedOwner(wl); owner != nil {
			unserved = append(unserved, owner.Kind+" "+wl.Namespace+"/"+owner.Name)
		}
	}
	if len(unserved) > 0 {
		p.object("Regatta does not serve the kinds of %s: %s. Wait until they end. Otherwise those that run keep their quota until "+
			"you delete them, and those that wait never start.", count(len(unserved), "live Workload"), some(unserved))
	}

}

// reviewReturn looks for the jobs that Kueue would not go on with as they are.
func (p *Plan) reviewReturn(s *State) {
	if s.kueue.unreadable != nil {
		p.object("Kueue's configuration cannot be read, so check yourself that it takes Lease %s and has Regatta's multiKueue.origin: %v",
			s.leaseOf(&s.kueue), s.kueue.unreadable)
	}
	if s.kueue.config != nil && !*s.kueue.config.LeaderElection.LeaderElect {
		p.forbid("Kueue takes no Lease, so it would begin to decide too early. Set leaderElection.leaderElect in its configuration.")
	}
	if s.kueue.config != nil && s.regatta.config != nil {
		p.compareSettings(s.kueue.config, s.regatta.config)
	}
	if len(s.clusters) > 0 {
		p.requireSameOrigin(s)
	}

	var restarts []string
	if slices.ContainsFunc(s.workloads, func(wl kueue.Workload) bool { return len(wl.Status.NominatedClusterNames) > 0 }) {
		p.note("Jobs that wait on workers keep their quota on the hub, but Kueue will queue them anew on each worker.")
	}
	for i := range s.workloads {
		if wl := &s.workloads[i]; wouldRestart(wl, s.workers) {
			restarts = append(restarts, client.ObjectKeyFromObject(wl).String())
		}
	}
	if len(restarts) > 0 {
		p.object("Kueue would stop the run of %s: %s. It keeps none that lacks quota on the hub, or whose copy differs, "+
			"as after a partial admission. Wait until they end.", count(len(restarts), "Workload"), some(restarts))
	}
	for _, w := range s.workers {
		if w.unreachable != nil {
			p.object("Worker %s cannot be read, and Kueue may restart the jobs that run there. Give its kubeconfig with --worker %s=FILE. The cause: %v",
				w.name, w.name, w.unreachable)
		}
	}
}
