package simulation

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const check = "fleet"

var hubQueue = &kueue.ClusterQueue{Spec: kueue.ClusterQueueSpec{
	AdmissionChecksStrategy: &kueue.AdmissionChecksStrategy{AdmissionChecks: []kueue.AdmissionCheckStrategyRule{{Name: check}}},
}}

// submission is a Job that a user created on the hub.
type submission struct {
	name, workload string
	uid            types.UID

	// only is the one worker that its selector allows, if it has one.
	only *worker

	// workloads are the UIDs of all Workloads that it has had.
	workloads []types.UID
}

func (s *sim) submit(name string) {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: batchv1.JobSpec{
			Suspend: new(true), ManagedBy: new(kueue.MultiKueueControllerName), Parallelism: new(int32(2)),
			TTLSecondsAfterFinished: new(int32(0)),
			Template:                corev1.PodTemplateSpec{Spec: corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(gracePeriod.Seconds()))}},
		},
	}
	if s.chance(3) {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, kueue.JobMinParallelismAnnotation, "1")
	}
	if s.chance(3) {
		metav1.SetMetaDataAnnotation(&job.Spec.Template.ObjectMeta, kueue.PodSetRequiredTopologyAnnotation, "rack")
	}
	var only *worker
	if s.chance(6) {
		only = pick(s, s.workers...)
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, regatta.ClusterSelectorAnnotation, "name="+only.name)
	}
	s.hub.create(job)
	s.jobs = append(s.jobs, &submission{name: name, uid: job.UID, workload: jobs.WorkloadName(jobs.Batch, job), only: only})
	s.logf("user: creates Job %s %v, whose Workload is %s", name, job.Annotations, s.jobs[len(s.jobs)-1].workload)
}

// onHub returns the submission's Job and Workload, where they exist.
func (s *sim) onHub(sub *submission) (*batchv1.Job, *kueue.Workload) {
	job := s.hub.job(sub.name)
	if job != nil && job.UID != sub.uid {
		job = nil
	}
	return job, s.hub.workload(sub.workload)
}

// hubSteps models what a hub does as any cluster would: its queues, its Workloads'
// lifecycle and its job controller.
func (s *sim) hubSteps(steps []step) []step {
	for _, sub := range s.jobs {
		if what, do := s.hubStep(sub); do != nil {
			steps = append(steps, func() {
				s.logf("hub queues: %s %s", what, sub.workload)
				do()
			})
		}
	}
	return steps
}

func (s *sim) hubStep(sub *submission) (string, step) {
	object, wl := s.onHub(sub)
	job := read(object)
	change := func(transition func(*kueue.Workload)) step { return func() { edit(s.hub, wl, transition) } }
	switch {
	case wl == nil && (job == nil || job.Outcome().Final):
		return "", nil
	case wl == nil && !job.Suspended():
		return "stop the Job of", s.apply(job.Stop(nil))
	case wl == nil:
		return "create", func() { s.createWorkload(sub, object) }
	case job == nil && wl.OwnerReferences == nil && !workload.IsFinished(wl) && !workload.RunsRemotely(wl):
		return "finish the orphaned", change(func(wl *kueue.Workload) { workload.Finish(wl, kueue.WorkloadFinishedReasonOwnerNotFound, "", s.now) })
	case job == nil && wl.OwnerReferences != nil && wl.DeletionTimestamp == nil:
		return "delete the ownerless", func() { s.hub.remove(wl) }
	case len(wl.Finalizers) > 0 && (workload.IsFinished(wl) || wl.DeletionTimestamp != nil && !workload.RunsRemotely(wl)):
		return "drop the finalizer of", change(func(wl *kueue.Workload) { wl.Finalizers = nil })
	case workload.IsFinished(wl) || job == nil:
		return "", nil
	case job.Outcome().Final:
		return "finish", change(func(wl *kueue.Workload) { workload.Finish(wl, string(job.Outcome().Result), "", s.now) })
	case wl.DeletionTimestamp != nil:
		return "", nil
	case workload.IsActive(wl) && workload.CheckIn(wl, kueue.CheckStateRejected) != nil:
		return "deactivate the rejected", change(func(wl *kueue.Workload) { s.deactivate(wl) })
	case workload.IsStopping(wl) && !job.Suspended():
		return "stop the Job of", s.apply(job.Stop(wl.Spec.PodSets))
	case workload.IsStopping(wl) && (workload.RunsRemotely(wl) || job.Active()):
		return "", nil
	case workload.IsStopping(wl) && len(job.Stop(wl.Spec.PodSets)) > 0:
		return "restore the Job of", s.apply(job.Stop(wl.Spec.PodSets))
	case workload.IsStopping(wl):
		return "release", change(func(wl *kueue.Workload) { workload.Release(wl, s.now) })
	case workload.IsAdmitted(wl) && job.Suspended():
		return "start the Job of", s.apply(job.Start(wl.Spec.PodSets))
	case s.settings.Dispatcher == placement.External && race.Racing(wl, check) && len(wl.Status.NominatedClusterNames) < len(s.workers):
		return "nominate one more worker for", change(s.nominateExternally)
	case workload.MayQueue(wl):
		return "reserve", change(s.reserve)
	case !workload.IsReserved(wl) && workload.IsActive(wl) && !workload.RequeueAt(wl).After(s.now):
		return "requeue", change(func(wl *kueue.Workload) { workload.Requeue(wl, kueue.WorkloadBackoffFinished, "", s.now) })
	}
	return "", nil
}

func (s *sim) hubTimers(consider func(time.Time)) {
	for _, wl := range s.hub.workloads() {
		if at := workload.RequeueAt(wl); at.After(s.now) {
			consider(at)
		}
	}
}

func (s *sim) apply(edits []jobs.Edit) step {
	return func() { s.hub.update(edits[0].After) }
}

func (s *sim) createWorkload(sub *submission, job *batchv1.Job) {
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: sub.workload, Finalizers: []string{kueue.ResourceInUseFinalizerName},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, jobs.Batch.GVK())},
		},
		Spec: kueue.WorkloadSpec{QueueName: "queue", PodSets: read(job).PodSets()},
	}
	s.hub.create(wl)
	sub.workloads = append(sub.workloads, wl.UID)
}

func (s *sim) reserve(wl *kueue.Workload) {
	count := wl.Spec.PodSets[0].Count
	if least := wl.Spec.PodSets[0].MinCount; least != nil {
		count = pick(s, *least, count)
	}
	admission := admissionOf(count)
	if needsRack(wl) {
		admission.PodSetAssignments[0].DelayedTopologyRequest = new(kueue.DelayedTopologyRequestStatePending)
	}
	workload.Reserve(wl, admission, hubQueue, s.now)
}

func needsRack(wl *kueue.Workload) bool { return wl.Spec.PodSets[0].TopologyRequest.Required != nil }

func admissionOf(count int32) *kueue.Admission {
	return &kueue.Admission{ClusterQueue: "queue", PodSetAssignments: []kueue.PodSetAssignment{{
		Name: kueue.DefaultPodSetName, Count: &count,
		Flavors:       map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourceCPU: flavor},
		ResourceUsage: corev1.ResourceList{corev1.ResourceCPU: cpus(count)},
	}}}
}

func (s *sim) deactivate(wl *kueue.Workload) {
	wl.Spec.Active = new(false)
	workload.EvictInactive(wl, s.now)
}

func (s *sim) reactivateAll() {
	for _, wl := range s.hub.workloads() {
		if !workload.IsActive(wl) {
			s.logf("user: activates %s", wl.Name)
			edit(s.hub, wl, func(wl *kueue.Workload) { wl.Spec.Active = nil })
		}
	}
}
