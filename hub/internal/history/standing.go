package history

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/metrics"
	"github.com/regatta-fleet/regatta/internal/views"
)

const (
	// tolerance is how long a change may wait before the history counts as behind.
	tolerance    = 5 * time.Second
	probeTimeout = 3 * time.Second
)

const off = "This hub keeps no history. To have one, set the chart value history.enabled."

// Recording says how complete the history is.
func (h *History) Recording(ctx context.Context) views.Recording {
	if h == nil {
		return views.Recording{TypeMeta: views.Kind("Recording"), State: views.RecordingOff, Message: off}
	}
	s := h.recorder.standing(time.Now())
	if s.failure == nil {
		// At rest the recorder makes no call, and so would not notice that the database has gone.
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		var stored int
		stored, s.failure = h.store.Dropped(ctx)
		if s.dropped += stored; s.failure != nil {
			h.recorder.recheck()
		}
	}
	return s.recording()
}

// Read has view read from the database. Its error is one for a view's caller, and says if there is no history.
func Read[T any](h *History, view func(*store.Store) (T, error)) (answer T, err error) {
	if h == nil {
		return answer, apierrors.NewServiceUnavailable(off)
	}
	if failure := h.recorder.failure.Load(); failure != nil {
		return answer, apierrors.NewServiceUnavailable(unavailable(*failure))
	}
	switch answer, err = view(h.store); {
	case errors.Is(err, context.DeadlineExceeded):
		err = apierrors.NewTimeoutError("the history's database did not answer in time; narrow the query to a namespace or a period", 0)
	case err != nil:
		err = apierrors.NewServiceUnavailable(unavailable(err))
	}
	return answer, err
}

// standing is how one replica's recorder is doing.
type standing struct {
	failure          error
	behind           bool
	pending, dropped int
}

func (r *recorder) standing(now time.Time) standing {
	pending, since := r.backlog.depth()
	s := standing{pending: pending, dropped: r.unstoredLosses()}
	s.behind = pending > 0 && now.Sub(since) > tolerance || r.source.Load() != nil && (r.stale.Load() || r.catchingUp.Load())
	if failure := r.failure.Load(); failure != nil {
		s.failure = *failure
	}
	return s
}

func (s standing) recording() views.Recording {
	r := views.Recording{TypeMeta: views.Kind("Recording"), State: views.RecordingCurrent, Pending: s.pending, Dropped: s.dropped}
	var sentences []string
	switch {
	case s.failure != nil:
		r.State, sentences = views.RecordingUnavailable, []string{unavailable(s.failure)}
	case s.behind:
		r.State, sentences = views.RecordingBehind, []string{"The history is catching up, so it may lack the latest changes."}
	}
	if s.dropped > 0 {
		sentences = append(sentences, fmt.Sprintf("The history has dropped %d of its records; the metric regatta_history_dropped_total says why.", s.dropped))
	}
	r.Message = strings.Join(sentences, " ")
	return r
}

func unavailable(cause error) string {
	return fmt.Sprintf("The history's database is unavailable: %v. Jobs are not affected, and the history catches up when it is back.", cause)
}

func (r *recorder) gauges() metrics.HistoryStanding {
	s := r.standing(time.Now())
	return metrics.HistoryStanding{Up: s.failure == nil, Pending: s.pending}
}
