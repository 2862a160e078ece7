package operator

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/go-logr/logr"
)

func TestQuietLog(t *testing.T) {
	for name, test := range map[string]struct {
		message string
		err     error
		shown   bool
	}{
		"news":                  {"Deciding", nil, true},
		"narration":             {"Starting workers", nil, false},
		"a call that timed out": {"Reconciler error", context.DeadlineExceeded, true},
		"a cancelled read":      {"Reconciler error", fmt.Errorf("reading: %w", context.Canceled), false},
		"a cancelled request":   {"Reconciler error", &url.Error{Op: "Patch", Err: context.Canceled}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			log := logr.FromSlogHandler(quiet{Handler: slog.NewJSONHandler(&out, nil)}).WithValues("controller", "localqueue")
			if test.err == nil {
				log.Info(test.message)
			} else {
				log.Error(test.err, test.message)
			}
			if shown := out.Len() > 0; shown != test.shown {
				t.Errorf("The log has %q, want a line: %t", out.String(), test.shown)
			}
		})
	}
}
