package race

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// admittedPodSets returns wl's pod sets at the counts that the hub is charged for.
// Both copies are built from them, so a worker can run no more than that.
func admittedPodSets(wl *kueue.Workload) []kueue.PodSet {
	podSets := make([]kueue.PodSet, len(wl.Spec.PodSets))
	for i := range podSets {
		podSet := &podSets[i]
		wl.Spec.PodSets[i].DeepCopyInto(podSet)
		podSet.Count = admittedCount(wl, podSet)
		if ptr.Deref(podSet.MinCount, 0) >= podSet.Count {
			podSet.MinCount = nil
		}
	}
	return podSets
}

func admittedCount(wl *kueue.Workload, podSet *kueue.PodSet) int32 {
	if admission := wl.Status.Admission; admission != nil {
		for _, assignment := range admission.PodSetAssignments {
			if assignment.Name == podSet.Name {
				return ptr.Deref(assignment.Count, podSet.Count)
			}
		}
	}
	return podSet.Count
}

// workloadCopy returns the copy that competes for the next attempt. Its gate is
// closed, so a worker admits it if it fits but preempts nobody until it is told to.
func (d *decision) workloadCopy() *kueue.Workload {
	remote := &kueue.Workload{ObjectMeta: jobs.PortableMeta(d.wl), Spec: *d.wl.Spec.DeepCopy()}
	remote.Spec.PodSets = admittedPodSets(d.wl)
	remote.Spec.PreemptionGates = []kueue.PreemptionGate{{Name: kueue.MultiKueuePreemptionGate}}
	d.Hub.mark(remote, d.wl, d.record.Attempt+1)
	// A worker cannot know which kinds other controllers serve there.
	if kind := d.Job.Kind(); !kind.Traits().External {
		remote.Annotations[regatta.JobKindAnnotation] = kind.GVK().GroupKind().String()
	}
	workload.RequireFlavors(remote, d.Flavors)
	return remote
}

// groundwork returns what the hub has to create on s before a copy can queue there.
func (d *decision) groundwork(s *site) []jobs.Object {
	if !s.Prospect.Unprepared {
		return nil
	}
	meta := func(namespace, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{kueue.MultiKueueOriginLabel: d.Hub.Origin}}
	}
	namespace := &corev1.Namespace{ObjectMeta: meta("", d.wl.Namespace)}
	for _, key := range d.Policy.Namespaces.Labels {
		if value, set := d.NamespaceLabels[key]; set {
			namespace.Labels[key] = value
		}
	}
	return []jobs.Object{namespace, &kueue.LocalQueue{
		ObjectMeta: meta(d.wl.Namespace, d.wl.Spec.QueueName),
		Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(d.Policy.Namespaces.ClusterQueue)},
	}}
}

// jobCopy returns the parts of the copy of job that runs under the Workload copy on record.
func (h Hub) jobCopy(job jobs.Job, wl *kueue.Workload, record Record) []jobs.Object {
	return h.markParts(job.Copy(admittedPodSets(wl)), wl, record)
}

func (h Hub) markParts(parts []jobs.Object, wl *kueue.Workload, record Record) []jobs.Object {
	for _, part := range parts {
		h.mark(part, wl, record.Attempt)
		part.SetAnnotations(labels.Merge(part.GetAnnotations(), labels.Set{
			regatta.WorkloadUIDAnnotation: string(record.Copy), kueue.PrebuiltWorkloadAnnotation: wl.Name,
		}))
		// Older Kueue reads the label alone.
		if len(wl.Name) <= validation.LabelValueMaxLength {
			part.SetLabels(labels.Merge(part.GetLabels(), labels.Set{kueue.PrebuiltWorkloadLabel: wl.Name}))
		}
	}
	return parts
}

func (h Hub) mark(remote metav1.Object, wl *kueue.Workload, attempt int) {
	remote.SetLabels(labels.Merge(remote.GetLabels(), labels.Set{kueue.MultiKueueOriginLabel: h.Origin}))
	remote.SetAnnotations(labels.Merge(remote.GetAnnotations(), labels.Set{
		regatta.HubAnnotation: string(h.ID), regatta.HubUIDAnnotation: string(wl.UID), regatta.AttemptAnnotation: strconv.Itoa(attempt),
	}))
}

// alteration names what in remote is no longer the hub's word, or returns "".
// Copies also differ for innocent reasons, such as another cluster's defaults, so
// it compares only what decides where and how much is charged. A copy that is
// running may have been admitted, at a lower count, before the hub was restored.
func alteration(remote, wl *kueue.Workload, running bool) string {
	if remote.Spec.QueueName != wl.Spec.QueueName {
		return "queue"
	}
	if len(remote.Spec.PodSets) != len(wl.Spec.PodSets) {
		return "pod sets"
	}
	if required, _ := workload.RequiredFlavors(remote); !running && wl.Status.Admission != nil && isMarked(remote) {
		if charged, _ := required.Departure(wl.Status.Admission); charged != "" {
			return "flavors"
		}
	}
	for i := range wl.Spec.PodSets {
		ours, theirs := &wl.Spec.PodSets[i], &remote.Spec.PodSets[i]
		least, most := admittedCount(wl, ours), admittedCount(wl, ours)
		if running {
			least = min(least, ptr.Deref(ours.MinCount, ours.Count))
		}
		if !isMarked(remote) {
			// Kueue sends the full count, whatever the hub admitted.
			most = ours.Count
		}
		switch {
		case theirs.Count < least || theirs.Count > most:
			return "count"
		case !sameRequests(&ours.Template.Spec, &theirs.Template.Spec):
			return "requests"
		}
	}
	return ""
}

func sameRequests(a, b *corev1.PodSpec) bool {
	same := func(a, b corev1.Container) bool { return equality.Semantic.DeepEqual(a.Resources, b.Resources) }
	return slices.EqualFunc(a.Containers, b.Containers, same) && slices.EqualFunc(a.InitContainers, b.InitContainers, same)
}
