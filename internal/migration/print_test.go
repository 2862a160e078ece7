package migration

import (
	"strings"
	"testing"
)

func TestNoNameControlsTheTerminal(t *testing.T) {
	var out strings.Builder
	(&Plan{Notes: []string{"a\x1b[2J\r\nb\u202ec"}}).Print(&out, true)
	if want := "\nDifferences:\n  - a [2J b c\n"; out.String() != want {
		t.Errorf("It printed %q, want %q", out.String(), want)
	}
}
