package migration

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Plan is what a move would do to a cluster.
type Plan struct {
	// Steps are in the order in which they are safe. There are none if the move is complete.
	Steps []Step
	// Notes say what will behave differently, or needs a person's attention.
	Notes []string
	// Obstacles are the reasons not to begin.
	Obstacles []Obstacle
}

// Step is one change to the cluster. Taking it again does no harm.
type Step struct {
	Summary string
	action  action
}

// Obstacle says what stands in the way of a move, and what to do about it.
type Obstacle struct {
	Text string
	// Forcible says that a person may choose to accept the consequences.
	Forcible bool
}

// Blocked reports whether the plan must not be applied.
func (p *Plan) Blocked(force bool) bool {
	return slices.ContainsFunc(p.Obstacles, func(o Obstacle) bool { return !o.Forcible || !force })
}

// Takeover plans the move from Kueue to a Regatta that is installed beside it.
func Takeover(s *State) *Plan {
	p := &Plan{}
	from, to := &s.kueue, &s.regatta
	p.requireInstalled(s, to, "Install its chart beside Kueue, with crds.install=false, views.kueueVisibility=false and Kueue's configuration.")

	p.keep(s)
	p.enlist(to, to.running)
	p.park(from)
	// Ours already hold jobs back. Kueue's go while they still answer, since they
	// fail closed, and some of them stand before every Pod of the cluster.
	p.unhook(from)
	p.restoreAPIs(to)
	p.stop(from)
	// Until it has stopped, Kueue keeps putting its own authority into the CRDs.
	p.convertThrough(s, to)
	if s.leaseHeld {
		p.add(releaseLease{s.leaseOf(from)}, "Release Lease %s, which a handback left held", s.leaseOf(from).Name)
	}
	p.unpark(to, to.parked != nil)

	p.reviewStorage(s)
	p.reviewInstalls(s)
	p.reviewSettings(s)
	p.reviewUnlabelled(s)
	p.reviewWorkloads(s)
	if len(p.Steps) == 0 {
		// Whatever stood in the way was accepted, and is now merely so.
		for _, obstacle := range p.Obstacles {
			if obstacle.Forcible {
				p.Notes = append(p.Notes, obstacle.Text)
			}
		}
		p.Obstacles = slices.DeleteFunc(p.Obstacles, func(o Obstacle) bool { return o.Forcible })
	}
	return p
}

// Handback plans the move from Regatta to a Kueue that is parked, or installed beside it.
//
// Workloads can be changed only while some controller serves the webhooks, and
// must be changed after Regatta's last decision and before Kueue's first. So Kueue
// starts while the handback itself holds the Lease.
func Handback(s *State) *Plan {
	p := &Plan{}
	from, to := &s.regatta, &s.kueue
	if !from.running && len(from.hooks) == 0 && !s.leaseHeld && to.parked == nil && !slices.ContainsFunc(s.workloads, showsRegatta) {
		return p
	}
	p.requireInstalled(s, to, "Install it again beside Regatta, with the same configuration. Helm needs --take-ownership for that.")
	lease := s.leaseOf(to)

	p.park(from)
	parked, running := to.parked != nil, to.running
	if running && !s.leaseHeld {
		// As a standby, it would take the Lease the moment Regatta lets go.
		p.park(to)
		p.stop(to)
		parked, running = true, false
	}
	p.stop(from)
	if !s.leaseHeld {
		p.add(holdLease{lease}, "Hold Lease %s, so that nobody decides", lease.Name)
	}
	p.convertThrough(s, to)
	p.enlist(to, running)
	if to.deployment != nil && (!running || !to.ready()) {
		p.note("Until Kueue is ready, its webhooks refuse new Jobs and, if it queues Pods, every new Pod outside the system namespaces. " +
			"Should it fail to start, 'regatta takeover' ends that.")
	}
	p.unhook(from)
	p.restoreAPIs(to)
	if len(s.clusters) > 0 {
		p.add(returnCopies{}, "On %s, take Regatta's marks off the jobs that run, and withdraw the copies that wait", count(len(s.workers), "worker"))
		p.add(returnClusters{}, "Take Regatta's conditions off the MultiKueueClusters")
	}
	p.add(returnWorkloads{}, "Give the status of %s to Kueue's field manager", count(len(s.workloads), "Workload"))
	p.add(releaseLease{lease}, "Release Lease %s to Kueue", lease.Name)
	if len(s.clusters) > 0 {
		p.add(wakeWaiting{}, "Wait until Kueue has tried each worker, and have it offer them the jobs that wait")
	}
	// Last, since the record is what shows that a handback was cut short.
	p.unpark(to, parked)

	p.reviewStorage(s)
	p.reviewReturn(s)
	return p
}

func (p *Plan) add(a action, format string, args ...any) {
	p.Steps = append(p.Steps, Step{Summary: fmt.Sprintf(format, args...), action: a})
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) forbid(format string, args ...any) {
	p.Obstacles = append(p.Obstacles, Obstacle{Text: fmt.Sprintf(format, args...)})
}

func (p *Plan) object(format string, args ...any) {
	p.Obstacles = append(p.Obstacles, Obstacle{Text: fmt.Sprintf(format, args...), Forcible: true})
}

// requireInstalled checks that to can be started, and that the namespace is the right one for both.
func (p *Plan) requireInstalled(s *State, to *install, remedy string) {
	for _, i := range []*install{&s.kueue, &s.regatta} {
		switch at := i.endpoint(); {
		case at != nil && at.Service != nil && at.Service.Namespace != s.namespace:
			p.forbid("%s is in namespace %s, not %s. Kueue and Regatta must share a namespace: name it with --namespace.", i.name, at.Service.Namespace, s.namespace)
		case i == to && (at == nil || i.deployment == nil):
			p.forbid("%s is not installed in namespace %s. %s", i.name, s.namespace, remedy)
		case len(i.hooks) > 0 && i.deployment == nil:
			p.object("No Deployment in namespace %s runs %s, so it cannot be stopped from here. Stop it yourself.", s.namespace, i.name)
		}
	}
}

// keep makes sure that uninstalling Kueue deletes nothing that Regatta goes on using.
func (p *Plan) keep(s *State) {
	exposed := slices.DeleteFunc(slices.Clone(s.inherited), func(object *metav1.PartialObjectMetadata) bool { return !spareFromPruning(object.DeepCopy()) })
	if len(exposed) > 0 {
		p.add(keepOnPrune{exposed}, "Ask Helm, Argo CD and Flux never to prune %s", tally(exposed))
	}
	switch {
	case s.release != nil:
		if len(s.release.endangered) > 0 {
			p.add(keepOnUninstall{s.release}, "Have Helm keep %s when release %s is uninstalled", tally(s.release.endangered), s.release.name)
		}
	case s.kueue.deployment == nil:
	case s.kueue.deployment.Annotations[releaseNameAnnotation] != "":
		p.object("Helm installed Kueue, but no Secret holds release %s. If Helm stores it elsewhere, 'helm uninstall' would delete the CRDs, "+
			"and every queue and Workload with them. Remove Kueue's Deployment and Services by name instead.", s.kueue.deployment.Annotations[releaseNameAnnotation])
	default:
		p.note("Helm has no record of Kueue's CRDs. When you remove Kueue, spare them, its ClusterRoles and namespace %s: "+
			"deleting the CRDs deletes every queue and Workload.", s.namespace)
	}
}

// enlist puts i into service.
func (p *Plan) enlist(i *install, running bool) {
	p.restore(slices.DeleteFunc(i.missingHooks(), isAPI))
	if i.deployment == nil {
		return
	}
	if !running || *i.deployment.Spec.Replicas == 0 {
		p.add(start{i.deployment, replicasOf(i)}, "Start %s: scale Deployment %s to %d, and wait until it is ready", i.name, i.deployment.Name, replicasOf(i))
	} else if !i.ready() {
		p.add(start{i.deployment, replicasOf(i)}, "Wait until Deployment %s is ready", i.deployment.Name)
	}
}

// restoreAPIs completes enlist. It must follow the other's unhook, since their APIServices share names.
func (p *Plan) restoreAPIs(i *install) {
	p.restore(slices.DeleteFunc(i.missingHooks(), func(hook *unstructured.Unstructured) bool { return !isAPI(hook) }))
}

func (p *Plan) restore(hooks []*unstructured.Unstructured) {
	for _, hook := range hooks {
		p.add(restoreHook{hook}, "Restore %s", describe(hook))
	}
}

func replicasOf(i *install) int32 {
	var live, parked int32
	if i.deployment != nil {
		live = *i.deployment.Spec.Replicas
	}
	if i.parked != nil {
		parked = i.parked.Replicas
	}
	return cmp.Or(live, parked, 1)
}

// park records what unhook and stop are about to take from i.
func (p *Plan) park(i *install) {
	if len(i.hooks) == 0 && !i.running {
		return
	}
	record := parking{Replicas: replicasOf(i), Hooks: i.missingHooks()}
	for _, hook := range i.hooks {
		record.Hooks = append(record.Hooks, restorable(hook))
	}
	p.add(saveParking{parkingName(i), record, i.deployment}, "Save what restores %s in ConfigMap %s", i.name, parkingName(i))
}

func (p *Plan) unpark(i *install, parked bool) {
	if parked {
		p.add(dropParking{parkingName(i)}, "Delete ConfigMap %s", parkingName(i))
	}
}

func (p *Plan) unhook(i *install) {
	for _, hook := range i.hooks {
		p.add(removeHook{hook}, "Delete %s", describe(hook))
	}
}

func (p *Plan) stop(i *install) {
	if i.running {
		p.add(stop{i.deployment}, "Stop %s: scale Deployment %s to 0, and wait until its Pods are gone", i.name, i.deployment.Name)
	}
}

// convertThrough has i convert between the versions of each kind that needs it.
func (p *Plan) convertThrough(s *State, i *install) {
	at := i.endpoint()
	for _, crd := range s.crds {
		conversion := crd.Spec.Conversion
		if conversion != nil && conversion.Webhook != nil && (at == nil || !at.answers(conversion.Webhook.ClientConfig)) {
			p.add(repoint{crd.Name, at}, "Point the conversion of %s at %s", crd.Name, i.name)
		}
	}
}

func (s *State) leaseOf(i *install) types.NamespacedName {
	election := i.settings().LeaderElection
	return types.NamespacedName{Namespace: cmp.Or(election.ResourceNamespace, s.namespace), Name: election.ResourceName}
}
