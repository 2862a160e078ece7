package plugin

import (
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/regatta-fleet/regatta/cmd/kubectl-regatta/internal/join"
)

func TestLeaveAsksUntilItUnderstands(t *testing.T) {
	for typed, want := range map[string]join.Choice{"wait\n": join.Wait, "yes\nM\n": join.Move, "\n": join.Abort, "what": join.Abort} {
		streams, in, _, asked := genericiooptions.NewTestIOStreams()
		in.WriteString(typed)
		if got := newEnv(streams).askAboutJobs(t.Context(), "east", "2 jobs"); got != want || !strings.Contains(asked.String(), "has 2 jobs") {
			t.Errorf("Typing %q chose %s, want %s. It asked: %s", typed, got, want, asked)
		}
	}
}
