package provisioning

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	podresource "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// A group is the pod sets that a request asks for as one. The first gives it its template.
type group struct {
	podSets  []string
	count    int32
	template corev1.PodTemplateSpec
}

// groupsOf returns the Pods that need nodes under config, as wl's reservation will run them.
func groupsOf(wl *kueue.Workload, podSets []kueue.PodSet, flavors jobs.Flavors, config kueue.ProvisioningRequestConfigSpec) ([]group, error) {
	var groups []group
	for i := range podSets {
		podSet, assigned := podSets[i].DeepCopy(), workload.Assignment(wl, podSets[i].Name)
		count := min(ptr.Deref(assigned.Count, podSet.Count), workload.PodsNeeded(wl, podSet))
		if count <= 0 || !usesAny(config.ManagedResources, podSet, assigned) {
			continue
		}
		if err := jobs.ApplyFlavors(podSet, wl.Status.Admission, flavors); err != nil {
			return nil, err
		}
		if key := clashingAnnotation(podSet.Template.Annotations, config.ProvisioningClassName); key != "" {
			return nil, fmt.Errorf("pod set %q has the annotation %s, which the check sets; remove it from the job", podSet.Name, key)
		}
		like := slices.IndexFunc(groups, func(g group) bool {
			return g.count <= math.MaxInt32-count && alike(config.PodSetMergePolicy, &g.template, &podSet.Template)
		})
		if like < 0 {
			like, groups = len(groups), append(groups, group{template: podSet.Template})
		}
		groups[like].podSets = append(groups[like].podSets, podSet.Name)
		groups[like].count += count
	}
	return groups, nil
}

// clashingAnnotation returns the key of one that would keep Pods from being tied to a request of class, or "".
func clashingAnnotation(annotations map[string]string, class string) string {
	if _, set := annotations[autoscaling.ConsumeAnnotation]; set {
		return autoscaling.ConsumeAnnotation
	}
	if own, set := annotations[autoscaling.ClassAnnotation]; set && own != class {
		return autoscaling.ClassAnnotation
	}
	return ""
}

func podSetsIn(groups []group) (podSets []string) {
	for _, g := range groups {
		podSets = append(podSets, g.podSets...)
	}
	return podSets
}

// usesAny reports whether a pod set requests, or is charged for, one of resources.
// An empty list stands for all.
func usesAny(resources []corev1.ResourceName, podSet *kueue.PodSet, assigned kueue.PodSetAssignment) bool {
	requests := podresource.PodRequests(&corev1.Pod{Spec: podSet.Template.Spec}, podresource.PodResourcesOptions{})
	return len(resources) == 0 || slices.ContainsFunc(resources, func(name corev1.ResourceName) bool {
		requested, charged := requests[name], assigned.ResourceUsage[name]
		return !requested.IsZero() || !charged.IsZero()
	})
}

func alike(policy *kueue.ProvisioningRequestConfigPodSetMergePolicy, a, b *corev1.PodTemplateSpec) bool {
	switch ptr.Deref(policy, "") {
	case kueue.IdenticalPodTemplates:
		return equality.Semantic.DeepEqual(a, b)
	case kueue.IdenticalWorkloadSchedulingRequirements:
		return equality.Semantic.DeepEqual(schedulingRequirements(&a.Spec), schedulingRequirements(&b.Spec))
	}
	return false
}

// schedulingRequirements returns the part of spec that says which nodes its Pods need.
func schedulingRequirements(spec *corev1.PodSpec) corev1.PodSpec {
	requestsOf := func(containers []corev1.Container) (slim []corev1.Container) {
		for _, c := range containers {
			slim = append(slim, corev1.Container{RestartPolicy: c.RestartPolicy, Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests}})
		}
		return slim
	}
	return corev1.PodSpec{
		InitContainers: requestsOf(spec.InitContainers),
		Containers:     requestsOf(spec.Containers),
		Resources:      spec.Resources,
		Overhead:       spec.Overhead,
		ResourceClaims: spec.ResourceClaims,
		NodeSelector:   spec.NodeSelector,
		Tolerations:    spec.Tolerations,
		Affinity:       spec.Affinity,
	}
}
