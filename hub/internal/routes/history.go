package routes

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/history"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
)

func (h *Hub) history(ctx context.Context, r *aggregated.Request) (*views.JobList, error) {
	query, err := views.ParseQuery(r.Query)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return readWithin(ctx, h, r, func(s *store.Store, scope store.Scope) (*views.JobList, error) { return s.Jobs(ctx, scope, query) })
}

func (h *Hub) record(ctx context.Context, r *aggregated.Request) (*views.Record, error) {
	record, err := readWithin(ctx, h, r, func(s *store.Store, scope store.Scope) (*views.Record, error) {
		return s.Record(ctx, scope, types.UID(r.Name))
	})
	switch {
	case err != nil:
		return nil, err
	case record == nil:
		return nil, apierrors.NewNotFound(views.GroupVersion.WithResource("history").GroupResource(), r.Name)
	}
	if err = r.Require(ctx, aggregated.Get, podLogs, ""); apierrors.IsForbidden(err) {
		record.LogsWithheld, err = true, nil
		for i := range record.Runs {
			record.Runs[i].Log = ""
		}
	}
	return record, err
}

func (h *Hub) usage(ctx context.Context, r *aggregated.Request) (*views.List[views.Usage], error) {
	query, err := views.ParseUsageQuery(r.Query)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	sums, err := readWithin(ctx, h, r, func(s *store.Store, scope store.Scope) ([]views.Usage, error) {
		return s.Usage(ctx, scope, query, time.Now())
	})
	return &views.List[views.Usage]{TypeMeta: views.Kind("UsageList"), Items: sums}, err
}

func (h *Hub) audit(ctx context.Context, r *aggregated.Request) (*views.List[views.Entry], error) {
	offset, badOffset := views.Count(r.Query, "offset", 0)
	limit, badLimit := views.Count(r.Query, "limit", 0)
	if err := errors.Join(badOffset, badLimit); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	entries, err := history.Read(h.History, func(s *store.Store) ([]views.Entry, error) { return s.Audit(ctx, offset, limit) })
	return &views.List[views.Entry]{TypeMeta: views.Kind("EntryList"), Items: entries}, err
}

func (h *Hub) recording(ctx context.Context, _ *aggregated.Request) (views.Recording, error) {
	return h.History.Recording(ctx), nil
}

// readWithin gives view the scope of the jobs that the caller may watch, so that no count or sum includes another.
func readWithin[T any](ctx context.Context, h *Hub, r *aggregated.Request, view func(*store.Store, store.Scope) (T, error)) (answer T, err error) {
	scope := store.Scope{Namespace: r.Namespace}
	if h.Armada.Enabled() {
		guards, err := history.Read(h.History, func(s *store.Store) ([]string, error) { return s.Guards(ctx) })
		if err != nil {
			return answer, err
		}
		// Those allowed are listed, since a Queue's first job may be stored at any moment.
		scope.Guarded = true
		for _, guard := range guards {
			if allowed, err := h.Armada.MayWatchPast(ctx, r.Caller(), guard); err != nil {
				return answer, err
			} else if allowed {
				scope.Guards = append(scope.Guards, guard)
			}
		}
	}
	return history.Read(h.History, func(s *store.Store) (T, error) { return view(s, scope) })
}
