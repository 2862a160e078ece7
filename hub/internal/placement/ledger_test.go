package placement

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

func (f *testFleet) survey(worker string, wl *kueue.Workload) Prospect {
	return f.Survey(worker, keyOf(wl), f.demand(wl), f.now)
}

func TestRoomIsCorrectedForOwnCopies(t *testing.T) {
	f := newFleet(t, 10)
	w := f.workers[0]
	wantFree := func(when string, free int64) {
		t.Helper()
		if f.survey("a", reserved("probe", free)).Room != Fits || f.survey("a", reserved("probe", free+1)).Room == Fits {
			t.Errorf("%s: the room is not %d", when, free)
		}
	}
	w.local = 2
	f.wait(0)
	wantFree("at first", 8)

	f.now = f.now.Add(time.Minute)
	f.submit("job", 3)
	wantFree("with a copy admitted", 5)
	f.wait(time.Second)
	wantFree("once the status shows it", 5)

	f.now = f.now.Add(time.Minute)
	f.finish("job")
	wantFree("with the copy ended", 8)
	f.now = f.now.Add(statusLag)
	wantFree("if the status stays as it was, since somebody took its place", 5)
	f.wait(0)
	wantFree("once the status shows that nobody did", 8)

	f.Book("a").SetClusterQueue(clusterQueue("peer", 4), false, f.now)
	wantFree("with a peer that lends", 12)
}

func TestRoom(t *testing.T) {
	f := newFleet(t, 10, 10)
	f.workers[0].local = 8
	f.workers[1].cq.Spec.ResourceGroups[0].Flavors[0].Name = "a100"
	f.wait(0)
	for name, test := range map[string]struct {
		wl   *kueue.Workload
		want Room
		says string
	}{
		"small":         {reserved("job", 2), Fits, ""},
		"large":         {reserved("job", 3), Full, ""},
		"huge":          {reserved("job", 11), Never, "more cpu"},
		"another queue": {reserved("job", 1, func(wl *kueue.Workload) { wl.Spec.QueueName = "other" }), Never, `LocalQueue "other"`},
		"it can shrink": {reserved("job", 11, func(wl *kueue.Workload) {
			wl.Spec.PodSets = []kueue.PodSet{{Name: "main", MinCount: new(int32(2))}}
		}), Fits, ""},
		"another resource": {reserved("job", 1, func(wl *kueue.Workload) {
			wl.Status.Admission.PodSetAssignments[0].ResourceUsage["example.com/gpu"] = cpus(1)
		}), Uncovered, "example.com/gpu"},
		"another worker's flavor": {reserved("job", 1, inFlavor("a100")), Never, "a100"},
		"the hub's own flavor":    {reserved("job", 1, inFlavor("fleet")), Fits, ""},
	} {
		if got := f.survey("a", test.wl); got.Room != test.want || !strings.Contains(got.Lack, test.says) {
			t.Errorf("%s: room %v (%s), want %v (%s)", name, got.Room, got.Lack, test.want, test.says)
		}
	}

	if f.Open("b"); f.survey("a", reserved("job", 1, inFlavor("a100"))).Room != Never {
		t.Error("A flavor stops binding while its worker reconnects")
	}
	if f.Book("a").See(Blind); f.survey("a", reserved("job", 11)).Room != Unknown {
		t.Error("What the hub may not read is not unknown")
	}
}

func TestSickness(t *testing.T) {
	f := newFleet(t, 10)
	book := f.Book("a")
	enter := func(name string, standing Standing) Share {
		wl := reserved(name, 1)
		f.Enter(named(name), Job{Bid: Bid{InLine: true, Options: []Option{{Worker: "a", Standing: standing}}}, Workload: wl, Demand: f.demand(wl)}, f.now)
		f.Allot(f.now)
		return f.Share(named(name))
	}
	health := func() Prospect { return f.Survey("a", named(""), nil, f.now) }
	if health().Sick {
		t.Fatal("Sick at its first connection")
	}

	enter("first", Asked)
	enter("first", Dawdling)
	if !health().Sick || !book.Unresponsive(epoch.Add(time.Minute)) {
		t.Error("Well after dawdling")
	}
	f.want("the next job's share", enter("second", Unasked).Workers, "a")
	f.want("the share of one more", enter("third", Unasked).Workers, "")
	enter("second", Asked)
	f.want("its share while the second has no answer", enter("third", Unasked).Workers, "")

	book.SetCopy(reserved("second", 1), false, epoch.Add(4*time.Second))
	if got := health(); got.Sick || got.Patience <= leastPatience || book.Unresponsive(epoch.Add(time.Minute)) {
		t.Errorf("After a slow answer: %+v, want it well and given more time", got)
	}
	f.want("its share after an answer", enter("third", Unasked).Workers, "a")
	if f.Open("a"); !health().Sick {
		t.Error("Well straight after a reconnect")
	}
}

func TestAJobsOwnCopyDoesNotMakeAWorkerLookFullToIt(t *testing.T) {
	f := newFleet(t, 1)
	wl := reserved("job", 1)
	demand := f.demand(wl)
	f.Enter(named("job"), Job{Bid: Bid{InLine: true, Options: []Option{{Worker: "a", Standing: Asked}}}, Workload: wl, Demand: demand}, f.now)
	if own, others := f.Survey("a", named("job"), demand, f.now), f.Survey("a", named("other"), demand, f.now); own.Room != Fits || others.Room != Full {
		t.Errorf("It sees %+v, and others see %+v", own, others)
	}
}

func TestSitesSayWhatEachRunWouldFree(t *testing.T) {
	f := newFleet(t, 4, 4)
	f.submit("run", 3)
	f.Book("b").See(Blind)
	cpu := func(n quota.Amount) quota.Requests { return quota.Requests{corev1.ResourceCPU: 1000 * n} }
	want := []admit.Site{
		{Name: "a", Need: cpu(4), Free: cpu(1), Frees: map[types.NamespacedName]quota.Requests{named("run"): cpu(3)}},
		{Name: "b"},
	}
	if diff := cmp.Diff(want, f.Sites(f.demand(reserved("gang", 4)), &f.rules, []Candidate{{Name: "a"}, {Name: "b"}, {Name: "absent"}}, f.now)); diff != "" {
		t.Error(diff)
	}
}

func TestAClaimKeepsEveryOtherJobOff(t *testing.T) {
	f := newFleet(t, 2)
	f.submit("victim", 2)
	f.submit("waiting", 2, atPriority(100))
	f.SetClaims([]Claim{{Key: named("preemptor"), Demand: f.demand(reserved("preemptor", 2)), Worker: "a"}})
	f.finish("victim")
	f.submit("preemptor", 2, inQueue("owner"))
	f.want("running", f.running(""), "preemptor")
}

func TestAPartlyAdmittedJobIsChargedForThePodsThatItStillNeeds(t *testing.T) {
	wl := &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: []kueue.PodSet{{Name: "main", Count: 20}}}}
	wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: 15}}
	wl.Status.Admission = &kueue.Admission{PodSetAssignments: []kueue.PodSetAssignment{{
		Name: "main", Count: new(int32(9)), Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourcePods: "any"},
		ResourceUsage: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("9")},
	}}}
	if usage := chargeOf(wl).usage; len(usage) != 1 || usage[0].Amount != 5 {
		t.Errorf("It is charged %v, want 5 Pods", usage)
	}
}
