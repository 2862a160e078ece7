package workload

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gopkg.in/inf.v0"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// Surroundings is what a Pod's requests depend on, apart from the Pod.
type Surroundings struct {
	// Overhead is that of the Pod's RuntimeClass.
	Overhead corev1.ResourceList

	// LimitRanges are those of the Pod's namespace.
	LimitRanges []corev1.LimitRange

	// Claims holds the ResourceClaimTemplates that the Pod names, if they exist.
	Claims map[string]resourcev1.DeviceClaim

	// Rules say how requests become charges.
	Rules config.Resources
}

// PodRequests returns what quota is charged for one Pod with that spec, exactly and
// unrounded. An error says why no such Pod may run, and what to change.
func PodRequests(spec *corev1.PodSpec, around Surroundings) (corev1.ResourceList, error) {
	pod := withResourcesOf(spec, around.Overhead)
	// Before any arithmetic, which would spell out all the digits of 1e999999999.
	if err := checkRange(pod); err != nil {
		return nil, err
	}
	applyDefaults(pod, around.LimitRanges)
	if err := checkLimits(pod, around.LimitRanges); err != nil {
		return nil, err
	}

	requests := podresource.PodRequests(pod, podresource.PodResourcesOptions{})
	devices, err := claimedDevices(spec, around)
	if err != nil {
		return nil, err
	}
	charges := transform(requests, around.Rules)
	for name, quantity := range devices {
		add(charges, name, quantity)
	}
	return charges, nil
}

// NodeRequests returns what one Pod with that spec takes of its node, whatever
// quota is charged for it.
func NodeRequests(spec *corev1.PodSpec, around Surroundings) (corev1.ResourceList, error) {
	pod := withResourcesOf(spec, around.Overhead)
	if err := checkRange(pod); err != nil {
		return nil, err
	}
	applyDefaults(pod, around.LimitRanges)
	return podresource.PodRequests(pod, podresource.PodResourcesOptions{}), nil
}

// PodTotals returns the requests and the limits of one Pod with that spec.
// A container without a limit counts with its request, the least that it may use.
func PodTotals(spec *corev1.PodSpec, around Surroundings) (requests, limits corev1.ResourceList) {
	pod := withResourcesOf(spec, around.Overhead)
	if checkRange(pod) != nil {
		// No such Pod is admitted.
		return nil, nil
	}
	applyDefaults(pod, around.LimitRanges)
	for container := range containers(pod) {
		container.Resources.Limits = greatest(container.Resources.Limits, container.Resources.Requests)
	}
	return podresource.PodRequests(pod, podresource.PodResourcesOptions{}), podresource.PodLimits(pod, podresource.PodResourcesOptions{})
}

// ContainerResources returns those of each container, with the defaults of ranges.
// There are none for a Pod that states its resources as a whole.
func ContainerResources(spec *corev1.PodSpec, ranges []corev1.LimitRange) (all []corev1.ResourceRequirements) {
	pod := withResourcesOf(spec, nil)
	if spec.Resources != nil || checkRange(pod) != nil {
		return nil
	}
	applyDefaults(pod, ranges)
	for container := range containers(pod) {
		all = append(all, container.Resources)
	}
	return all
}

// withResourcesOf returns a Pod that has a copy of spec's resources and little else.
func withResourcesOf(spec *corev1.PodSpec, classOverhead corev1.ResourceList) *corev1.Pod {
	slim := func(containers []corev1.Container) []corev1.Container {
		slimmed := make([]corev1.Container, len(containers))
		for i, c := range containers {
			slimmed[i] = corev1.Container{Name: c.Name, RestartPolicy: c.RestartPolicy, Resources: *c.Resources.DeepCopy()}
		}
		return slimmed
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: slim(spec.InitContainers),
		Containers:     slim(spec.Containers),
		Resources:      spec.Resources.DeepCopy(),
		Overhead:       spec.Overhead,
	}}
	if len(pod.Spec.Overhead) == 0 {
		pod.Spec.Overhead = classOverhead
	}
	return pod
}

// transform applies the exclusions and transformations of rules. An output is never
// an input again, so the order of the transformations does not matter.
func transform(requests corev1.ResourceList, rules config.Resources) corev1.ResourceList {
	charges := make(corev1.ResourceList, len(requests))
	for name, quantity := range requests {
		if slices.ContainsFunc(rules.ExcludeResourcePrefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }) {
			continue
		}
		rule := find(rules.Transformations, func(t *config.ResourceTransformation) bool { return t.Input == name })
		if rule == nil || rule.Strategy != config.Replace {
			add(charges, mappedDeviceResource(name, rules), quantity)
		}
		if rule == nil {
			continue
		}
		if multiplier, ok := requests[rule.MultiplyBy]; ok {
			quantity = product(quantity, multiplier)
		}
		for output, factor := range rule.Outputs {
			add(charges, output, product(quantity, factor))
		}
	}
	return charges
}

// product keeps b's format, so that a count of 4Gi reads as memory.
func product(a, b resource.Quantity) resource.Quantity {
	return *resource.NewDecimalQuantity(*new(inf.Dec).Mul(a.AsDec(), b.AsDec()), b.Format)
}

func add(list corev1.ResourceList, name corev1.ResourceName, quantity resource.Quantity) {
	sum := list[name].DeepCopy()
	sum.Add(quantity)
	list[name] = sum
}

// checkRange refuses a quantity that would lower a sum, or that nothing can hold.
func checkRange(pod *corev1.Pod) error {
	check := func(whose string, lists ...corev1.ResourceList) error {
		for _, list := range lists {
			for _, name := range sortedNames(list) {
				switch quantity := list[name]; {
				case quantity.Sign() < 0:
					return fmt.Errorf("%s has a negative amount of %q; make it zero or more", whose, name)
				case !(quantity.AsApproximateFloat64() <= math.MaxInt64): // Also true of NaN.
					return fmt.Errorf("%s has more %q than can be counted; check the unit", whose, name)
				}
			}
		}
		return nil
	}
	for whose, resources := range requirements(pod) {
		if err := check(whose, resources.Requests, resources.Limits); err != nil {
			return err
		}
	}
	return check("the Pod's overhead", pod.Spec.Overhead)
}

// sortedNames keeps messages the same from one evaluation to the next.
func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}
