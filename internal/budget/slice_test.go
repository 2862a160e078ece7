package budget

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	kubeslice "github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

func slicesOf(t rapid.TB, manifests ...string) *Slices {
	var configs []*kubeslice.SliceResourceQuotaConfig
	for _, manifest := range manifests {
		config := &kubeslice.SliceResourceQuotaConfig{}
		if err := yaml.UnmarshalStrict([]byte(manifest), config); err != nil {
			t.Fatal(err)
		}
		configs = append(configs, config)
	}
	return NewSlices(configs)
}

const red = `
metadata: {name: red}
spec:
  sliceQuota:
    resources:
      request: {cpu: 8}
      limit: {cpu: 12, podCount: 9}
      defaultRequestPerContainer: {cpu: 100m}
  clusterQuota:
  - clusterName: east
    resources: {request: {cpu: 4}}
    namespaceQuota:
    - namespace: a
      resources: {request: {cpu: 3}, limit: {podCount: 5}, defaultLimitPerContainer: {cpu: 2, memory: 1Gi}}
    - namespace: b
      resources: {request: {cpu: 1}, defaultRequestPerContainer: {cpu: 250m}}
  - clusterName: west
    namespaceQuota:
    - namespace: a
      resources: {request: {cpu: 2}}
`

func TestSumsThatCannotHold(t *testing.T) {
	others := slicesOf(t, "{metadata: {name: blue}, spec: {clusterQuota: [{clusterName: east, namespaceQuota: [{namespace: taken}]}]}}")
	for _, tc := range [][3]string{
		{"red", "red", ""},
		{"name: red", "name: blue", "is the name of a slice"},
		{"cpu: 12", "cpu: 7", `spec.sliceQuota.resources.request.cpu: Invalid value: "8": must not be above the limit of 7`},
		{"request: {cpu: 4}", "request: {cpu: 3500m}", `spec.clusterQuota[0].resources.request.cpu: Invalid value: "3500m": is less than the 4 that its namespaces are given`},
		{"request: {cpu: 2}", "request: {cpu: 5}", `spec.sliceQuota.resources.request.cpu: Invalid value: "8": is less than the 9 that its clusters are given`},
		{"podCount: 5", "podCount: 10", "spec.sliceQuota.resources.limit.podCount"},
		{"podCount: 5", "podCount: -1", "must be 0 or more"},
		{"{cpu: 2, memory", "{cpu: 50m, memory", "defaultRequestPerContainer.cpu: Invalid value: \"100m\": must not be above the default limit of 50m"},
		{"podCount: 5", "memory: 1Mi", "defaultLimitPerContainer.memory: Invalid value: \"1Gi\": must not be above the 1Mi of"},
		{"clusterName: west", "clusterName: east", "is listed twice"},
		{"namespace: b", "namespace: taken", `belongs to slice "blue" already`},
	} {
		errs := JudgeSlice(slicesOf(t, strings.Replace(red, tc[0], tc[1], 1)).All()[0].SliceResourceQuotaConfig, others)
		if got := fmt.Sprint(errs); !strings.Contains(got, tc[2]) || (tc[2] == "") != (len(errs) == 0) {
			t.Errorf("With %s: %s, want %q", tc[1], got, tc[2])
		}
	}
}

func TestMembershipAndDefaults(t *testing.T) {
	all := slicesOf(t, red, "{metadata: {name: blue}}")
	blue := map[string]string{kubeslice.SliceLabel: "blue"}
	if all.Of("a", blue).Name != "red" || all.Of("c", blue).Name != "blue" || all.Of("c", nil) != nil {
		t.Error("A namespace is in the wrong slice")
	}
	var got []string
	for _, where := range [][2]string{{"east", "a"}, {"east", "b"}, {"north", "a"}} {
		request := all.Of("a", nil).Defaults(where[0], where[1]).DefaultRequest
		got = append(got, request.Cpu().String()+" "+request.Memory().String())
	}
	if diff := cmp.Diff([]string{"100m 1Gi", "250m 0", "100m 0"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSliceAcrossTheFleet(t *testing.T) {
	h, member := newHub(t, 100, slicesOf(t, red).Ledger([]string{"east", "west", "unbounded"})), func(cpus int32, queue string) job { return job{cpus: cpus, queue: queue, slice: "red"} }
	h.then("first", member(6, "loose"), "first")
	h.then("second", member(3, "strict"), "first")
	h.says("second", WaitingForSliceQuota, `slice "red", whose quota across the fleet is 1 requests.cpu short (3 needed, 2 free)`)
	h.then("giant", member(10, "strict"), "first")
	h.says("giant", kueue.WorkloadExceedsMaxQuota, "1 pods short (10 needed, 9 at most)")
	h.then("outsider", job{cpus: 9, queue: "strict"}, "first outsider")
	h.finish("first")
	h.expect("outsider second")
}

func TestWhatNoWorkerHasRoomForTakesNoQuota(t *testing.T) {
	h, member := newHub(t, 7, slicesOf(t, red).Ledger([]string{"east", "west"})), job{cpus: 2, queue: "strict", slice: "red"}
	h.then("first", member, "first")
	h.then("second", member, "first second")
	h.then("third", member, "first second")
	h.says("third", WaitingForSliceQuota, "for this namespace on all workers together is 1 requests.cpu short (2 needed, 1 free)")
	h.then("outsider", job{cpus: 3, queue: "strict"}, "first outsider second")
}

func TestAnEnforcedAmountMustBeStated(t *testing.T) {
	slice := slicesOf(t, `{metadata: {name: s}, spec: {clusterQuota: [
  {clusterName: strict, namespaceQuota: [{namespace: a, enforceQuota: true, resources: {limit: {cpu: 4}}}]},
  {clusterName: defaulting, namespaceQuota: [{namespace: a, enforceQuota: true, resources: {limit: {cpu: 4}, defaultLimitPerContainer: {cpu: 1}}}]},
  {clusterName: lenient, namespaceQuota: [{namespace: a, resources: {limit: {cpu: 4}}}]}]}}`).Of("a", nil)
	one := corev1.ResourceList{"cpu": resource.MustParse("1")}
	for _, limits := range []corev1.ResourceList{nil, one} {
		m := &Member{Slice: slice, Namespace: "a", Unstated: Unstated([]corev1.ResourceRequirements{{Requests: one, Limits: limits}})}
		for _, worker := range []string{"strict", "defaulting", "lenient"} {
			if bar := new(Places).Bar(types.NamespacedName{}, m, worker, false); bar.ForGood != (worker == "strict" && limits == nil) {
				t.Errorf("With the limits %v, worker %s says %+v", limits, worker, bar)
			}
		}
	}
}

func TestOnlyTheSlicesOwnRunsMakeRoomInIt(t *testing.T) {
	var places Places
	m, own := Member{Slice: slicesOf(t, red).Of("a", nil), Namespace: "a", Cost: quota.Requests{"requests.cpu": 2000}}, types.NamespacedName{Name: "own"}
	places.Enter(own, &Stake{Member: m, Placed: "west"})
	full, roomy := admit.Site{Name: "west"}, admit.Site{Name: "east"}
	places.Narrow(&full, &m)
	places.Narrow(&roomy, &m)
	const key = "red/a/requests.cpu"
	if diff := cmp.Diff([]admit.Site{
		{Name: "west", Need: quota.Requests{key: 2000}, Free: quota.Requests{key: 0}, Frees: map[types.NamespacedName]quota.Requests{own: {key: 2000}}},
		{Name: "east"},
	}, []admit.Site{full, roomy}); diff != "" {
		t.Error(diff)
	}
}

func TestNamesakesAreAlwaysWokenInTheSameOrder(t *testing.T) {
	slice := slicesOf(t, red).All()[0]
	member := func(namespace string) Member {
		return Member{Slice: slice, Namespace: namespace, Cost: quota.Requests{"requests.cpu": 4000}}
	}
	// One try could pass by the luck of a map's order.
	for range 50 {
		var places Places
		run := types.NamespacedName{Namespace: "x", Name: "run"}
		places.Enter(run, &Stake{Member: member("x"), Placed: "east"})
		for _, namespace := range []string{"z", "x", "y"} {
			places.Enter(types.NamespacedName{Namespace: namespace, Name: "train"}, &Stake{Member: member(namespace), Barred: []string{"east"}})
		}
		if diff := cmp.Diff([]types.NamespacedName{{Namespace: "x", Name: "train"}}, places.Enter(run, nil)); diff != "" {
			t.Fatal(diff)
		}
	}
}

// Each job goes to a worker as the race would take it there, and only when it is new or woken.
func TestPlacesKeepEachBoundAndLeaveNoRoomIdle(t *testing.T) {
	slice := slicesOf(t, red).All()[0]
	bounds := map[[2]string]quota.Amount{{"east", ""}: 4000, {"east", "a"}: 3000, {"east", "b"}: 1000, {"west", "a"}: 2000}
	rapid.Check(t, func(t *rapid.T) {
		var (
			places Places
			stakes = map[types.NamespacedName]*Stake{}
			decide func(key types.NamespacedName, m Member)
		)
		enter := func(key types.NamespacedName, stake *Stake) {
			if stakes[key] = stake; stake == nil {
				delete(stakes, key)
			}
			for _, woken := range places.Enter(key, stake) {
				if waits := stakes[woken]; waits != nil && waits.Placed == "" {
					decide(woken, waits.Member)
				}
			}
		}
		decide = func(key types.NamespacedName, m Member) {
			stake := &Stake{Member: m}
			for _, worker := range []string{"east", "west"} {
				if bar := places.Bar(key, &m, worker, false); bar.Why == "" {
					stake.Placed, stake.Barred = worker, nil
					break
				} else if !bar.ForGood {
					stake.Barred = append(stake.Barred, worker)
				}
			}
			enter(key, stake)
		}
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			key := types.NamespacedName{Name: fmt.Sprint(rapid.IntRange(0, 12).Draw(t, "job"))}
			if stakes[key] != nil {
				enter(key, nil)
			} else {
				cpus := quota.Amount(rapid.IntRange(1, 3).Draw(t, "cpus"))
				decide(key, Member{Slice: slice, Namespace: rapid.SampledFrom([]string{"a", "a", "b"}).Draw(t, "namespace"), Cost: quota.Requests{"requests.cpu": 1000 * cpus}})
			}

			used := map[[2]string]quota.Amount{}
			for key, s := range stakes {
				used[[2]string{s.Placed, ""}] += s.Cost["requests.cpu"]
				used[[2]string{s.Placed, s.Namespace}] += s.Cost["requests.cpu"]
				if slices.ContainsFunc(s.Barred, func(worker string) bool { return places.Bar(key, &s.Member, worker, false).Why == "" }) {
					t.Fatalf("%s sleeps though it has room", key)
				}
			}
			for level, most := range bounds {
				if used[level] > most {
					t.Fatalf("%v has %d of %d", level, used[level], most)
				}
			}
		}
	})
}
