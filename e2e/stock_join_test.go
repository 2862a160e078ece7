//go:build extended

package e2e

import (
	"testing"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

func TestExtendedStockWorkerJoinsAndLeaves(t *testing.T) {
	joinRenewAndLeave(t, onlyStock(harness.MixedAlone(t, "")))
}
