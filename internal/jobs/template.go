package jobs

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// startLabels are the labels that a pod template gains when its job starts.
var startLabels = []string{kueue.PodSetLabel, kueue.LocalQueueLabel, kueue.ClusterQueueLabel, kueue.MultiKueueWorkerWorkloadPodLabel}

// MaxPodSets is the most that a Workload can have.
const MaxPodSets = 18

// NewPodSet returns the pod set of count Pods that a job's template stands for.
// numbering has the fields that say how the job's kind numbers them.
func NewPodSet(name string, template *corev1.PodTemplateSpec, count int32, numbering kueue.PodSetTopologyRequest) kueue.PodSet {
	return kueue.PodSet{Name: name, Template: PlainTemplate(template), Count: count, TopologyRequest: topologyRequest(template, numbering)}
}

// WasStarted reports whether a template still shows a start.
func WasStarted(template *corev1.PodTemplateSpec) bool {
	return template.Labels[kueue.PodSetLabel] != "" || template.Annotations[kueue.WorkloadAnnotation] != ""
}

// PlainTemplate returns a job's template as a pod set holds it. The marks of a
// start are left out, because a job may be created from a started one's manifest.
func PlainTemplate(template *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	plain := template.DeepCopy()
	for _, key := range startLabels {
		delete(plain.Labels, key)
	}
	delete(plain.Annotations, kueue.WorkloadAnnotation)
	plain.Spec.SchedulingGates = slices.DeleteFunc(plain.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool { return gate == topologyGate })
	for _, containers := range [][]corev1.Container{plain.Spec.InitContainers, plain.Spec.Containers} {
		collapseEnv(containers)
		defaultProtocols(containers)
	}
	return *plain
}

// defaultProtocols does what Kueue's schema of a Workload does, and a job's may not.
func defaultProtocols(containers []corev1.Container) {
	for _, container := range containers {
		for i, port := range container.Ports {
			container.Ports[i].Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
		}
	}
}

// collapseEnv leaves each variable once, at its first position and with its last
// value. A Job may repeat a name, but Kueue's schema of a Workload may not.
func collapseEnv(containers []corev1.Container) {
	for i := range containers {
		var env []corev1.EnvVar
		position := map[string]int{}
		for _, variable := range containers[i].Env {
			if at, repeated := position[variable.Name]; repeated {
				env[at] = variable
				continue
			}
			position[variable.Name] = len(env)
			env = append(env, variable)
		}
		containers[i].Env = env
	}
}

// setPlacement gives template the parts of from that a start may change, but for
// the labels named in keep.
func setPlacement(template, from *corev1.PodTemplateSpec, keep ...string) {
	from = from.DeepCopy()
	labels := map[string]string{}
	maps.Copy(labels, from.Labels)
	for _, key := range keep {
		delete(labels, key)
		if value, ok := template.Labels[key]; ok {
			labels[key] = value
		}
	}
	template.Labels = labels
	template.Annotations = from.Annotations
	template.Spec.NodeSelector = from.Spec.NodeSelector
	template.Spec.Tolerations = from.Spec.Tolerations
	template.Spec.SchedulingGates = from.Spec.SchedulingGates
}
