package e2e

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// The doctor would find other tests' queues too, so this has the fleet to itself.
func TestDoctor(t *testing.T) {
	p := pluginScene{Scene: harness.FullAlone(t, ""), t: t}
	testscript.RunT(inline{t}, testscript.Params{Dir: "testdata/doctor", Setup: p.setUp, Cmds: p.commands()})
}
