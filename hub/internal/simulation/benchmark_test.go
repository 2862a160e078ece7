package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/operator"
)

// BenchmarkPlacement puts jobs through a fleet without faults, and times the hub's real code alone: the decision
// that surveys, filters and ranks the workers and offers one a copy, and all the decisions of a job's life.
// A fleet's first job finds no fit remembered.
func BenchmarkPlacement(b *testing.B) {
	const batch = 20
	operator.PaceCollector()
	for _, workers := range []int{5, 50, 500} {
		b.Run(fmt.Sprint(workers, " workers"), func(b *testing.B) {
			var (
				placing, first, deciding time.Duration
				submitted                int
			)
			for seed := uint64(1); b.Loop(); seed++ {
				s := calmFleet(seed, workers)
				s.consult = func(ledger *placement.Ledger, key types.NamespacedName, world *race.World) (race.Plan, []types.NamespacedName) {
					began := time.Now()
					plan, woken := race.Consult(ledger, key, world)
					took := time.Since(began)
					if deciding += took; slices.ContainsFunc(plan.Calls, func(c race.Call) bool { return c.Verb == race.Offer }) {
						placing += took
					}
					return plan, woken
				}
				for i := range batch {
					before := placing
					s.submit(fmt.Sprint("job-", i))
					if s.settle(calmLimit); i == 0 {
						first += placing - before
					}
				}
				if s.checkEnd(); s.violation != "" || len(s.runs) != batch {
					b.Fatalf("%d of %d jobs ran. %s", len(s.runs), batch, s.violation)
				}
				submitted += batch
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(placing.Seconds()*1000/float64(submitted), "ms-to-place/job")
			b.ReportMetric(first.Seconds()*1000/float64(submitted/batch), "ms-to-place-first")
			b.ReportMetric(deciding.Seconds()*1000/float64(submitted), "ms-in-all/job")
		})
	}
}

// calmFleet returns a hub that is connected to workers of many sizes, all with room.
func calmFleet(seed uint64, workers int) *sim {
	s := newSim(seed)
	s.hub = s.newServer("hub")
	for i := range workers {
		s.addWorker(fmt.Sprint("worker-", i))
		w := s.workers[i]
		w.cpus, w.full, w.crowded, w.secretive, w.provisions = 2+s.rand.Int32N(1000), false, false, false, false
		w.clusterQueue = w.describeQueue()
	}
	s.startLeader()
	s.settle(calmLimit)
	return s
}
