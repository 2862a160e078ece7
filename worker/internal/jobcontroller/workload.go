package jobcontroller

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// wantedName is the name of the Workload that job asks for, or would be given.
func wantedName(job jobs.Job) string { return jobs.WantedWorkload(job.Kind(), job.Object()) }

// serves reports whether wl is job's Workload, or may become it.
func serves(wl *kueue.Workload, job jobs.Job) bool {
	object := job.Object()
	prebuilt, fence := jobs.PrebuiltName(object), jobs.Fence(object)
	switch {
	case prebuilt == "":
		return jobs.Owns(job, wl)
	case prebuilt != wl.Name, fence != "" && fence != wl.UID:
		return false
	case jobs.HasOwner(wl):
		return jobs.Owns(job, wl)
	case workload.IsCopy(wl):
		// What an operator makes for the job may have inherited its marks.
		return metav1.GetControllerOf(object) == nil
	}
	return object.GetDeletionTimestamp() == nil && wl.DeletionTimestamp == nil && !workload.IsFinished(wl)
}

// choose picks job's Workload among those that it owns or names. A second one that
// it owns, and that could hold quota, is surplus.
func choose(job jobs.Job, candidates []*kueue.Workload) (chosen, surplus *kueue.Workload) {
	rank := func(wl *kueue.Workload) int {
		switch {
		case workload.IsFinished(wl):
			return 2
		case workload.IsReserved(wl):
			return 0
		}
		return 1
	}
	for _, wl := range slices.SortedFunc(slices.Values(candidates), func(a, b *kueue.Workload) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name))
	}) {
		switch {
		case chosen == nil && serves(wl, job):
			chosen = wl
		case jobs.Owns(job, wl) && !workload.IsFinished(wl):
			surplus = wl
		}
	}
	return chosen, surplus
}

// outranks reports whether rival has a better claim than job to a Workload that
// both name. A hub's copy has no owner to settle that, and must not run twice.
func outranks(rival, job jobs.Job) bool {
	if rival.Suspended() != job.Suspended() {
		return job.Suspended()
	}
	a, b := rival.Object(), job.Object()
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), strings.Compare(a.GetName(), b.GetName())) < 0
}

// provide creates the Workload of a job that has none, or says what stands in the way.
func (s situation) provide() step {
	object, name := s.job.Object(), wantedName(s.job)
	switch {
	case jobs.FromHub(object) && jobs.PrebuiltName(object) != "":
		// The hub's two writes reach our caches in either order.
		return step{}
	case s.taken:
		return step{notice: warn(reasonWorkloadTaken,
			"The job waits, because Workload %q has finished or belongs to something else. It goes on once that Workload is replaced or gone.", name)}
	case jobs.PrebuiltName(object) != "":
		return step{notice: inform(reasonWorkloadNotFound, "The job waits for its prebuilt Workload %q to be created.", name)}
	case s.job.Fault().Blocks:
		return step{}
	case s.priority.missing != notice{}:
		return step{notice: s.priority.missing}
	}

	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: name, Finalizers: []string{kueue.ResourceInUseFinalizerName}},
		Spec:       kueue.WorkloadSpec{PodSets: s.job.PodSets()},
	}
	for _, key := range s.labelsToCopy {
		if value, set := object.GetLabels()[key]; set {
			metav1.SetMetaDataLabel(&wl.ObjectMeta, key, value)
		}
	}
	for key, value := range object.GetAnnotations() {
		if key == kueue.AdmissionGatedByAnnotation || strings.HasPrefix(key, kueue.ProvisioningRequestAnnotationPrefix) {
			metav1.SetMetaDataAnnotation(&wl.ObjectMeta, key, value)
		}
	}
	jobs.Own(s.job, wl)
	s.copySettings(wl)
	return step{create: wl}
}

// adopted returns the Workload with all the job's parts as its owners, or nil if it needs no more.
func (s situation) adopted() *kueue.Workload {
	if workload.IsCopy(s.wl) || jobs.HasOwner(s.wl) && (workload.IsFinished(s.wl) || s.wl.DeletionTimestamp != nil || !jobs.RefTo(s.job).Group) {
		return nil
	}
	if wl := s.wl.DeepCopy(); jobs.Own(s.job, wl) {
		return wl
	}
	return nil
}

// refreshed returns the Workload with what the job's labels and annotations say now.
func (s situation) refreshed() *kueue.Workload {
	wl := s.wl.DeepCopy()
	s.copySettings(wl)
	// Gates are only ever removed, so one that was lifted on the Workload stays lifted.
	kept := slices.DeleteFunc(workload.AdmissionGates(wl), func(gate string) bool {
		return !slices.Contains(workload.AdmissionGates(s.job.Object()), gate)
	})
	switch {
	case len(kept) == len(workload.AdmissionGates(wl)):
	case len(kept) == 0:
		delete(wl.Annotations, kueue.AdmissionGatedByAnnotation)
	default:
		wl.Annotations[kueue.AdmissionGatedByAnnotation] = strings.Join(kept, ",")
	}
	return wl
}

func (s situation) copySettings(wl *kueue.Workload) {
	if s.hasTrees && !workload.IsReserved(wl) {
		copyLeafLabels(s.job.Object(), wl)
	}
	// No webhook guards the annotation of a job without a queue, or a write to a job's status.
	if submitter := s.job.Object().GetAnnotations()[regatta.SubmitterAnnotation]; submitter != "" && wl.Spec.QueueName == "" &&
		(wl.UID == "" || jobs.QueueName(s.job.Object()) != "") {
		metav1.SetMetaDataAnnotation(&wl.ObjectMeta, regatta.SubmitterAnnotation, submitter)
	}
	wl.Spec.QueueName = jobs.QueueName(s.job.Object())
	wl.Spec.MaximumExecutionTimeSeconds = jobs.MaxExecutionSeconds(s.job.Object())
	if s.priority != nil && s.priority.missing == (notice{}) {
		wl.Spec.Priority, wl.Spec.PriorityClassRef = &s.priority.value, s.priority.class
	}
}

// copyLeafLabels gives wl the labels by which job may name its leaves, and takes back those that it no
// longer has. A tree may come later than the job. Its name is a label's value, and so has no prefix.
func copyLeafLabels(job metav1.Object, wl *kueue.Workload) {
	for key := range strings.FieldsSeq(wl.Annotations[regatta.CopiedLabelsAnnotation]) {
		delete(wl.Labels, key)
	}
	delete(wl.Annotations, regatta.CopiedLabelsAnnotation)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(job.GetLabels())), func(key string) bool { return strings.Contains(key, "/") })
	for _, key := range keys {
		metav1.SetMetaDataLabel(&wl.ObjectMeta, key, job.GetLabels()[key])
	}
	if len(keys) > 0 {
		metav1.SetMetaDataAnnotation(&wl.ObjectMeta, regatta.CopiedLabelsAnnotation, strings.Join(keys, " "))
	}
}
