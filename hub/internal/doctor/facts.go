// Package doctor finds what differs between a hub and its workers, and says how to mend it.
//
// Start at [Doctor.Examine], which gathers facts and hands them to a pure comparison.
// Callers can rely on three things:
//   - It stores nothing, on any cluster.
//   - Workers are asked together, and one that hangs costs no more than a deadline.
//   - What the hub cannot read is reported as that, and never as missing.
package doctor

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/checks"
)

// hubFacts is what the hub's jobs need of its workers.
type hubFacts struct {
	versions
	routes []route
	// kinds are the kinds of job that it serves.
	kinds []schema.GroupResource
}

// route is a ClusterQueue whose jobs go to workers.
type route struct {
	queue *kueue.ClusterQueue
	local []types.NamespacedName
	check string
	fleet checks.Fleet
}

// versions are empty where they are not known.
type versions struct{ kubernetes, regatta string }

// workerFacts is what one worker showed. A map is nil if the hub could not read that kind.
type workerFacts struct {
	name       string
	conditions []metav1.Condition
	connected  bool
	// unanswered names what it was asked for and neither gave nor refused.
	unanswered []string

	versions
	namespaces    map[string]labels.Set
	localQueues   map[types.NamespacedName]*kueue.LocalQueue
	clusterQueues map[string]*kueue.ClusterQueue
	// absent names the hub's kinds of job that it does not serve.
	absent []string
	denied []permission
}

// permission is one verb on one resource, in every namespace.
type permission struct {
	verb     string
	resource schema.GroupResource
	// name is empty for all objects.
	name string
}

func (p permission) rule() rbacv1.PolicyRule {
	rule := rbacv1.PolicyRule{Verbs: []string{p.verb}, APIGroups: []string{p.resource.Group}, Resources: []string{p.resource.Resource}}
	if p.name != "" {
		rule.ResourceNames = []string{p.name}
	}
	return rule
}
