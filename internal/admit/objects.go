package admit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// The core keeps the objects that these methods are given, so they must not
// change afterwards. A version that differs in nothing that matters is ignored.

// SetClusterQueue tells the core of a ClusterQueue.
func (c *Core) SetClusterQueue(cq *kueue.ClusterQueue) {
	q := c.queue(cq.Name)
	if old := q.object; old == nil || old.UID != cq.UID || old.DeletionTimestamp.IsZero() != cq.DeletionTimestamp.IsZero() ||
		quota.AsksForFairSharing(old) != quota.AsksForFairSharing(cq) || !equality.Semantic.DeepEqual(old.Spec, cq.Spec) {
		q.object, c.reconfigured = cq, true
	}
}

// DeleteClusterQueue tells the core that a ClusterQueue is gone.
func (c *Core) DeleteClusterQueue(name string) {
	if q := c.queues[name]; q != nil && q.object != nil {
		q.object, c.reconfigured = nil, true
	}
}

// SetCohort tells the core of a Cohort.
func (c *Core) SetCohort(cohort *kueue.Cohort) {
	if old := c.cohorts[cohort.Name]; old == nil || !equality.Semantic.DeepEqual(old.Spec, cohort.Spec) {
		c.cohorts[cohort.Name], c.reconfigured = cohort, true
	}
}

// DeleteCohort tells the core that a Cohort is gone. While a queue or another
// cohort names it, it lives on with no quota and no parent.
func (c *Core) DeleteCohort(name string) {
	delete(c.cohorts, name)
	c.reconfigured = true
}

// SetFlavor tells the core of a ResourceFlavor.
func (c *Core) SetFlavor(flavor *kueue.ResourceFlavor) {
	name := kueue.ResourceFlavorReference(flavor.Name)
	if old := c.flavors[name]; old == nil || !equality.Semantic.DeepEqual(old.Spec, flavor.Spec) {
		c.flavors[name], c.reconfigured = flavor, true
	}
}

// DeleteFlavor tells the core that a ResourceFlavor is gone.
func (c *Core) DeleteFlavor(name string) {
	delete(c.flavors, kueue.ResourceFlavorReference(name))
	c.reconfigured = true
}

// SetTopology tells the core of a Topology.
func (c *Core) SetTopology(topology *kueue.Topology) {
	latest := &layout{}
	for _, level := range topology.Spec.Levels {
		latest.levels = append(latest.levels, level.NodeLabel)
	}
	if old := c.layouts[topology.Name]; old == nil || !slices.Equal(old.levels, latest.levels) {
		c.layouts[topology.Name], c.reconfigured = latest, true
	}
}

// DeleteTopology tells the core that a Topology is gone.
func (c *Core) DeleteTopology(name string) {
	delete(c.layouts, name)
	c.reconfigured = true
}

// SetAdmissionCheck tells the core of an AdmissionCheck.
func (c *Core) SetAdmissionCheck(ac *kueue.AdmissionCheck) {
	conditions := ac.Status.Conditions
	latest := check{
		controller:        ac.Spec.ControllerName,
		active:            meta.IsStatusConditionTrue(conditions, kueue.AdmissionCheckActive),
		singleInstance:    meta.IsStatusConditionTrue(conditions, kueue.AdmissionChecksSingleInstanceInClusterQueue),
		flavorIndependent: meta.IsStatusConditionTrue(conditions, kueue.FlavorIndependentAdmissionCheck),
	}
	if old, known := c.checks[ac.Name]; !known || old != latest {
		c.checks[ac.Name], c.reconfigured = latest, true
	}
}

// DeleteAdmissionCheck tells the core that an AdmissionCheck is gone.
func (c *Core) DeleteAdmissionCheck(name string) {
	delete(c.checks, name)
	c.reconfigured = true
}

// SetLocalQueue tells the core of a LocalQueue. Past usage is taken from the
// status of the first version that it sees.
func (c *Core) SetLocalQueue(object *kueue.LocalQueue) {
	lq := c.localQueue(types.NamespacedName{Namespace: object.Namespace, Name: object.Name})
	if lq.object == nil || lq.object.UID != object.UID {
		lq.history = historyOf(object)
	} else if equality.Semantic.DeepEqual(lq.object.Spec, object.Spec) {
		return
	}
	c.attach(lq, object, c.queue(string(object.Spec.ClusterQueue)))
}

// DeleteLocalQueue tells the core that a LocalQueue is gone.
func (c *Core) DeleteLocalQueue(key types.NamespacedName) {
	if lq := c.localQueues[key]; lq != nil && lq.object != nil {
		c.attach(lq, nil, nil)
		c.dropIfUnused(lq)
	}
}

func (c *Core) attach(lq *localQueue, object *kueue.LocalQueue, q *queue) {
	c.requeueWaiting(lq)
	if old := lq.queue; old != nil {
		old.locals = slices.DeleteFunc(old.locals, func(other *localQueue) bool { return other == lq })
		c.changedQueues.add(old.name)
		c.forgetEvictions(old)
	}
	lq.object, lq.queue = object, q
	if q != nil {
		q.locals = append(q.locals, lq)
		c.changedQueues.add(q.name)
	}
	c.changedLocals.add(lq.key)
}

// SetNamespace tells the core of a namespace's labels.
func (c *Core) SetNamespace(name string, labels map[string]string) {
	if maps.Equal(c.namespaces[name], labels) {
		return
	}
	c.namespaces[name] = labels
	var affected []*localQueue
	for key, lq := range c.localQueues {
		if key.Namespace == name && lq.queue != nil && !lq.queue.selector.Empty() {
			affected = append(affected, lq)
		}
	}
	slices.SortFunc(affected, byKey)
	for _, lq := range affected {
		c.forgetEvictions(lq.queue)
		c.requeueWaiting(lq)
	}
}

// DeleteNamespace tells the core that a namespace is gone.
func (c *Core) DeleteNamespace(name string) {
	c.SetNamespace(name, nil)
	delete(c.namespaces, name)
}
