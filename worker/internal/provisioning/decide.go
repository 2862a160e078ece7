// Package provisioning answers the admission checks that ask an autoscaler for nodes.
// A Workload with quota gets a ProvisioningRequest, and its check follows that request.
//
// Start at decide, which plans the writes for one Workload from plain values.
//
// Callers can rely on three things:
//   - A reservation has one request for each check, whichever write a crash interrupts.
//     One that Kueue made counts.
//   - Requests and their PodTemplates go with the reservation, and need no garbage collector.
//   - An object that no Workload owns is neither changed nor believed, whatever its name.
package provisioning

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// world is all that a decision depends on, apart from the Workload.
type world struct {
	// requests and templates are those made for any Workload of this name.
	requests  []*autoscaling.ProvisioningRequest
	templates []*corev1.PodTemplate
	// requestsHidden is whether there may be requests that cannot be read.
	requestsHidden bool

	// The rest is known only for a Workload that needs its nodes.

	// checks holds the provisioning checks among the Workload's.
	checks map[string]settings
	// podSets have the resources that their Pods will have.
	podSets []kueue.PodSet
	flavors jobs.Flavors
	// leftByKueue is whether the Workload belongs to a kind that only Kueue would run.
	leftByKueue bool
}

// A plan lists writes in the order in which they are made.
type plan struct {
	remove    []client.Object
	orders    []*order
	handOvers []handOver
	answers   []kueue.AdmissionCheckState
	// restore holds templates that a request names and has lost.
	restore []*corev1.PodTemplate
}

// A handOver makes a request the owner of a template, which had to exist before it.
type handOver struct {
	template *corev1.PodTemplate
	to       *autoscaling.ProvisioningRequest
}

// decision is a plan in the making.
type decision struct {
	world
	plan
	wl   *kueue.Workload
	kept []*autoscaling.ProvisioningRequest
}

// decide plans the writes for wl, which is nil if it is gone.
func decide(wl *kueue.Workload, w world) plan {
	d := &decision{world: w, wl: wl}
	if needsNodes(wl) {
		if w.leftByKueue {
			return plan{}
		}
		for _, entry := range wl.Status.AdmissionChecks {
			switch check, ours := w.checks[entry.Name]; {
			case ours && entry.State == kueue.CheckStatePending:
				d.ask(entry, check)
			case ours && entry.State == kueue.CheckStateReady:
				d.follow(entry, check)
			}
		}
		if w.requestsHidden {
			// Any template may belong to a request that is still wanted.
			return plan{answers: d.answers}
		}
		if slices.ContainsFunc(slices.Concat(wl.Status.AdmissionChecks, d.answers), endsReservation) {
			d.orders = nil
		}
	}
	d.tidy()
	for _, request := range d.kept {
		d.mend(request)
	}
	return d.plan
}

func endsReservation(entry kueue.AdmissionCheckState) bool {
	return entry.State == kueue.CheckStateRetry || entry.State == kueue.CheckStateRejected
}

func needsNodes(wl *kueue.Workload) bool {
	return wl != nil && wl.DeletionTimestamp == nil && workload.HoldsQuota(wl) && !workload.IsEvicted(wl)
}

// ask sees to it that a pending check has its request, and passes on what that says.
func (d *decision) ask(entry kueue.AdmissionCheckState, check settings) {
	attempt := newAttempt(entry, check)
	if !check.usable() {
		// Which request is wanted is unknown for now, and one may have waited for hours.
		d.kept = append(d.kept, d.live()...)
		d.answer(attempt.pending("The check is not active. %s", check.activity.Message))
		return
	}
	o, err := newOrder(d.wl, attempt, d.podSets, d.flavors)
	switch {
	case errors.Is(err, jobs.ErrFlavorGone):
		// No fault of the job's, and its queue may well have another flavor by now.
		d.answer(attempt.state(kueue.CheckStateRetry, fmt.Sprintf("Its %v, so it queues again.", err)))
	case err != nil:
		d.answer(attempt.failed(fmt.Sprintf("No ProvisioningRequest can describe its Pods: %v", err)))
	case len(o.groups) == 0:
		d.answer(attempt.state(kueue.CheckStateReady, "None of its Pods needs a resource that the check manages."))
	default:
		if rival, podSet := d.rivalOf(o); rival != "" {
			d.answer(attempt.state(kueue.CheckStateRejected, fmt.Sprintf(
				"Checks %q and %q both ask for nodes for pod set %q, but a Pod can consume only one ProvisioningRequest. "+
					"Keep them apart with onFlavors or managedResources, then activate the Workload again.", o.check, rival, podSet)))
		} else if request := d.keep(o.isFilledBy); request == nil {
			d.orders = append(d.orders, o)
		} else if answer, found := attempt.setback(request, workload.IsAdmitted(d.wl)); found {
			d.answer(answer)
		} else {
			d.answer(o.ready(request))
		}
	}
}

// rivalOf returns another check that gets nodes for one of o's pod sets, and that pod set, or "".
func (d *decision) rivalOf(o *order) (check, podSet string) {
	ours := podSetsIn(o.groups)
	for _, entry := range d.wl.Status.AdmissionChecks {
		if entry.Name == o.check {
			continue
		}
		for _, podSet := range d.coveredBy(entry) {
			if slices.Contains(ours, podSet) {
				return entry.Name, podSet
			}
		}
	}
	return "", ""
}

// coveredBy returns the pod sets that a check has tied to a request, or is going to.
func (d *decision) coveredBy(entry kueue.AdmissionCheckState) (podSets []string) {
	if check := d.checks[entry.Name]; check.usable() && entry.State == kueue.CheckStatePending {
		// With an error it asks for nothing, and says so itself.
		groups, _ := groupsOf(d.wl, d.podSets, d.flavors, check.ProvisioningRequestConfigSpec)
		return podSetsIn(groups)
	}
	for _, update := range entry.PodSetUpdates {
		if update.Annotations[autoscaling.ConsumeAnnotation] != "" {
			podSets = append(podSets, update.Name)
		}
	}
	return podSets
}

// follow watches over the request of a check that is Ready.
func (d *decision) follow(entry kueue.AdmissionCheckState, check settings) {
	name, attempt, admitted := consumedBy(entry), newAttempt(entry, check), workload.IsAdmitted(d.wl)
	request := d.keep(func(request *autoscaling.ProvisioningRequest) bool { return request.Name == name })
	switch {
	case request != nil:
		if answer, found := attempt.setback(request, admitted); found {
			d.answer(answer)
		}
	case name != "" && !admitted && !d.requestsHidden:
		d.answer(attempt.pending("ProvisioningRequest %q was deleted, so another is made.", name))
	}
}

func (d *decision) answer(answer kueue.AdmissionCheckState) { d.answers = append(d.answers, answer) }

// live returns the requests of this very Workload that are not on their way out.
func (d *decision) live() []*autoscaling.ProvisioningRequest {
	return slices.DeleteFunc(slices.Clone(d.requests), func(request *autoscaling.ProvisioningRequest) bool {
		return request.DeletionTimestamp != nil || !owns(d.wl, request)
	})
}

// keep returns the oldest live request that matches, or nil, and spares it.
func (d *decision) keep(matches func(*autoscaling.ProvisioningRequest) bool) *autoscaling.ProvisioningRequest {
	found := slices.DeleteFunc(d.live(), func(request *autoscaling.ProvisioningRequest) bool { return !matches(request) })
	if len(found) == 0 {
		return nil
	}
	oldest := slices.MinFunc(found, func(a, b *autoscaling.ProvisioningRequest) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	d.kept = append(d.kept, oldest)
	return oldest
}

// tidy removes what no check has kept. Templates go first, since only its request
// leads to a template that Kueue made.
func (d *decision) tidy() {
	for _, template := range d.templates {
		if !d.spare(template) && template.DeletionTimestamp == nil {
			d.remove = append(d.remove, template)
		}
	}
	for _, request := range d.requests {
		if !slices.Contains(d.kept, request) && request.DeletionTimestamp == nil {
			d.remove = append(d.remove, request)
		}
	}
}

// spare reports whether template is still needed, and hands it over if that is due.
func (d *decision) spare(template *corev1.PodTemplate) bool {
	for _, request := range d.kept {
		if owns(request, template) {
			return true
		}
		if owns(d.wl, template) && slices.Contains(templateNames(request), template.Name) {
			d.handOvers = append(d.handOvers, handOver{template, request})
			return true
		}
	}
	return slices.ContainsFunc(d.orders, func(o *order) bool { return o.made(template) })
}

// mend makes again the templates that request has lost, since an autoscaler goes on reading them.
func (d *decision) mend(request *autoscaling.ProvisioningRequest) {
	for i := range d.podSets {
		name := templateName(request.Name, d.podSets[i].Name)
		if !slices.Contains(templateNames(request), name) ||
			slices.ContainsFunc(d.templates, func(template *corev1.PodTemplate) bool { return template.Name == name }) {
			continue
		}
		if podSet := d.podSets[i].DeepCopy(); jobs.ApplyFlavors(podSet, d.wl.Status.Admission, d.flavors) == nil {
			template := &corev1.PodTemplate{ObjectMeta: metaFor(d.wl, name), Template: podSet.Template}
			template.OwnerReferences = controlledBy(request, requestKind)
			d.restore = append(d.restore, template)
		}
	}
}
