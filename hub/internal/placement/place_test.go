package placement

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func shareOfAll(candidates []Candidate) (share Share) {
	for _, c := range candidates {
		share.Workers = append(share.Workers, c.Name)
	}
	return share
}

// With a share in every worker, what is left to test is the filter.
func TestPlace(t *testing.T) {
	type fleet struct {
		Rules
		a, b, c *Candidate
		waited  time.Duration
	}
	tiers := func(f *fleet) {
		f.Policy.Tiers = []regatta.Tier{{Name: "own", SpillAfter: metav1.Duration{Duration: 10 * time.Minute}}, {Name: "rented", SpillAfter: metav1.Duration{Duration: time.Minute}}}
		f.b.Tier, f.c.Tier = 1, 2
	}
	provision := func(f *fleet) { f.a.Provisions, f.b.Provisions = true, true }
	unruly := func(f *fleet) { f.a.Unruly, f.b.Unruly = true, true }
	for name, test := range map[string]struct {
		setUp func(*fleet)
		want  string
		// says is part of the reason for the first that is passed over.
		says string
	}{
		"no rules": {func(*fleet) {}, "a b c", ""},
		"a selector": {func(f *fleet) {
			f.Selector, f.b.Labels = labels.Set{"gpu": "yes"}.AsSelector(), labels.Set{"gpu": "yes"}
		}, "b", "cluster-selector"},
		"a selector that is not one":       {func(f *fleet) { f.SelectorError = errors.New("oops") }, "", "oops"},
		"a required last worker":           {func(f *fleet) { f.LastWorker, f.Pinned = "c", true }, "c", "last worker, c"},
		"none to require yet":              {func(f *fleet) { f.Pinned = true }, "a b c", ""},
		"a cordon":                         {func(f *fleet) { f.a.Cordoned, f.a.Standing = true, Asked }, "b c", "cordon"},
		"too small":                        {func(f *fleet) { f.a.Room, f.a.Lack = Never, "tiny" }, "b c", "tiny"},
		"out of reach":                     {func(f *fleet) { f.a.Reach = Silent }, "b c", "connection"},
		"without the resource":             {func(f *fleet) { f.a.Room, f.a.Lack = Uncovered, "no GPUs" }, "b c", "no GPUs"},
		"all seem to be, so all are asked": {func(f *fleet) { f.a.Room, f.b.Room, f.c.Room = Uncovered, Uncovered, Uncovered }, "a b c", ""},

		"the first tier":                                       {func(f *fleet) { tiers(f); f.waited = 10 * time.Minute }, "a", `10m0s for tier "own"`},
		"then the second":                                      {func(f *fleet) { tiers(f); f.waited = 10*time.Minute + time.Second }, "a b", "rented"},
		"then the rest":                                        {func(f *fleet) { tiers(f); f.waited = 12 * time.Minute }, "a b c", ""},
		"a blip spills nothing":                                {func(f *fleet) { tiers(f); f.a.Reach = Silent }, "", "connection"},
		"a lost tier costs no time":                            {func(f *fleet) { tiers(f); f.a.Reach = Away }, "b", "connection"},
		"nor does one that is too small":                       {func(f *fleet) { tiers(f); f.a.Room, f.a.Lack = Never, "tiny" }, "b", "tiny"},
		"nor one that says so itself":                          {func(f *fleet) { tiers(f); f.a.Standing, f.a.Unable = Declined, true }, "a b", "rented"},
		"a restart sends no copy before each worker was tried": {func(f *fleet) { f.c.Reach = Connecting }, "", "each worker"},
		"a restart spills nothing":                             {func(f *fleet) { tiers(f); f.a.Reach, f.waited = Connecting, time.Hour }, "", "connection"},

		"a first round":            {func(f *fleet) { f.Dispatcher, f.StepSize = Incremental, 2 }, "a b", "later round"},
		"a second":                 {func(f *fleet) { f.Dispatcher, f.StepSize, f.waited = Incremental, 1, 5*time.Minute }, "a b", "later round"},
		"rounds skip the absent":   {func(f *fleet) { f.Dispatcher, f.StepSize, f.a.Reach = Incremental, 1, Silent }, "b", "connection"},
		"an external choice":       {func(f *fleet) { f.Dispatcher, f.b.Listed = External, true }, "b", "external"},
		"is filtered all the same": {func(f *fleet) { f.Dispatcher, f.a.Listed, f.a.Cordoned = External, true, true }, "", "cordon"},

		"one provisions":           {provision, "a c", "nodes"},
		"or two":                   {func(f *fleet) { provision(f); f.Policy.Provisioning.MaxWorkers = 2 }, "a b c", ""},
		"it keeps its turn":        {func(f *fleet) { provision(f); f.b.Standing = Preparing }, "b", "nodes"},
		"until its time is up":     {func(f *fleet) { provision(f); f.a.Standing = Stalled }, "b c", "nodes"},
		"two failures do not spin": {func(f *fleet) { provision(f); f.a.TriedAt, f.b.Standing = epoch, Declined }, "b c", "nodes"},
		"it goes back for room": {func(f *fleet) {
			provision(f)
			f.a.TriedAt, f.a.TriedFull, f.a.Room, f.b.Standing = epoch, true, Fits, Declined
		}, "a c", "nodes"},
		"and for nothing less": {func(f *fleet) {
			provision(f)
			f.a.TriedAt, f.a.Room, f.b.Standing, f.waited = epoch, Full, Declined, time.Hour
		}, "b c", "nodes"},
		"except, in time, for victims": {func(f *fleet) {
			provision(f)
			f.a.TriedAt, f.a.Room, f.a.Preempts, f.b.Standing, f.waited = epoch, Full, true, Declined, time.Hour
		}, "a c", "nodes"},
		"one that can preempt is left for room": {func(f *fleet) {
			provision(f)
			f.a.Standing, f.a.Gated, f.b.Room = Declined, true, Fits
		}, "b c", "nodes"},
		"unless that worker is sick": {func(f *fleet) {
			provision(f)
			f.a.Standing, f.a.Gated, f.b.Room, f.b.Sick = Declined, true, Fits, true
		}, "a c", "nodes"},
		"or full": {func(f *fleet) {
			provision(f)
			f.a.Standing, f.a.Gated, f.b.Room = Declined, true, Full
		}, "a c", "nodes"},

		"one preempts unasked":     {unruly, "a c", "preempt"},
		"the next after a decline": {func(f *fleet) { unruly(f); f.a.Standing = Declined }, "b c", "preempt"},
		"the last for good":        {func(f *fleet) { unruly(f); f.a.TriedAt, f.b.Standing = epoch, Declined }, "b c", "preempt"},
		"a late answer is waited for": {func(f *fleet) {
			unruly(f)
			f.a.Standing, f.a.TriedAt, f.b.TriedAt, f.waited = Dawdling, epoch, epoch, muteTurn-time.Second
		}, "a c", "preempt"},
		"as is a busy worker": {func(f *fleet) {
			unruly(f)
			f.a.Standing, f.a.TriedAt, f.b.TriedAt, f.waited = Dawdling, epoch, epoch, time.Hour
			f.a.AnsweredAt = epoch.Add(time.Hour - time.Second)
		}, "a c", "preempt"},
		"but not a mute one": {func(f *fleet) {
			unruly(f)
			f.a.Standing, f.a.TriedAt, f.b.TriedAt, f.waited = Dawdling, epoch, epoch, muteTurn+time.Second
			f.a.AnsweredAt = epoch.Add(time.Second)
		}, "b c", "preempt"},
		"and each has its turn again": {func(f *fleet) {
			unruly(f)
			f.a.Standing, f.a.TriedAt, f.waited = Dawdling, epoch.Add(2*muteTurn), 3*muteTurn
			f.b.TriedAt, f.c.TriedAt, f.c.Unruly = epoch.Add(muteTurn), epoch, true
		}, "c", "preempt"},
	} {
		t.Run(name, func(t *testing.T) {
			candidates := []Candidate{{Name: "a"}, {Name: "b"}, {Name: "c"}}
			f := &fleet{Rules: Rules{Since: epoch}, a: &candidates[0], b: &candidates[1], c: &candidates[2]}
			test.setUp(f)
			placed := f.Place(candidates, shareOfAll(candidates), epoch.Add(f.waited))
			if diff := cmp.Diff(test.want, strings.Join(slices.Sorted(slices.Values(placed.Nominees)), " ")); diff != "" {
				t.Error(diff)
			}
			if i := slices.IndexFunc(candidates, func(c Candidate) bool { return !slices.Contains(placed.Nominees, c.Name) }); i >= 0 {
				if why := placed.PassedOver(candidates[i].Name).Why; !strings.Contains(why, test.says) {
					t.Errorf("The reason is %q, want %q in it", why, test.says)
				}
			}
		})
	}
}

func TestEachWorkerIsANomineeWithinTheLimitsOrHasAReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var candidates []Candidate
		for i := range rapid.IntRange(1, 40).Draw(t, "workers") {
			c := Candidate{Name: fmt.Sprint(i), Standing: Standing(rapid.IntRange(0, int(Declined)).Draw(t, "standing"))}
			c.Room, c.Lack = Room(rapid.IntRange(0, int(Never)).Draw(t, "room")), "something"
			c.Unruly, c.Provisions = c.Room == Full && rapid.Bool().Draw(t, "unruly"), rapid.IntRange(0, 9).Draw(t, "provisions") == 0
			candidates = append(candidates, c)
		}
		rules := Rules{Dispatcher: Dispatcher(rapid.IntRange(0, int(External)).Draw(t, "dispatcher")), Since: epoch}
		placed := rules.Place(candidates, shareOfAll(candidates[rapid.IntRange(0, len(candidates)).Draw(t, "unshared"):]), epoch)

		var unruly, provisioning int
		for _, c := range candidates {
			nominated := slices.Contains(placed.Nominees, c.Name)
			if nominated == (placed.PassedOver(c.Name).Why != "") {
				t.Fatalf("%s is nominated (%t), with the reason %q", c.Name, nominated, placed.PassedOver(c.Name).Why)
			}
			if nominated && c.Unruly {
				unruly++
			}
			if nominated && c.Provisions {
				provisioning++
			}
		}
		if len(placed.Nominees) > maxNominees || unruly > 1 || provisioning > 1 {
			t.Fatalf("Of %v, %d preempt unasked and %d provision", placed.Nominees, unruly, provisioning)
		}
	})
}
