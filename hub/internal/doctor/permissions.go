package doctor

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/charts"
)

var (
	workloads = schema.GroupResource{Group: kueue.Group, Resource: "workloads"}
	batchJobs = schema.GroupResource{Group: "batch", Resource: "jobs"}
)

// roles is what the chart grants a hub on a worker: always, and for creating namespaces.
type roles struct{ access, namespaces []permission }

func chartRules(role charts.Role) (all []permission, err error) {
	objects, err := charts.RBAC(role)
	for _, object := range objects {
		if role, ok := object.(*rbacv1.ClusterRole); ok {
			for _, rule := range role.Rules {
				for _, single := range validation.BreakdownRule(rule) {
					all = append(all, permission{single.Verbs[0], schema.GroupResource{Group: single.APIGroups[0], Resource: single.Resources[0]}, strings.Join(single.ResourceNames, "")})
				}
			}
		}
	}
	return all, err
}

// needs returns what the hub must be allowed on w. Of other systems' kinds,
// those count that both serve, whether or not the chart knows them.
func (r roles) needs(hub hubFacts, w workerFacts) (needs []permission) {
	for _, p := range r.access {
		if group := p.resource.Group; group == kueue.Group || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
			needs = append(needs, p)
		}
		for _, kind := range hub.kinds {
			if like := (permission{verb: p.verb, resource: kind}); p.resource == batchJobs && !slices.Contains(w.absent, kind.String()) {
				needs = append(needs, like)
			}
		}
	}
	if slices.ContainsFunc(hub.routesTo(w.name), func(r route) bool { return r.fleet.Policy.Namespaces != nil }) {
		needs = append(needs, r.namespaces...)
	}
	seen := map[permission]bool{}
	return slices.DeleteFunc(needs, func(p permission) bool {
		repeated := seen[p]
		seen[p] = true
		return repeated
	})
}

// comparePermissions gives one finding for each resource, so that a missing role does not bury the rest.
func (e *exam) comparePermissions() {
	verbs := map[schema.GroupResource][]string{}
	for _, p := range e.worker.denied {
		// The hub changes objects by patches, and reads a status with its object.
		if p.verb != "update" && (p.verb != "get" || !strings.HasSuffix(p.resource.Resource, "/status")) {
			verbs[p.resource] = append(verbs[p.resource], p.verb)
		}
	}
	for resource, denied := range verbs {
		name, subresource, _ := strings.Cut(resource.Resource, "/")
		whole := schema.GroupResource{Group: resource.Group, Resource: name}
		shown := strings.TrimSuffix(whole.String()+"/"+subresource, "/")
		problem := fmt.Sprintf("The hub may not %s %s.", strings.Join(denied, ", "), shown)
		fix := fmt.Sprintf("Grant that to its account there, in all namespaces. For the built-in kinds, upgrade the worker's chart or run: "+
			"kubectl regatta join %s --worker-kubeconfig FILE --overwrite", e.worker.name)
		switch {
		case whole == workloads || slices.Contains(e.hub.kinds, whole):
			e.fault(topicPermissions, problem, fix)
		case (name == "namespaces" || name == "localqueues") && slices.Contains(denied, "create"):
			e.fault(topicPermissions, problem+" A DispatchPolicy has it create them.", "Set the chart value hubAccess.createNamespaces on the worker.")
		default:
			e.advise(topicPermissions, problem, fix)
		}
	}
}
