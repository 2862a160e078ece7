package jobs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Flavors holds ResourceFlavors by name.
type Flavors map[kueue.ResourceFlavorReference]kueue.ResourceFlavorSpec

// ErrFlavorGone means that a Workload's quota is in a flavor that was deleted since.
var ErrFlavorGone = errors.New("no longer exists")

// AsAdmitted returns the pod sets for [Job.Start]: the job's own, at the admitted
// counts, with what wl's flavors and admission checks add, and gated where wl is placed
// in a topology. The job must match wl.
// It fails if two of these want different values for one key, or with [ErrFlavorGone].
func AsAdmitted(job Job, wl *kueue.Workload, flavors Flavors) ([]kueue.PodSet, error) {
	podSets := job.PodSets()
	done := map[string]int32{}
	for _, pods := range job.Reclaimable(wl.Spec.PodSets) {
		done[pods.Name] = pods.Count
	}
	for i := range podSets {
		podSet, asked := &podSets[i], wl.Spec.PodSets[i]
		// Quota for all the Pods that are left is not a partial admission. Job and
		// Workload must agree on those: a hub's job also counts runs that were lost.
		left := asked.Count - min(done[asked.Name], workload.Reclaimable(wl, asked.Name))
		if admitted := admittedCount(asked, wl); asked.MinCount != nil && admitted < left {
			podSet.Count = admitted
		}
		mark(&podSet.Template.ObjectMeta, wl, asked.Name)
		if workload.Assignment(wl, asked.Name).TopologyAssignment != nil {
			podSet.Template.Spec.SchedulingGates = append(podSet.Template.Spec.SchedulingGates, topologyGate)
		}
		if err := applyAdditions(&podSet.Template, wl, asked.Name, flavors); err != nil {
			return nil, err
		}
	}
	return podSets, nil
}

// ApplyFlavors adds to a pod set's template the node labels and tolerations of the
// flavors that admission gives it. It fails as [AsAdmitted] would.
func ApplyFlavors(podSet *kueue.PodSet, admission *kueue.Admission, flavors Flavors) error {
	return applyAdditions(&podSet.Template, &kueue.Workload{Status: kueue.WorkloadStatus{Admission: admission}}, podSet.Name, flavors)
}

func applyAdditions(template *corev1.PodTemplateSpec, wl *kueue.Workload, podSet string, flavors Flavors) error {
	all, err := additions(wl, podSet, flavors)
	if err != nil {
		return err
	}
	for _, addition := range all {
		if err := addition.applyTo(template); err != nil {
			return fmt.Errorf("pod set %q: %w", podSet, err)
		}
	}
	return nil
}

// mark tells a Pod, and whoever looks at it, where its quota comes from.
func mark(pod *metav1.ObjectMeta, wl *kueue.Workload, podSet string) {
	metav1.SetMetaDataAnnotation(pod, kueue.WorkloadAnnotation, wl.Name)
	metav1.SetMetaDataLabel(pod, kueue.PodSetLabel, podSet)
	if len(validation.IsValidLabelValue(wl.Spec.QueueName)) == 0 {
		metav1.SetMetaDataLabel(pod, kueue.LocalQueueLabel, wl.Spec.QueueName)
	}
	if name := string(wl.Status.Admission.ClusterQueue); len(validation.IsDNS1123Label(name)) == 0 {
		metav1.SetMetaDataLabel(pod, kueue.ClusterQueueLabel, name)
	}
	if FromHub(wl) {
		metav1.SetMetaDataLabel(pod, kueue.MultiKueueWorkerWorkloadPodLabel, "true")
	}
}

// addition is what one flavor or admission check adds to a pod template.
type addition struct {
	source string
	kueue.PodSetUpdate
}

func additions(wl *kueue.Workload, podSet string, flavors Flavors) ([]addition, error) {
	var all []addition
	for _, name := range slices.Compact(slices.Sorted(maps.Values(workload.Assignment(wl, podSet).Flavors))) {
		flavor, exists := flavors[name]
		if !exists {
			return nil, fmt.Errorf("ResourceFlavor %q %w", name, ErrFlavorGone)
		}
		all = append(all, addition{
			source:       fmt.Sprintf("ResourceFlavor %q", name),
			PodSetUpdate: kueue.PodSetUpdate{NodeSelector: flavor.NodeLabels, Tolerations: flavor.Tolerations},
		})
	}
	for _, check := range wl.Status.AdmissionChecks {
		for _, update := range check.PodSetUpdates {
			if update.Name == podSet {
				all = append(all, addition{source: fmt.Sprintf("admission check %q", check.Name), PodSetUpdate: update})
			}
		}
	}
	return all, nil
}

func (a addition) applyTo(template *corev1.PodTemplateSpec) error {
	template.Spec.Tolerations = withTolerations(template.Spec.Tolerations, a.Tolerations)
	return errors.Join(
		a.merge("label", &template.Labels, a.Labels),
		a.merge("annotation", &template.Annotations, a.Annotations),
		a.merge("node selector", &template.Spec.NodeSelector, a.NodeSelector),
	)
}

func (a addition) merge(what string, into *map[string]string, from map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if value, set := (*into)[key]; set && value != from[key] {
			return fmt.Errorf("%s sets %s %s to %q, but it is %q already", a.source, what, key, from[key], value)
		}
		if *into == nil {
			*into = map[string]string{}
		}
		(*into)[key] = from[key]
	}
	return nil
}

// withTolerations returns all, with those of more that it lacks.
func withTolerations(all, more []corev1.Toleration) []corev1.Toleration {
	for _, toleration := range more {
		if !slices.ContainsFunc(all, func(t corev1.Toleration) bool { return sameToleration(t, toleration) }) {
			all = append(all, toleration)
		}
	}
	return all
}

func sameToleration(a, b corev1.Toleration) bool {
	for _, toleration := range []*corev1.Toleration{&a, &b} {
		if toleration.Operator == "" {
			toleration.Operator = corev1.TolerationOpEqual
		}
	}
	return equality.Semantic.DeepEqual(a, b)
}
