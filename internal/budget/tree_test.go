package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	mcad "github.com/regatta-fleet/regatta/api/mcad/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// nodes describes a tree, with a QuotaSubtree for each node. A node is written PARENT/NAME=CPUS, and ! makes it hard.
func nodes(tree string, described ...string) (all []mcad.QuotaSubtree) {
	for i, text := range described {
		text, hard := strings.CutSuffix(text, "!")
		parent, rest, _ := strings.Cut(text, "/")
		name, cpus, _ := strings.Cut(rest, "=")
		id := fmt.Sprint(tree, i)
		all = append(all, mcad.QuotaSubtree{
			ObjectMeta: metav1.ObjectMeta{Name: id, UID: types.UID(id), Labels: map[string]string{mcad.TreeLabel: tree}},
			Spec: mcad.QuotaSubtreeSpec{Parent: parent, Children: []mcad.Child{{
				Name: name, Quotas: mcad.Quota{HardLimit: hard, Requests: corev1.ResourceList{"cpu": resource.MustParse(cpus)}},
			}}},
		})
	}
	return all
}

// hub is the real admission core, with two unrelated queues that preempt nothing: "loose" and "strict".
type hub struct {
	t       rapid.TB
	core    *admit.Core
	budgets []func() admit.Ledger
	cpus    int64
	now     time.Time

	workloads map[string]*admit.Workload
	evicted   []string
}

func newHub(t rapid.TB, cpus int64, budgets ...func() admit.Ledger) *hub {
	h := &hub{t: t, cpus: cpus, budgets: budgets, now: time.Unix(1, 0), workloads: map[string]*admit.Workload{}}
	h.restart()
	return h
}

func (h *hub) restart() {
	h.core = admit.New(admit.Options{})
	h.core.SetFlavor(&kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "any"}})
	for name, order := range map[string]kueue.QueueingStrategy{"loose": kueue.BestEffortFIFO, "strict": kueue.StrictFIFO} {
		meta := metav1.ObjectMeta{Name: name}
		h.core.SetLocalQueue(&kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name}, Spec: kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name)}})
		h.core.SetClusterQueue(&kueue.ClusterQueue{ObjectMeta: meta, Spec: kueue.ClusterQueueSpec{
			QueueingStrategy: order, NamespaceSelector: &metav1.LabelSelector{},
			ResourceGroups: []kueue.ResourceGroup{{CoveredResources: []corev1.ResourceName{"cpu"}, Flavors: []kueue.FlavorQuotas{{
				Name: "any", Resources: []kueue.ResourceQuota{{Name: "cpu", NominalQuota: *resource.NewQuantity(h.cpus, resource.DecimalSI)}},
			}}}},
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(h.workloads)) {
		h.core.SetWorkload(h.workloads[name])
	}
	h.core.SetBudgets(h.budgets)
}

// job is as many Pods of one CPU as it has cpus.
type job struct {
	cpus, priority int32
	queue, slice   string
	// leaves are those of the trees "t" and "u".
	leaves [2]string
}

func in(leaf string, cpus int32) job { return job{cpus: cpus, queue: "loose", leaves: [2]string{leaf}} }

func (j job) at(priority int32) job { j.priority = priority; return j }
func (j job) via(queue string) job  { j.queue = queue; return j }

func (h *hub) submit(name string, j job) {
	h.now = h.now.Add(time.Second)
	one := corev1.ResourceList{"cpu": resource.MustParse("1")}
	h.store(&admit.Workload{
		Key: types.NamespacedName{Namespace: "a", Name: name}, UID: types.UID(name), LocalQueue: j.queue, Priority: j.priority, QueuedAt: h.now,
		PodSets: []admit.PodSet{{Name: "main", Count: j.cpus, PerPod: quota.Requests{"cpu": 1000}}},
		Class:   fmt.Sprint(j.leaves, j.slice),
		Tenant:  admit.Tenant{Labels: map[string]string{"t": j.leaves[0], "u": j.leaves[1]}, Slice: j.slice, PerPod: []quota.Requests{PodCost(one, one)}},
	})
}

func (h *hub) store(w *admit.Workload) {
	h.workloads[w.Key.Name] = w
	h.core.SetWorkload(w)
}

func (h *hub) finish(name string) {
	delete(h.workloads, name)
	h.core.DeleteWorkload(types.NamespacedName{Namespace: "a", Name: name})
}

// decide stores the core's decisions, and reports whether there were any.
func (h *hub) decide() bool {
	h.now = h.now.Add(time.Second)
	decisions := append(h.core.Decide(h.now), h.core.Explain(len(h.workloads))...)
	for _, d := range decisions {
		w := *d.Workload
		switch count := w.PodSets[0].Count; {
		case d.Reserve != nil:
			w.Reported, w.Reservation = admit.Pending{}, &admit.Reservation{
				ClusterQueue: w.LocalQueue, At: h.now, Counts: []int32{count},
				Usage: quota.Usage{{Pair: quota.Pair{Flavor: "any", Resource: "cpu"}, Amount: quota.Amount(count) * 1000}},
			}
		case d.Preempt != nil:
			w.Reservation = new(*w.Reservation)
			w.Reservation.Evicted, h.evicted = true, append(h.evicted, w.Key.Name)
		default:
			w.Reported = *d.Wait
		}
		h.store(&w)
		h.core.Settle(d)
	}
	return len(decisions) > 0
}

// release lets the evicted stop, and reports whether there were any.
func (h *hub) release() (some bool) {
	for _, name := range slices.Sorted(maps.Keys(h.workloads)) {
		if w := *h.workloads[name]; w.Reservation != nil && w.Reservation.Evicted {
			w.Reservation, some = nil, true
			h.store(&w)
		}
	}
	return some
}

func (h *hub) settle(check func()) {
	for round := 0; h.decide() || h.release(); round++ {
		if check(); round > 200 {
			h.t.Fatalf("It does not come to rest. Evicted: %v", h.evicted)
		}
	}
}

func (h *hub) running() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(h.workloads)) {
		if h.workloads[name].Reservation != nil {
			names = append(names, name)
		}
	}
	return names
}

// then submits a job, and expects that exactly these run afterwards.
func (h *hub) then(name string, j job, running string) {
	h.t.Helper()
	h.submit(name, j)
	h.expect(running)
}

func (h *hub) expect(running string) {
	h.t.Helper()
	h.settle(func() {})
	if got := strings.Join(h.running(), " "); got != running {
		h.t.Fatalf("Running: %q, want %q", got, running)
	}
}

func (h *hub) says(name, reason, words string) {
	h.t.Helper()
	if said := h.workloads[name].Reported; said.Reason != reason || !strings.Contains(said.Message, words) {
		h.t.Errorf("%s says %+v, want %s and %q", name, said, reason, words)
	}
}

func withTree(t *testing.T, queueCPUs int64, described ...string) *hub {
	return newHub(t, queueCPUs, NewTrees(nodes("t", described...)).Ledger)
}

func TestBorrowingAndReclaim(t *testing.T) {
	// The queue's own quota must stand in the way of none of it, even where it is just as tight.
	for _, queueCPUs := range []int64{10, 100} {
		h := withTree(t, queueCPUs, "/root=10", "root/A=4", "root/B=4!")
		h.then("a1", in("A", 4), "a1")
		h.then("a2", in("A", 5), "a1 a2")
		h.then("b1", in("B", 5), "a1 a2")
		h.says("b1", kueue.WorkloadExceedsMaxQuota, `node "B" is 1 cpu short (5 needed, 4 at most)`)
		h.then("b2", in("B", 4), "a1 b2")
		h.says("a2", WaitingForQuotaTree, `node "root" is 3 cpu short (5 needed, 2 free)`)
		h.then("a3", in("A", 2), "a1 a3 b2")
		if diff := cmp.Diff([]string{"a2"}, h.evicted); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOversubscribedRootEvictsNobodyWithinQuota(t *testing.T) {
	h := withTree(t, 100, "/root=6", "root/X=3", "root/Y=6!")
	h.then("y1", in("Y", 6), "y1")
	h.then("y2", in("Y", 1), "y1")
	h.then("x1", in("X", 2).at(100), "y1")
}

func TestReclaimCrossesQueuesAndIgnoresPriority(t *testing.T) {
	h := withTree(t, 100, "/root=4", "root/A=2", "root/B=2")
	h.then("a", in("A", 4).at(100), "a")
	h.then("b", in("B", 1).via("strict"), "b")
	h.finish("b")
	h.expect("a")
}

func TestBorrowerMovesBackDown(t *testing.T) {
	h := withTree(t, 100, "/root=4", "root/A=2", "root/B=4")
	h.then("a1", in("A", 2), "a1")
	h.then("a2", in("A", 2), "a1 a2")
	h.finish("a1")
	h.then("b", in("B", 4), "a2")
}

func TestPriorityDisplacesOnItsOwnPath(t *testing.T) {
	h := withTree(t, 100, "/root=6", "root/team=4!", "team/A=2", "team/B=2", "root/C=2")
	h.then("c", in("C", 2), "c")
	h.then("a", in("A", 4), "a c")
	h.then("b", in("B", 2), "a c")
	h.then("urgent", in("B", 2).at(1), "b c urgent")
	h.then("huge", in("A", 4).at(9), "b c urgent")
}

func TestHeldBackJobBlocksNobody(t *testing.T) {
	h := withTree(t, 3, "/root=10", "root/A=1!", "root/default=0")
	h.then("a1", in("A", 1).via("strict"), "a1")
	h.then("a2", in("A", 1).via("strict"), "a1")
	h.then("interior", in("root", 1).via("strict"), "a1")
	h.says("interior", kueue.WorkloadMisconfigured, `Quota tree "t" has no leaf "root"`)
	h.then("unlabelled", in("", 2).via("strict"), "a1 unlabelled")
}

func TestAllTreesOrNone(t *testing.T) {
	h := newHub(t, 100, NewTrees(slices.Concat(nodes("t", "/root=2", "root/A=2", "root/B=0"), nodes("u", "/root=2", "root/A=2", "root/B=0"))).Ledger)
	h.then("first", job{cpus: 2, queue: "loose", leaves: [2]string{"A", "B"}}, "first")
	h.then("half", job{cpus: 2, queue: "loose", leaves: [2]string{"B", "A"}}, "first")
	h.finish("first")
	h.then("borrower", job{cpus: 2, queue: "loose", leaves: [2]string{"B", "B"}}, "half")
	h.finish("half")
	h.expect("borrower")
	h.then("owner", job{cpus: 2, queue: "loose", leaves: [2]string{"A", "A"}}, "owner")
}

func TestNodesThatAreLeftOut(t *testing.T) {
	all := nodes("t", "/root=4", "root/A=1", "root/A=2", "/second=1", "gone/orphan=1", "y/x=1", "x/y=1")
	trees := NewTrees(all)
	var got []string
	for _, subtree := range all {
		for _, fault := range trees.Faults(subtree.UID) {
			got = append(got, subtree.Name+" "+fault.Reason)
		}
	}
	if diff := cmp.Diff([]string{"t2 DuplicateNode", "t3 DanglingNode", "t4 DanglingNode", "t5 DanglingNode", "t6 DanglingNode"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoBudgetIsEverExceeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// caps has, for each hard node and each root, its CPUs and the leaves beneath it.
		type bound struct {
			tree, cpus int
			leaves     string
		}
		var (
			subtrees []mcad.QuotaSubtree
			caps     []bound
		)
		for i, tree := range []string{"t", "u"}[:rapid.IntRange(1, 2).Draw(t, "trees")] {
			var described []string
			for _, n := range [][2]string{{"/root", "ABC"}, {"root/team", "AB"}, {"team/A", "A"}, {"team/B", "B"}, {"root/C", "C"}} {
				cpus, hard := rapid.IntRange(0, 10).Draw(t, n[0]), rapid.SampledFrom([]string{"", "", "!"}).Draw(t, "hard")
				if described = append(described, fmt.Sprintf("%s=%d%s", n[0], cpus, hard)); hard != "" || n[0] == "/root" {
					caps = append(caps, bound{i, cpus, n[1]})
				}
			}
			subtrees = append(subtrees, nodes(tree, described...)...)
		}
		slicePods := rapid.IntRange(0, 8).Draw(t, "slice")
		slice := slicesOf(t, fmt.Sprintf("{metadata: {name: s}, spec: {sliceQuota: {resources: {limit: {podCount: %d}}}}}", slicePods))
		h, submitted := newHub(t, rapid.Int64Range(4, 20).Draw(t, "queue"), NewTrees(subtrees).Ledger, slice.Ledger(nil)), map[string]job{}

		used := func(counts func(job) bool) (cpus int) {
			for _, name := range h.running() {
				if counts(submitted[name]) {
					cpus += int(submitted[name].cpus)
				}
			}
			return cpus
		}
		check := func() {
			for _, c := range caps {
				if got := used(func(j job) bool { return strings.Contains(c.leaves, j.leaves[c.tree]) }); got > c.cpus {
					t.Fatalf("%d CPUs run under %+v", got, c)
				}
			}
			if got := used(func(j job) bool { return j.slice != "" }); got > slicePods {
				t.Fatalf("%d Pods run in a slice of %d", got, slicePods)
			}
		}
		leaf := rapid.SampledFrom([]string{"A", "B", "C"})
		for i := range rapid.IntRange(5, 50).Draw(t, "steps") {
			switch name := fmt.Sprint("j", i); rapid.SampledFrom([]string{"submit", "submit", "submit", "finish", "release", "restart"}).Draw(t, "step") {
			case "submit":
				submitted[name] = job{
					cpus: rapid.Int32Range(1, 4).Draw(t, "cpus"), priority: rapid.Int32Range(0, 2).Draw(t, "priority"),
					queue: rapid.SampledFrom([]string{"loose", "strict"}).Draw(t, "queue"), slice: rapid.SampledFrom([]string{"", "s"}).Draw(t, "slice"),
					leaves: [2]string{leaf.Draw(t, "t"), leaf.Draw(t, "u")},
				}
				h.submit(name, submitted[name])
			case "finish":
				h.finish(fmt.Sprint("j", rapid.IntRange(0, i).Draw(t, "which")))
			case "release":
				h.release()
			case "restart":
				h.restart()
			}
			h.decide()
			check()
		}
		h.settle(check)
		for name, w := range h.workloads {
			if w.Reservation == nil && w.Reported.Reason == "" {
				t.Fatalf("%s waits without a reason", name)
			}
		}
		// What has come to rest stays so for a new leader, who remembers no eviction.
		before := h.running()
		h.restart()
		h.settle(check)
		if diff := cmp.Diff(before, h.running()); diff != "" {
			t.Fatalf("A restart changed what runs: %s", diff)
		}
	})
}
