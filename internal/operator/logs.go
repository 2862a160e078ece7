package operator

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"regexp"
	"slices"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// narration matches the lines in which controller-runtime announces each watch,
// worker, webhook and early probe: a flood at every start and stop.
var narration = regexp.MustCompile(`^(Starting|starting server|shutting down server|healthz check failed|Stopping|Registering|Serving|Shutdown|Shutting|All workers|Wait completed|Conversion webhook)\b`)

// LogTo sends every log of this process to out, as one JSON object a line.
// At verbosity 0 that is only what an operator may need to act on or look back at.
func LogTo(out io.Writer, verbosity int) {
	var handler slog.Handler = slog.NewJSONHandler(out, &slog.HandlerOptions{Level: slog.Level(-verbosity)})
	if verbosity <= 0 {
		handler = quiet{Handler: handler}
	}
	slog.SetDefault(slog.New(handler))
	log.SetLogger(logr.FromSlogHandler(handler))
	klog.SetLoggerWithOptions(logr.FromSlogHandler(handler), klog.ContextualLogger(true))
}

// quiet drops narration. It also puts off encoding a logger's attributes: each
// reconciliation gets a logger of its own, and hardly any writes a line.
type quiet struct {
	slog.Handler
	attrs []slog.Attr
}

func (q quiet) Handle(ctx context.Context, record slog.Record) error {
	if record.Level <= slog.LevelInfo && narration.MatchString(record.Message) || isCancellation(record) {
		return nil
	}
	return q.Handler.WithAttrs(q.attrs).Handle(ctx, record)
}

// isCancellation reports whether record is about a call that this process broke off
// itself, as it does with all that are under way when it stops.
func isCancellation(record slog.Record) bool {
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok && errors.Is(err, context.Canceled) {
			return true
		}
	}
	return false
}

func (q quiet) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quiet{q.Handler, slices.Concat(q.attrs, attrs)}
}

func (q quiet) WithGroup(name string) slog.Handler {
	return quiet{Handler: q.Handler.WithAttrs(q.attrs).WithGroup(name)}
}
