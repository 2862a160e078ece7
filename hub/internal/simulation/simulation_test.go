package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
)

var (
	seeds   = flag.Uint64("seeds", 3000, "how many histories to simulate")
	oneSeed = flag.Uint64("seed", 0, "simulate this history alone, and print its trace")
)

const (
	lostTimeout = 20 * time.Second
	gracePeriod = 5 * time.Second

	// calmLimit is how long work may take to end once the faults have stopped.
	calmLimit = time.Hour

	// longestTurn is the default time for provisioning, doubled as often as it can be.
	longestTurn = 15 * time.Minute << 6
)

func TestSimulation(t *testing.T) {
	if *oneSeed != 0 {
		s := simulate(*oneSeed, true)
		if t.Log("\n" + s.trace.String()); s.violation != "" {
			t.Fatal(s.violation)
		}
		return
	}

	// The histories are small and short-lived, so collecting them is most of the work.
	defer debug.SetGCPercent(debug.SetGCPercent(2000))
	var (
		next    atomic.Uint64
		mu      sync.Mutex
		failed  uint64
		covered = map[string]int{}
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for seed := next.Add(1); seed <= *seeds; seed = next.Add(1) {
				s := simulate(seed, false)
				mu.Lock()
				for what := range s.covered {
					covered[what]++
				}
				if s.violation != "" && (failed == 0 || seed < failed) {
					failed = seed
					next.Store(*seeds)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()

	if failed != 0 {
		s := simulate(failed, true)
		t.Fatalf("seed %d: %s\n%s\nseed %d: %s", failed, s.violation, s.trace.String(), failed, s.violation)
	}
	t.Logf("histories, of %d, in which each thing happened: %v", *seeds, covered)
	for _, what := range []string{
		string(race.Placed), string(race.TakenUp), string(race.Refused), string(race.Evicted), string(race.Troubled),
		string(race.WrittenOff), "late write", "two leaders", "name reused", "set_gate",
		string(race.Drained), string(race.Unplaceable), "bound late", "provisioned", "spilled", "kept", "no rack",
	} {
		if covered[what] == 0 && *seeds >= 1000 {
			t.Errorf("no history covers %q", what)
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	for seed := range uint64(300) {
		if first, second := simulate(seed, true), simulate(seed, true); first.trace.String() != second.trace.String() {
			t.Fatalf("seed %d gave two histories", seed)
		}
	}
}

// sim is one history.
type sim struct {
	rand *rand.Rand
	now  time.Time

	// consult is race.Consult, which a benchmark may time.
	consult func(*placement.Ledger, types.NamespacedName, *race.World) (race.Plan, []types.NamespacedName)

	settings race.Hub
	policy   regatta.DispatchPolicySpec
	hub      *server
	workers  []*worker
	leaders  []*leader
	registry registry
	jobs     []*submission
	runs     []*run

	// recorded holds each copy that the hub has recorded as a winner, and whether
	// it has since written that run off.
	recorded map[types.UID]bool

	// stragglers are writes whose sender has given up on them, and that may yet land.
	stragglers []func()

	// stormy says that faults are being injected.
	stormy bool
	serial int

	violation string
	covered   map[string]bool
	trace     *strings.Builder
}

// step is something that can happen now.
type step func()

func newSim(seed uint64) *sim {
	return &sim{
		rand:     rand.New(rand.NewPCG(seed, 0)),
		now:      time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		consult:  race.Consult,
		settings: race.Hub{Origin: "multikueue", ID: "hub-id", LostTimeout: lostTimeout, StepSize: 2},
		covered:  map[string]bool{}, recorded: map[types.UID]bool{},
	}
}

func simulate(seed uint64, traced bool) *sim {
	s := newSim(seed)
	if s.stormy = true; traced {
		s.trace = &strings.Builder{}
	}
	s.settings.Dispatcher = pick(s, placement.Hedged, placement.Hedged, placement.Hedged, placement.AllAtOnce, placement.Incremental, placement.External)
	s.settings.OnWorkerLost = pick(s, config.WorkerLostRequeue, config.WorkerLostWait)
	s.choosePolicy()
	s.logf("lost workers: %s, dispatcher %d, policy %+v", s.settings.OnWorkerLost, s.settings.Dispatcher, s.policy)
	s.hub = s.newServer("hub")
	for i := range pick(s, 1, 2, 2, 3) {
		s.addWorker(fmt.Sprintf("w%d", i+1))
	}
	s.startLeader()
	for _, name := range []string{"a", "b", "c"}[:pick(s, 1, 1, 1, 2, 2, 3)] {
		s.submit(name)
	}

	s.storm()
	s.calm()
	return s
}

// storm mixes ordinary steps with faults. Each history has only some kinds of
// fault, since rare orders show up when few things compete.
func (s *sim) storm() {
	var faults []step
	for _, fault := range s.faults() {
		if s.chance(3) {
			faults = append(faults, fault)
		}
	}
	rarity := pick(s, 6, 15, 40)
	for range pick(s, 60, 150, 400) {
		steps := s.steps()
		switch {
		case s.violation != "":
			return
		case len(faults) > 0 && (s.chance(rarity) || len(steps) == 0 && s.chance(2)):
			pick(s, faults...)()
		case len(steps) == 0:
			s.wait(pick(s, time.Second, lostTimeout/2))
		default:
			pick(s, steps...)()
			s.wait(10 * time.Millisecond)
		}
		s.checkRules()
	}
}

// calm ends the faults, and lets everything run its course.
func (s *sim) calm() {
	s.logf("-- the faults stop")
	s.stormy = false
	s.mendHub()
	away := s.workers[s.rand.IntN(len(s.workers))]
	for _, w := range s.workers {
		if w != away {
			s.mendWorker(w)
		}
	}
	if len(s.workers) > 1 {
		s.settle(20 * time.Minute)
		if putOff := s.checkIsolation(away, away.hasLongerTurnAt); putOff {
			s.settle(longestTurn)
			s.checkIsolation(away, func(*kueue.Workload) bool { return false })
		}
	}
	s.mendWorker(away)
	// A job may use its last try on trouble that the storm left behind, but no more after that.
	s.settle(calmLimit)
	s.reactivateAll()
	if !s.settle(calmLimit) {
		s.violate("it is still busy %s after the faults stopped", calmLimit)
	}
	s.checkEnd()
}

// settle takes steps until there are none and no timer is set, or limit has passed.
func (s *sim) settle(limit time.Duration) (quiet bool) {
	for end := s.now.Add(limit); s.violation == "" && s.now.Before(end); s.checkRules() {
		if steps := s.steps(); len(steps) > 0 {
			pick(s, steps...)()
			s.wait(10 * time.Millisecond)
			continue
		}
		wake := s.nextTimer()
		if wake.IsZero() {
			return true
		}
		s.wait(max(wake.Sub(s.now), time.Millisecond))
	}
	return false
}

func (s *sim) steps() []step {
	var steps []step
	for _, l := range s.leaders {
		steps = l.steps(steps)
	}
	steps = s.hubSteps(steps)
	for _, w := range s.workers {
		steps = w.steps(steps)
	}
	for i, land := range s.stragglers {
		// A write is often late by a good deal.
		if !s.stormy || s.chance(10) {
			steps = append(steps, func() {
				s.stragglers = append(s.stragglers[:i], s.stragglers[i+1:]...)
				s.note("late write", "a late write arrives")
				land()
			})
		}
	}
	return steps
}

func (s *sim) nextTimer() (next time.Time) {
	consider := func(at time.Time) {
		if !at.IsZero() && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	for _, l := range s.leaders {
		l.timers(consider)
	}
	s.hubTimers(consider)
	return next
}

func (s *sim) wait(d time.Duration) {
	s.now = s.now.Add(d)
	for _, w := range s.workers {
		for _, l := range s.leaders {
			if !l.links[w.index].connected() {
				w.missedFor += d
				break
			}
		}
	}
}

func (s *sim) chance(oneIn int) bool { return s.rand.IntN(oneIn) == 0 }

func pick[T any](s *sim, choices ...T) T { return choices[s.rand.IntN(len(choices))] }

func (s *sim) logf(format string, args ...any) {
	if s.trace != nil {
		fmt.Fprintf(s.trace, "%s  %s\n", s.now.Format("04:05.00"), fmt.Sprintf(format, args...))
	}
}

// note logs something that the simulation as a whole should cover.
func (s *sim) note(what, format string, args ...any) {
	s.covered[what] = true
	s.logf(format, args...)
}

func (s *sim) violate(format string, args ...any) {
	if s.violation == "" {
		s.violation = fmt.Sprintf(format, args...)
		s.logf("VIOLATION: %s", s.violation)
	}
}
