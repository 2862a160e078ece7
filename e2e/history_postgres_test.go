//go:build extended

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/sandbox/postgres"
)

func TestExtendedHistorySurvivesCrashesOfPostgreSQL(t *testing.T) {
	s := harness.FullAlone(t, "")
	server := postgres.New(t)
	settings := fmt.Sprintf("regatta: {history: {postgresqlURLFile: %q}}", server.Database("history"))
	s.Hub.Reconfigure(settings)
	c := newChronicle(t, s)
	c.burstThroughCrashes(server.Kill, server.Start)
	c.auditThroughAFollower(settings)

	log := s.Hub.Log()
	jobHas(t, "the log tells of the outage", strings.Contains(log, "PostgreSQL cannot be reached"), true)
	jobHas(t, "the log has the password", strings.Contains(log, server.Password), false)
}
