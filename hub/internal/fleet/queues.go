package fleet

import (
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// Queues reads a worker's cached queues, which must not be changed. Once its
// connection has ended, it goes on showing what that connection saw last.
type Queues struct{ cluster, local, cohorts *mirror }

// Queues returns the worker's queues, and whether their caches follow the worker.
func (c *Connection) Queues() (queues Queues, current bool) {
	for _, m := range c.queues {
		switch m.resource {
		case "clusterqueues":
			queues.cluster = m
		case "localqueues":
			queues.local = m
		case "cohorts":
			queues.cohorts = m
		}
	}
	return queues, queues.cluster.current() && queues.local.current()
}

// ClusterQueue returns the one of that name, or nil.
func (q Queues) ClusterQueue(name string) *kueue.ClusterQueue {
	// The key of an object without a namespace has no slash, unlike a NamespacedName.
	item, _, _ := q.cluster.store.GetByKey(name)
	cq, _ := item.(*kueue.ClusterQueue)
	return cq
}

// LocalQueue returns the one of that name, or nil.
func (q Queues) LocalQueue(key types.NamespacedName) *kueue.LocalQueue {
	lq, _ := q.local.get(key).(*kueue.LocalQueue)
	return lq
}

// ClusterQueues returns them all.
func (q Queues) ClusterQueues() []*kueue.ClusterQueue { return allOf[*kueue.ClusterQueue](q.cluster) }

// Cohorts returns them all.
func (q Queues) Cohorts() []*kueue.Cohort { return allOf[*kueue.Cohort](q.cohorts) }

func allOf[T client.Object](m *mirror) (all []T) {
	for _, object := range m.list() {
		all = append(all, object.(T))
	}
	return all
}
