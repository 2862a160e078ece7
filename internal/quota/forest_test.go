package quota

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

var gpu = Pair{"default", "gpu"}

func gpus(n Amount) Usage { return Usage{{gpu, n}} }

// groups takes a nominal quota, then a borrowing and a lending limit, each "" for none.
func groups(nominal, borrow, lend string) []kueue.ResourceGroup {
	q := kueue.ResourceQuota{Name: gpu.Resource, NominalQuota: resource.MustParse(nominal)}
	if borrow != "" {
		q.BorrowingLimit = new(resource.MustParse(borrow))
	}
	if lend != "" {
		q.LendingLimit = new(resource.MustParse(lend))
	}
	return []kueue.ResourceGroup{{Flavors: []kueue.FlavorQuotas{{Name: gpu.Flavor, Resources: []kueue.ResourceQuota{q}}}}}
}

func queue(name, parent string, quotas []kueue.ResourceGroup) *kueue.ClusterQueue {
	cq := &kueue.ClusterQueue{Spec: kueue.ClusterQueueSpec{CohortName: parent, ResourceGroups: quotas}}
	cq.Name = name
	return cq
}

func cohort(name, parent string, quotas []kueue.ResourceGroup) *kueue.Cohort {
	c := &kueue.Cohort{Spec: kueue.CohortSpec{ParentName: parent, ResourceGroups: quotas}}
	c.Name = name
	return c
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestLimits(t *testing.T) {
	f := NewForest([]*kueue.ClusterQueue{
		queue("x", "all", groups("10", "", "4")), queue("y", "all", groups("6", "3", "")), queue("unlisted", "all", nil),
	}, nil)
	x, y := f.Queue("x"), f.Queue("y")
	expect(t, "capacities", []Amount{x.Capacity(gpu), y.Capacity(gpu), f.Queue("unlisted").Capacity(gpu)}, []Amount{16, 9, 0})

	y.Add(gpus(9))
	expect(t, "free while y borrows", []Amount{x.Free(gpu), y.Free(gpu)}, []Amount{7, 0})

	y.Add(gpus(100))
	expect(t, "what x does not lend, in an overdrawn cohort", x.Free(gpu), 6)

	y.Remove(gpus(109))
	expect(t, "free afterwards", []Amount{x.Free(gpu), y.Free(gpu)}, []Amount{16, 9})
}

func TestHierarchy(t *testing.T) {
	f := NewForest(
		[]*kueue.ClusterQueue{queue("c", "root", groups("10", "", "")), queue("a", "p", groups("2", "", ""))},
		[]*kueue.Cohort{cohort("p", "root", groups("4", "2", ""))})
	a := f.Queue("a")
	expect(t, "free and entitlement", []Amount{a.Free(gpu), a.Entitlement(gpu)}, []Amount{8, 6})
	expect(t, "depths", []int{a.Depth(gpus(2)), a.Depth(gpus(6)), a.Depth(gpus(7)), a.Depth(gpus(99))}, []int{0, 1, 2, 2})

	f.Queue("c").Add(gpus(10))
	expect(t, "free while c is full", a.Free(gpu), 6)
}

func TestShare(t *testing.T) {
	queues := []*kueue.ClusterQueue{queue("a", "all", groups("3", "", "")), queue("b", "all", groups("9", "", ""))}
	f := NewForest(queues, nil)
	f.Queue("a").Add(gpus(12))
	for weight, want := range map[string]int64{"1": 750, "7": 108, "500m": 1500, "0": math.MaxInt64} {
		for _, cq := range queues {
			cq.Spec.FairSharing = &kueue.FairSharing{Weight: new(resource.MustParse(weight))}
		}
		f.Configure(queues, nil)
		expect(t, "shares at weight "+weight,
			[]int64{f.Queue("a").WeightedShare(), f.Queue("b").WeightedShare(), f.Cohort("all").WeightedShare()}, []int64{want, 0, 0})
	}
}

func TestCycle(t *testing.T) {
	ten := groups("10", "", "")
	f := NewForest(
		[]*kueue.ClusterQueue{queue("under", "a-branch", ten), queue("selfish", "self", ten), queue("apart", "sound", ten)},
		[]*kueue.Cohort{cohort("a-branch", "west", nil), cohort("west", "east", nil), cohort("east", "west", nil), cohort("self", "self", nil)})
	for name, want := range map[string][]string{"under": {"east", "west"}, "selfish": {"self"}, "apart": nil} {
		expect(t, name+"'s cycle", f.Queue(name).Cycle, want)
		expect(t, "whether "+name+" has room", f.Queue(name).Fits(gpus(1)), want == nil)
	}
}

func TestUsageOutlivesItsQuota(t *testing.T) {
	peer := queue("peer", "all", groups("10", "", ""))
	f := NewForest([]*kueue.ClusterQueue{queue("a", "all", groups("4", "", "")), peer}, nil)
	f.Queue("a").Add(gpus(4))

	f.Configure([]*kueue.ClusterQueue{queue("a", "all", nil), peer}, nil)
	expect(t, "free once a no longer lists the pair", []Amount{f.Queue("a").Free(gpu), f.Queue("peer").Free(gpu)}, []Amount{0, 6})

	f.Configure([]*kueue.ClusterQueue{peer}, nil)
	f.Configure([]*kueue.ClusterQueue{queue("a", "", groups("5", "", ""))}, nil)
	expect(t, "free once a was deleted and made again", f.Queue("a").Free(gpu), 1)
}

func TestLoadCountsOwnQuotaByWeight(t *testing.T) {
	light, heavy := queue("light", "all", groups("10", "", "")), queue("heavy", "all", groups("10", "", ""))
	heavy.Spec.FairSharing = &kueue.FairSharing{Weight: new(resource.MustParse("4"))}
	f := NewForest([]*kueue.ClusterQueue{light, heavy}, []*kueue.Cohort{cohort("all", "", groups("12", "", ""))})
	expect(t, "all quota", f.Nominal(), Requests{gpu.Resource: 32})

	f.Queue("light").Add(gpus(4))
	f.Queue("heavy").Add(gpus(8))
	whole := Requests{gpu.Resource: 16}
	expect(t, "loads", []float64{f.Queue("light").Load(whole), f.Queue("heavy").Load(whole)}, []float64{0.25, 0.125})
	expect(t, "the load on a whole without GPUs", f.Queue("light").Load(Requests{"cpu": 1}), 0)
}
