package race

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/budget"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// story is a World being set up: a Job with quota on the hub, and two workers whose room is unknown.
type story struct {
	World
	job    *batchv1.Job
	w1, w2 *Site
	ledger placement.Ledger
}

func newStory() *story {
	s := &story{World: World{
		Now:    time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		Hub:    Hub{Origin: "origin", ID: "hub", OnWorkerLost: config.WorkerLostRequeue, LostTimeout: 15 * time.Minute},
		Served: true, Check: "fleet", Memory: &Memory{},
	}}
	s.job = &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "train", UID: "job", Annotations: map[string]string{}},
		Spec:       batchv1.JobSpec{Suspend: new(true), ManagedBy: new(kueue.MultiKueueControllerName)},
	}
	s.Job = read(s.job)
	s.Workload = &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: "job-train", UID: "workload",
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s.job, jobs.Batch.GVK())},
		},
		Spec: kueue.WorkloadSpec{QueueName: "queue", PodSets: s.Job.PodSets()},
	}
	workload.SetCheck(s.Workload, kueue.AdmissionCheckState{Name: s.Check, State: kueue.CheckStatePending}, s.Now)
	workload.Reserve(s.Workload, &kueue.Admission{}, nil, s.Now)
	for _, name := range []string{"w1", "w2"} {
		s.Sites = append(s.Sites, Site{Name: name, Contact: Connected, Member: true, Since: s.Now})
		s.ledger.Open(name).See(placement.Blind)
	}
	s.w1, s.w2 = &s.Sites[0], &s.Sites[1]
	return s
}

func (s *story) decide() Plan {
	plan, _ := Consult(&s.ledger, types.NamespacedName{Namespace: "team", Name: "job-train"}, &s.World)
	return plan
}

// provision has site's queue ask for nodes, and site reserve quota for the job.
func (s *story) provision(site *Site) {
	cq := &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "queue"}, Spec: kueue.ClusterQueueSpec{
		AdmissionChecksStrategy: &kueue.AdmissionChecksStrategy{AdmissionChecks: []kueue.AdmissionCheckStrategyRule{{Name: "nodes"}}},
	}}
	book := s.ledger.Book(site.Name)
	book.SetClusterQueue(cq, false, s.Now)
	book.SetLocalQueue(&kueue.LocalQueue{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "queue"}, Spec: kueue.LocalQueueSpec{ClusterQueue: "queue"},
	}, false)
	book.SetAdmissionCheck(&kueue.AdmissionCheck{
		ObjectMeta: metav1.ObjectMeta{Name: "nodes"}, Spec: kueue.AdmissionCheckSpec{ControllerName: kueue.ProvisioningRequestControllerName},
	}, false)
	workload.Reserve(s.offer(site), &kueue.Admission{}, cq, s.Now)
	book.SetCopy(site.Copy, false, s.Now)
}

// offerAgain has the hub remember that site has taken two copies.
func (s *story) offerAgain(site *Site) {
	for range 2 {
		offer := Call{Worker: site.Name, Verb: Offer, Object: s.Workload}
		s.Memory.Began(offer, s.Now)
		s.Memory.Ended(offer, Result{}, s.Now)
	}
	s.Memory.Decided()
}

// finish has the job complete on site, and the hub store that.
func (s *story) finish(site *Site) {
	condition(s.run(site), batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
	workload.Finish(s.Workload, kueue.WorkloadFinishedReasonSucceeded, "", s.Now)
}

func read(job jobs.Object) jobs.Job {
	read, err := jobs.Batch.Read(job)
	if err != nil {
		panic(err)
	}
	return read
}

func (s *story) offer(site *Site) *kueue.Workload {
	site.Copy = (&decision{World: s.World, wl: s.Workload}).workloadCopy()
	site.Copy.UID = types.UID("copy-" + site.Name)
	s.Workload.Status.NominatedClusterNames = append(s.Workload.Status.NominatedClusterNames, site.Name)
	return site.Copy
}

func (s *story) admit(site *Site) { workload.Reserve(s.offer(site), &kueue.Admission{}, nil, s.Now) }

func (s *story) decline(site *Site, why workload.Pending) {
	workload.SetPending(s.offer(site), why, nil, s.Now)
}

// runUnrecorded has the job run on site, though the hub's Workload does not say so.
func (s *story) runUnrecorded(site *Site) *batchv1.Job {
	s.admit(site)
	remote := s.Hub.jobCopy(s.Job, s.Workload, Record{Attempt: 1, Copy: site.Copy.UID})[0].(*batchv1.Job)
	remote.UID, remote.Spec.Suspend = "remote-job", new(false)
	site.Job = read(remote)
	return remote
}

func (s *story) run(site *Site) *batchv1.Job {
	remote := s.runUnrecorded(site)
	s.Workload = s.decide().Workload
	s.job.Spec.Suspend = new(false)
	return remote
}

// sight answers a look at site with what its caches show, and these Pods.
func (s *story) sight(site *Site, pods ...Pod) {
	call := Call{Worker: site.Name, Verb: Look, cached: site.View, run: RecordOf(s.Workload).Copy}
	s.Memory.Began(call, s.Now)
	s.Memory.Ended(call, Result{Sighting: &Sighting{View: site.View, Pods: pods}}, s.Now)
}

// loseKind has the hub read the job's kind no longer, here or on a worker.
func (s *story) loseKind() {
	s.Served, s.Unreadable, s.Job, s.w1.Job, s.w2.Job = false, true, nil, nil, nil
}

func (s *story) evict() { workload.Preempt(s.Workload, kueue.InClusterQueueReason, "", s.Now) }

func (s *story) wait(d time.Duration) { s.Now = s.Now.Add(d) }

// delayed returns an admission whose place in a topology is yet to be found.
func delayed() *kueue.Admission {
	return &kueue.Admission{PodSetAssignments: []kueue.PodSetAssignment{{
		Name: kueue.DefaultPodSetName, DelayedTopologyRequest: new(kueue.DelayedTopologyRequestStatePending),
	}}}
}

func unmark(objects ...metav1.Object) {
	for _, object := range objects {
		object.SetAnnotations(nil)
	}
}

func condition(job *batchv1.Job, kinds ...batchv1.JobConditionType) {
	for _, kind := range kinds {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue})
	}
}

// summary lists what a plan does.
func (s *story) summary(plan Plan) string {
	var parts []string
	for _, edit := range plan.JobEdits {
		parts = append(parts, fmt.Sprintf("job %q", read(edit.After).Outcome().Result))
	}
	if wl := plan.Workload; wl != nil {
		if record := RecordOf(wl); record.reason != RecordOf(s.Workload).reason || record.Cluster != RecordOf(s.Workload).Cluster {
			parts = append(parts, strings.TrimSpace(record.reason+" "+record.Cluster))
		}
		if workload.IsEvicted(wl) && !workload.IsEvicted(s.Workload) {
			parts = append(parts, fmt.Sprintf("evicted with %d tries", RecordOf(wl).Tries))
		}
		if workload.IsFinished(wl) {
			parts = append(parts, "finished")
		}
		if workload.CheckIn(wl, kueue.CheckStateRejected) != nil {
			parts = append(parts, "rejected")
		}
	}
	for _, call := range plan.Calls {
		parts = append(parts, fmt.Sprintf("%s %s", call.Verb, call.Worker))
	}
	return strings.Join(parts, ", ")
}

func TestDecide(t *testing.T) {
	gated := workload.Pending{Reason: kueue.WorkloadWaitingForQuota, Gated: true}
	tooBig := workload.Pending{Reason: kueue.WorkloadExceedsMaxQuota}
	noRack := workload.Pending{Reason: kueue.WorkloadTopologyPlacementFailed}
	stuckPod := func(s *story) {
		s.run(s.w1)
		s.evict()
		due := s.Now
		s.w1.View = View{}
		s.wait(s.Hub.LostTimeout)
		s.sight(s.w1, Pod{Name: "train-x", Due: due})
	}
	for _, test := range []struct {
		name  string
		setUp func(*story)
		want  string
	}{
		{"one worker is offered the job", func(*story) {}, "offer w1"},
		{"a dawdler is hedged", func(s *story) { s.offer(s.w1); s.wait(3 * time.Second) }, "offer w2"},
		{"an old fault does not make a new offer late", func(s *story) {
			offer := Call{Worker: "w1", Verb: Offer, Object: s.Workload}
			s.Memory.Began(offer, s.Now)
			s.Memory.Ended(offer, Result{Reply: Faulted}, s.Now)
			s.Memory.Decided()
			s.wait(time.Minute)
			s.Memory.Began(offer, s.Now)
			s.Workload.Status.NominatedClusterNames = []string{"w1"}
		}, ""},
		{"quota alone wins nothing", func(s *story) {
			remote := s.offer(s.w1)
			workload.SetCheck(remote, kueue.AdmissionCheckState{Name: "nodes", State: kueue.CheckStatePending}, s.Now)
			workload.Reserve(remote, &kueue.Admission{}, nil, s.Now)
		}, ""},
		{"nor does a copy that is yet to be placed", func(s *story) { workload.Reserve(s.offer(s.w1), delayed(), nil, s.Now) }, ""},
		{"a worker without a rack for it is hedged", func(s *story) { s.decline(s.w1, noRack) }, "offer w2"},
		{"the first admitted wins", func(s *story) { s.admit(s.w2); s.wait(time.Second); s.admit(s.w1) }, "Placed w2, launch w2, discard w1"},
		{"no winner before each worker was asked", func(s *story) { s.admit(s.w1); s.w2.Contact = Connecting }, ""},
		{"the wrong managedBy is rejected", func(s *story) { s.job.Spec.ManagedBy = nil }, "rejected"},

		{"a job of an unreadable kind is neither offered nor rejected", (*story).loseKind, ""},
		{"its waiting copy is taken back", func(s *story) { s.decline(s.w1, noRack); s.loseKind() }, "withdraw w1"},
		{"but not one that Kueue made", func(s *story) { s.decline(s.w1, noRack); unmark(s.w1.Copy); s.loseKind() }, ""},
		{"nor one that may have a run", func(s *story) { s.runUnrecorded(s.w1); s.loseKind() }, ""},
		{"its run is left alone, even when evicted", func(s *story) { s.run(s.w1); s.evict(); s.loseKind() }, ""},

		{"a provisioning worker is not dawdling", func(s *story) { s.provision(s.w1); s.wait(14 * time.Minute) }, ""},
		{"until its time is up", func(s *story) { s.provision(s.w1); s.wait(15 * time.Minute) }, "offer w2"},
		{"or its request fails", func(s *story) {
			s.provision(s.w1)
			workload.Evict(s.w1.Copy, kueue.WorkloadEvictedByAdmissionCheck, "", s.Now)
			s.wait(time.Minute)
		}, "offer w2"},
		{"a second turn is twice as long", func(s *story) { s.offerAgain(s.w1); s.provision(s.w1); s.wait(29 * time.Minute) }, ""},
		{"but ends too", func(s *story) { s.offerAgain(s.w1); s.provision(s.w1); s.wait(30 * time.Minute) }, "offer w2"},
		{"a blip ends no turn", func(s *story) { s.provision(s.w1); s.w1.Contact = Silent }, ""},
		{"a longer silence does", func(s *story) { s.provision(s.w1); s.w1.Contact = Silent; s.wait(time.Minute) }, "offer w2"},
		{"a selector narrows the choice", func(s *story) {
			s.job.Annotations[regatta.ClusterSelectorAnnotation], s.w2.Labels = "zone=b", map[string]string{"zone": "b"}
		}, "offer w2"},
		{"and never widens it", func(s *story) {
			s.job.Annotations[regatta.ClusterSelectorAnnotation], s.w2.Labels, s.w2.Member = "zone=b", map[string]string{"zone": "b"}, false
		}, ""},
		{"a worker that lacks the kind is passed over", func(s *story) { s.w1.LacksKind = true }, "offer w2"},
		{"a cordon takes back even an admitted copy", func(s *story) { s.admit(s.w1); s.w1.Cordoned = true }, "offer w2, discard w1"},
		{"but leaves a run", func(s *story) { s.run(s.w1); s.w1.Cordoned = true }, ""},
		{"even if the worker is lost", func(s *story) { s.run(s.w1); s.w1.Cordoned, s.w1.Contact = true, Lost }, "WorkerUnreachable w1"},
		{"a drain waits for its time", func(s *story) { s.run(s.w1); s.w1.DrainAt = s.Now.Add(time.Second); s.sight(s.w1) }, ""},
		{"and uses no try", func(s *story) { s.run(s.w1); s.w1.DrainAt = s.Now; s.sight(s.w1) }, "evicted with 0 tries, stop w1"},
		{"a finished run is removed", func(s *story) { s.finish(s.w1) }, "discard w1"},
		{"or kept", func(s *story) { s.finish(s.w1); s.Policy.KeepFinishedFor.Duration = time.Hour }, ""},
		{"for a while", func(s *story) { s.finish(s.w1); s.Policy.KeepFinishedFor.Duration = time.Hour; s.wait(time.Hour) }, "discard w1"},
		{"an external dispatcher is waited for", func(s *story) { s.Hub.Dispatcher = placement.External }, ""},
		{"and obeyed", func(s *story) {
			s.Hub.Dispatcher, s.Workload.Status.NominatedClusterNames = placement.External, []string{"w2", "stranger"}
		}, "offer w2"},
		{"a copy for another flavor is replaced", func(s *story) {
			workload.RequireFlavors(s.offer(s.w1), workload.Flavors{"main": {"cpu": "spot"}})
			s.Workload.Status.Admission.PodSetAssignments = []kueue.PodSetAssignment{{
				Name: "main", Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{"cpu": "owned"},
			}}
		}, "withdraw w1"},

		{"the longest blocked gets the gate", func(s *story) { s.decline(s.w2, gated); s.wait(time.Second); s.decline(s.w1, gated) }, "set_gate w2"},
		{"room comes before preemption", func(s *story) { s.decline(s.w1, gated) }, "offer w2"},
		{"one gate is open at a time", func(s *story) {
			s.decline(s.w1, gated)
			s.decline(s.w2, gated)
			workload.SetGate(s.w2.Copy, kueue.MultiKueuePreemptionGate, kueue.PreemptionGatePositionOpen, s.Now)
		}, ""},

		{"a job that fits nowhere gives its quota back", func(s *story) {
			s.decline(s.w1, tooBig)
			s.decline(s.w2, tooBig)
			s.wait(settlingTime)
		}, "NotPlaced, evicted with 1 tries, withdraw w1, withdraw w2"},
		{"a misspelt member changes nothing", func(s *story) {
			s.decline(s.w1, tooBig)
			s.w2.Contact = Unregistered
			s.wait(settlingTime)
		}, "NotPlaced, evicted with 1 tries, withdraw w1"},
		{"a silent one is waited for", func(s *story) { s.decline(s.w1, tooBig); s.w2.Contact = Silent; s.wait(settlingTime) }, ""},
		{"but not for long, and at the cost of no try", func(s *story) {
			s.decline(s.w1, tooBig)
			s.w2.Contact = Silent
			s.wait(time.Minute)
		}, "evicted with 0 tries, withdraw w1"},

		{"an absence is confirmed first", func(s *story) { s.run(s.w1); s.w1.Copy = nil }, "look w1"},
		{"Pods that a late write left on the hub's Job are taken off it", func(s *story) {
			s.job.Status.Active = 2
			s.evict()
		}, `job ""`},
		{"unless they may be real", func(s *story) {
			s.job.Status.Active, s.w1.Contact = 2, Lost
			s.evict()
		}, ""},
		{"a deleted copy uses a try", func(s *story) { s.run(s.w1); s.w1.Copy = nil; s.sight(s.w1) }, "evicted with 1 tries, stop w1"},
		{"a preempted one does not", func(s *story) {
			s.run(s.w1)
			workload.Preempt(s.w1.Copy, kueue.InClusterQueueReason, "", s.Now)
			s.sight(s.w1)
		}, "evicted with 0 tries, stop w1"},
		{"nor does one whose nodes failed", func(s *story) {
			s.run(s.w1)
			workload.Evict(s.w1.Copy, kueue.WorkloadEvictedByNodeFailures, "", s.Now)
			s.sight(s.w1)
		}, "evicted with 0 tries, stop w1"},
		{"the priority is put back", func(s *story) { s.run(s.w1); s.w1.Copy.Spec.Priority = new(int32(9)) }, "amend w1"},
		{"a result beats an eviction", func(s *story) {
			condition(s.run(s.w1), batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
			s.evict()
		}, `job "Succeeded"`},
		{"a result without a job frees the quota", func(s *story) {
			condition(s.run(s.w1), batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
			s.Workload.OwnerReferences, s.Job = nil, nil
		}, "finished"},
		{"an announced result is not awaited for ever", func(s *story) {
			condition(s.run(s.w1), batchv1.JobFailureTarget)
			s.sight(s.w1)
		}, `job "Failed", PodNotTerminating w1`},
		{"a pause is not the worker's delay", func(s *story) { s.run(s.w1); s.w1.Job = nil; s.wait(time.Hour); s.sight(s.w1) }, "launch w1"},
		{"a deleted Job is not made again while the cache may bring its result", func(s *story) {
			s.run(s.w1)
			cached := s.w1.Job
			s.w1.Job = nil
			s.sight(s.w1)
			s.w1.Job = cached
		}, ""},
		{"a success outlives its deleted Job", func(s *story) {
			s.run(s.w1)
			workload.Finish(s.w1.Copy, kueue.WorkloadFinishedReasonSucceeded, "", s.Now)
			s.w1.Job = nil
			s.sight(s.w1)
		}, `job "Succeeded"`},

		{"silence moves nothing", func(s *story) { s.run(s.w1); s.w1.Contact = Silent }, ""},
		{"a loss requeues", func(s *story) { s.run(s.w1); s.w1.Contact = Lost }, "WrittenOff w1, evicted with 0 tries"},
		{"unless the job says to wait", func(s *story) {
			s.run(s.w1)
			s.w1.Contact, s.job.Annotations[regatta.OnWorkerLostAnnotation] = Lost, "Wait"
		}, "WorkerUnreachable w1"},
		{"or its policy does", func(s *story) { s.run(s.w1); s.w1.Contact, s.Policy.OnWorkerLost = Lost, "Wait" }, "WorkerUnreachable w1"},
		{"or dispatch is paused", func(s *story) { s.run(s.w1); s.w1.Contact, s.Hub.Paused = Lost, true }, "WorkerUnreachable w1"},
		{"an operator's word ends the wait", func(s *story) {
			s.run(s.w1)
			s.w1.Contact, s.Hub.OnWorkerLost = Gone, config.WorkerLostWait
		}, "WrittenOff w1, evicted with 0 tries"},
		{"a stuck Pod is written off", stuckPod, "WrittenOff w1"},
		{"or named, under Wait", func(s *story) { stuckPod(s); s.Hub.OnWorkerLost = config.WorkerLostWait }, "PodNotTerminating w1"},
		{"so is a copy that will not go", func(s *story) { s.run(s.w1); s.evict(); s.w1.Job = nil; s.wait(time.Hour) }, "WrittenOff w1, discard w1"},
		{"a deleted worker's time leaves out the hub's downtime", func(s *story) {
			s.run(s.w1)
			s.w1.Contact = Unregistered
			s.Workload = s.decide().Workload
			s.wait(time.Hour)
			s.Hub.Since = s.Now
		}, ""},
		{"a worker registered anew keeps its run", func(s *story) { s.run(s.w1); s.w1.Name = "renamed" }, "Placed renamed"},

		{"a restored hub takes up a run", func(s *story) { s.runUnrecorded(s.w2); s.Hub.Paused = true }, "Placed w2"},
		{"and keeps one that was admitted in part", func(s *story) {
			s.Workload.Spec.PodSets[0].Count, s.Workload.Spec.PodSets[0].MinCount = 20, new(int32(5))
			s.runUnrecorded(s.w2)
			s.w2.Copy.Spec.PodSets[0].Count = 9
		}, "Placed w2"},
		{"and leaves an unknown one while paused", func(s *story) { s.runUnrecorded(s.w2); s.Workload, s.Job, s.Hub.Paused = nil, nil, true }, ""},
		{"but not afterwards", func(s *story) { s.runUnrecorded(s.w2); s.Workload, s.Job = nil, nil }, "stop w2"},
		{"a rebuilt hub holds the job", func(s *story) { s.runUnrecorded(s.w2); s.Hub.ID = "rebuilt" }, ""},
		{"Kueue's copy that has its Job wins", func(s *story) {
			s.admit(s.w1)
			unmark(s.runUnrecorded(s.w2), s.w1.Copy, s.w2.Copy)
		}, "Placed w2, amend w2, discard w1"},
		{"Kueue's copy that waits is marked", func(s *story) { unmark(s.offer(s.w1)) }, "amend w1"},
		{"and so is its Job", func(s *story) { unmark(s.run(s.w1)) }, "amend w1"},
		{"an unmarked copy without a namesake is left", func(s *story) { unmark(s.offer(s.w1)); s.Workload, s.Job = nil, nil }, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newStory()
			test.setUp(s)
			before := s.Workload.DeepCopy()
			if got := s.summary(s.decide()); got != test.want {
				t.Errorf("plan: %s\nwant: %s", got, test.want)
			}
			if diff := cmp.Diff(before, s.Workload); diff != "" {
				t.Errorf("Decide changed its input: %s", diff)
			}
		})
	}
}

func TestAWorkerThatAnswersByPreemptingIsNotHedged(t *testing.T) {
	s := newStory()
	s.decide()
	s.decline(s.w1, workload.Pending{Reason: kueue.WorkloadWaitingForPreemptedWorkloads})
	s.ledger.Book("w1").SetCopy(s.w1.Copy, false, s.Now)
	if got := s.summary(s.decide()); got != "" {
		t.Errorf("plan: %s", got)
	}
}

func TestRetriesOfAnOfferDoNotProlongATurn(t *testing.T) {
	s := newStory()
	first, offer := s.Now, Call{Worker: "w1", Verb: Offer, Object: s.Workload}
	for range 10 {
		s.Memory.Began(offer, s.Now)
		s.Memory.Ended(offer, Result{Reply: Faulted}, s.Now)
		s.Now = s.Memory.of("w1").restUntil
	}
	if triedAt := newDecision(s.World).candidates()[0].TriedAt; !triedAt.Equal(first) {
		t.Errorf("Its turn began at %s, want %s", triedAt, first)
	}
}

func TestAJobIsTiedOnlyToAWorkerOnWhichItRan(t *testing.T) {
	for want, setUp := range map[string]func(*story){
		"w1": func(s *story) { s.run(s.w1); s.w1.Copy = nil },
		"": func(s *story) {
			remote := s.run(s.w1)
			remote.Spec.Suspend = new(true)
			s.wait(time.Hour)
		},
	} {
		s := newStory()
		setUp(s)
		s.sight(s.w1)
		if record := RecordOf(s.decide().Workload); record.Tries != 1 || record.LastWorker() != want {
			t.Errorf("The record is %+v, want %q as the last worker", record, want)
		}
	}
}

func TestAJobThatWaitsOutACordonTakesTheLongestPause(t *testing.T) {
	s := newStory()
	s.w1.Cordoned, s.w2.LacksKind = true, true
	s.wait(time.Minute)
	if pause := workload.RequeueAt(s.decide().Workload).Sub(s.Now); pause != longestBackOff {
		t.Errorf("It pauses for %s", pause)
	}
}

func TestAResultFromOlderKubernetesIsCompleted(t *testing.T) {
	s := newStory()
	remote := s.run(s.w1)
	remote.Status.Terminating = new(int32(1))
	condition(remote, batchv1.JobComplete)
	status := s.decide().JobEdits[0].After.(*batchv1.Job).Status
	if len(status.Conditions) != 2 || *status.Terminating != 0 || status.StartTime == nil || status.CompletionTime == nil {
		t.Errorf("Kubernetes would refuse %+v", status)
	}
}

func TestAStoredRecordIsRead(t *testing.T) {
	wl := &kueue.Workload{Status: kueue.WorkloadStatus{Conditions: []metav1.Condition{{
		Type: "regatta-fleet.io/Placed", Status: metav1.ConditionTrue, Reason: "Placed",
		Message: "Words.\n" + `{"attempt":3,"cluster":"east","copyUID":"u","falseStarts":1,"tries":2,"ruledOut":{"west":"why"},"unregisteredAt":"2030-01-01T00:00:00Z"}`,
	}}}}
	want := Record{
		Live: true, Attempt: 3, Cluster: "east", Copy: "u", FalseStarts: 1, Tries: 2, RuledOut: map[string]string{"west": "why"},
		UnregisteredAt: metav1.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), reason: "Placed", text: "Words.",
	}
	if diff := cmp.Diff(want, RecordOf(wl), cmp.AllowUnexported(Record{})); diff != "" {
		t.Error(diff)
	}
}

func TestCopiesRunAtTheAdmittedCount(t *testing.T) {
	for admitted, keepsMinimum := range map[int32]bool{9: true, 5: false} {
		s := newStory()
		s.job.Spec.Parallelism, s.job.Spec.TTLSecondsAfterFinished = new(int32(20)), new(int32(0))
		s.job.Annotations[kueue.JobMinParallelismAnnotation] = "5"
		s.Workload.Spec.PodSets = s.Job.PodSets()
		s.Workload.Status.Admission.PodSetAssignments = []kueue.PodSetAssignment{{Name: kueue.DefaultPodSetName, Count: &admitted}}
		s.job.Spec.Template.Spec.NodeSelector = map[string]string{"injected": "on the hub"}

		remote := s.runUnrecorded(s.w1)
		if podSet := s.w1.Copy.Spec.PodSets[0]; podSet.Count != admitted || (podSet.MinCount != nil) != keepsMinimum {
			t.Errorf("admitted %d: the Workload copy has count %d and minimum %v", admitted, podSet.Count, podSet.MinCount)
		}
		if mismatch := jobs.Mismatch(read(remote), s.w1.Copy); mismatch != "" || *remote.Spec.Parallelism != admitted {
			t.Errorf("admitted %d: the Job copy has parallelism %d, and the mismatch %q", admitted, *remote.Spec.Parallelism, mismatch)
		}
		if spec := remote.Spec; spec.TTLSecondsAfterFinished != nil || spec.ManagedBy != nil || spec.Template.Spec.NodeSelector != nil {
			t.Errorf("the Job copy keeps what belongs to the hub: %+v", spec)
		}
	}
}

func TestTheWriteThatRecordsTheWinnerEndsTheWaitForATopology(t *testing.T) {
	for name, setUp := range map[string]func(*story){
		"a copy wins":       func(s *story) { s.admit(s.w1) },
		"a run is taken up": func(s *story) { s.runUnrecorded(s.w1) },
		"Kueue had recorded all else": func(s *story) {
			unmark(s.runUnrecorded(s.w1), s.w1.Copy)
			s.Workload.Status.ClusterName, s.Workload.Status.NominatedClusterNames = new("w1"), nil
			workload.SetCheck(s.Workload, kueue.AdmissionCheckState{Name: s.Check, State: kueue.CheckStateReady}, s.Now)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.job.Spec.Template.Annotations = map[string]string{kueue.PodSetRequiredTopologyAnnotation: "rack"}
			s.Workload.Spec.PodSets, s.Workload.Status.Admission = s.Job.PodSets(), delayed()
			setUp(s)
			if request := s.w1.Copy.Spec.PodSets[0].TopologyRequest; request.Required == nil {
				t.Errorf("The copy asks for %+v", request)
			}
			wl := s.decide().Workload
			assigned := wl.Status.Admission.PodSetAssignments[0]
			if !RecordOf(wl).Live || !workload.IsAdmitted(wl) || *assigned.DelayedTopologyRequest != kueue.DelayedTopologyRequestStateReady {
				t.Errorf("The request is %s, and the conditions are %+v", *assigned.DelayedTopologyRequest, wl.Status.Conditions)
			}
			if s.Workload = wl; s.decide().Workload != nil {
				t.Error("It takes a second write")
			}
		})
	}
}

func TestTheLedgerIsToldOfAWorkerWithoutARack(t *testing.T) {
	for _, test := range []struct {
		why  workload.Pending
		want bool
	}{
		{workload.Pending{Reason: kueue.WorkloadTopologyPlacementFailed}, true},
		{workload.Pending{Reason: kueue.WorkloadTopologyPlacementFailed, Gated: true}, false},
		{workload.Pending{Reason: kueue.WorkloadWaitingForQuota}, false},
		{workload.Pending{Reason: kueue.WorkloadPending, Message: `topology "racks" allows to fit only 2 out of 4 pod(s)`}, true},
		{workload.Pending{Reason: kueue.WorkloadPending, Message: "insufficient unused quota"}, false},
	} {
		s := newStory()
		s.decline(s.w1, test.why)
		if got := s.decide().bid.Options[0].Cramped; got != test.want {
			t.Errorf("After %+v, cramped is %t", test.why, got)
		}
	}
}

func TestJobOfAnUnreadableKindHasAStakeInItsSliceOnlyOnceItRuns(t *testing.T) {
	waiting, running := newStory(), newStory()
	waiting.offer(waiting.w1)
	running.run(running.w1)
	for _, s := range []*story{waiting, running} {
		s.loseKind()
		s.InSlice = &budget.Member{}
	}
	if stake := stakeOf(&waiting.World, Plan{}); stake != nil {
		t.Errorf("A job that cannot start keeps others out of its slice: %+v", stake)
	}
	if stake := stakeOf(&running.World, Plan{}); stake == nil || stake.Placed != "w1" {
		t.Errorf("The run's stake is %+v, want it on w1", stake)
	}
}
