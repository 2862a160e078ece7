package dashboard

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/regatta-fleet/regatta/internal/steer"
	"github.com/regatta-fleet/regatta/internal/views"
)

// answerTime is how long a page waits for the hub before it says so.
const answerTime = 30 * time.Second

// routes is all that a browser can have the dashboard ask of the hub.
func (s *site) routes() http.Handler {
	const job = "/api/jobs/{namespace}/{name}"
	mux := http.NewServeMux()
	mux.Handle("GET /api/session", answer(s, s.session))
	mux.Handle("GET /api/workers", answer(s, func(ctx context.Context, c *call) (*views.List[views.Worker], error) { return c.views.Workers(ctx) }))
	mux.Handle("GET /api/queues", answer(s, func(ctx context.Context, c *call) (*views.List[views.Queue], error) { return c.views.Queues(ctx) }))
	mux.Handle("GET /api/priorityclasses", answer(s, priorityClasses))
	mux.Handle("GET /api/jobs", answer(s, listJobs))
	mux.Handle("GET "+job, answer(s, describeJob))
	mux.Handle("GET "+job+"/yaml", answer(s, manifest))
	mux.Handle("GET "+job+"/log", answer(s, logTail))
	mux.HandleFunc("GET "+job+"/log.txt", s.downloadLog)
	mux.Handle("POST "+job+"/cancel", answer(s, steering(steer.Cancel)))
	mux.Handle("POST "+job+"/preempt", answer(s, steering(steer.Preempt)))
	mux.Handle("POST "+job+"/reprioritize", answer(s, reprioritize))
	return mux
}

// answer serves what view returns, as JSON.
func answer[T any](s *site, view func(context.Context, *call) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, err := s.newCall(r)
		if err != nil {
			fail(w, err)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), answerTime)
		defer cancel()
		result, err := view(ctx, c)
		if err != nil {
			fail(w, err)
			return
		}
		writeJSON(w, http.StatusOK, result)
	}
}

func writeJSON[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the browser has left.
}
