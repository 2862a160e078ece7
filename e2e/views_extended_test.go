//go:build extended

package e2e

import (
	"io"
	"strings"
	"testing"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/views"
)

// The API server ends other requests after a minute. It is here because it takes longer than that.
func TestExtendedFollowedLogOutlivesAMinute(t *testing.T) {
	s := harness.Full(t)
	s.Federate(1, 1)
	s.Hub.Submit("slow", harness.Script("echo early; sleep 70; echo late"))
	s.Running("slow")
	log, err := viewAs(t, s, "").Log(t.Context(), s.Namespace, s.Hub.Workload("slow").Name, views.LogOptions{Follow: true})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if text, err := io.ReadAll(log); string(text) != "early\nlate\n" || err != nil {
		t.Errorf("The log was %q, and ended with %v", text, err)
	}
}

func TestExtendedKueuectlShowsPositions(t *testing.T) {
	c := harness.Full(t).Hub
	c.Queue(harness.MainQueue, 1)
	c.Fill()
	c.Submit("low")
	c.Submit("high", harness.Priority(c.PriorityClass("high", 1)))
	for job, position := range map[string]string{"high": "0", "low": "1"} {
		c.Pending(job)
		harness.Eventually(t, "kueuectl prints the position of "+job, func() error {
			_, row, _ := strings.Cut(c.Kueuectl("list", "workload", "--for", "job/"+job), "\n")
			_, rest, _ := strings.Cut(row, "PENDING")
			return harness.Equal(strings.Fields(rest + " none")[0], position)
		})
	}
}
