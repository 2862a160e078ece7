package doctor

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// entered returns the name of the ClusterQueue that a job of that LocalQueue enters on w, or "".
func (w workerFacts) entered(r route, key types.NamespacedName) string {
	if lq := w.localQueues[key]; lq != nil {
		return string(lq.Spec.ClusterQueue)
	}
	if creation := r.fleet.Policy.Namespaces; creation != nil && w.localQueues != nil {
		return creation.ClusterQueue
	}
	return ""
}

// compareQueues follows a job of each of r's LocalQueues into the worker.
func (e *exam) compareQueues(r route) {
	w := e.worker
	for _, key := range r.local {
		_, exists := w.namespaces[key.Namespace]
		switch lq := w.localQueues[key]; {
		case lq == nil && r.fleet.Policy.Namespaces != nil:
			// The hub creates both with the first job.
		case w.namespaces != nil && !exists:
			e.fault(topicNamespaces, fmt.Sprintf("It has no namespace %q.", key.Namespace),
				"Create it there with its LocalQueues, or have the hub do so with a DispatchPolicy's spec.namespaces.")
			continue
		case lq == nil && w.localQueues != nil:
			e.fault(topicQueues, fmt.Sprintf("It has no LocalQueue %q.", key), "Create one of that name there, for a ClusterQueue of the worker's.")
		case lq != nil && ptr.Deref(lq.Spec.StopPolicy, kueue.None) != kueue.None:
			e.fault(topicQueues, fmt.Sprintf("Its LocalQueue %q is stopped.", key), "Set its spec.stopPolicy to None.")
		}

		name := w.entered(r, key)
		switch cq := w.clusterQueues[name]; {
		case name == "" || w.clusterQueues == nil:
		case cq == nil:
			e.fault(topicQueues, fmt.Sprintf("It has no ClusterQueue %q, which LocalQueue %q leads to.", name, key), "Create it there, or name one that exists.")
		default:
			e.compareClusterQueue(cq, key.Namespace)
			e.compareFlavors(r, key, cq)
		}
	}
}

func (e *exam) compareClusterQueue(cq *kueue.ClusterQueue, namespace string) {
	switch active := meta.FindStatusCondition(cq.Status.Conditions, kueue.ClusterQueueActive); {
	case active == nil:
		e.fault(topicQueues, fmt.Sprintf("Its ClusterQueue %q has no status.", cq.Name), "Check that the worker's queueing controller runs.")
	case active.Status == metav1.ConditionTrue:
	case active.Reason == kueue.ClusterQueueActiveReasonFlavorNotFound:
		e.fault(topicFlavors, fmt.Sprintf("Its ClusterQueue %q admits nothing: %s", cq.Name, active.Message), "Create that ResourceFlavor there.")
	default:
		e.fault(topicQueues, fmt.Sprintf("Its ClusterQueue %q admits nothing: %s", cq.Name, active.Message), "Create there what it names, or lift its stopPolicy.")
	}
	labels, exists := e.worker.namespaces[namespace]
	if selector, err := metav1.LabelSelectorAsSelector(cq.Spec.NamespaceSelector); exists && err == nil && !selector.Matches(labels) {
		e.fault(topicNamespaces, fmt.Sprintf("Its ClusterQueue %q does not select the namespace %q.", cq.Name, namespace),
			"Label the namespace there, or change the queue's spec.namespaceSelector; {} selects all.")
	}
}
