package e2e

import (
	"testing"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/e2e/internal/load"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

// It is not parallel. On a starved machine copies look late and are hedged, and queues report more often.
func TestAJobCostsFewWrites(t *testing.T) {
	const necessary, allowed = 13, 18
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	fleet, err := load.Start(t.Context(), sandbox.Options{Dir: t.TempDir(), Workers: 3, Everything: true, Regatta: harness.Program(t, "regatta")})
	must(err)
	defer fleet.Stop()
	must(fleet.Federate(t.Context(), 20, 60))
	driver, err := fleet.Drive(t.Context())
	defer driver.Stop()
	must(err)
	burst, err := driver.Burst(60)
	must(err)
	if burst.Writes < necessary || burst.Writes > allowed {
		t.Errorf("A job cost %.1f writes, want from %d to %d", burst.Writes, necessary, allowed)
	}
}
