// Package history remembers a hub's jobs after their objects are gone, and who did what to them and to the fleet.
//
// Start at [Setup]. Package facts says what to record, and package store keeps it. Callers can rely on this:
//   - Nothing outside this package ever waits for the database, except a reader of its views.
//   - Recording makes no write to Kubernetes.
//   - What the database misses is stored when it is back. What cannot be is counted.
package history

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

// History is a hub's history. It is nil while that is off, and its exported methods allow for that.
type History struct {
	config    config.History
	namespace string
	cache     cache.Cache
	store     *store.Store
	recorder  *recorder
	witness   witness
	listener  *listener
}

// Setup adds the history to mgr, if cfg has one. It does not connect to the database.
func Setup(mgr manager.Manager, cfg *config.Configuration) (*History, error) {
	if !cfg.Regatta.History.Enabled {
		return nil, nil
	}
	h := &History{config: cfg.Regatta.History, namespace: cfg.Namespace, cache: mgr.GetCache()}
	var err error
	if h.config.PostgreSQLURLFile != "" {
		h.store = store.PostgreSQL(h.config.PostgreSQLURLFile)
	} else if h.store, err = store.SQLite(h.config.SQLiteFile); err != nil {
		return nil, fmt.Errorf("opening the history: %w", err)
	}
	h.recorder = newRecorder(h.store, *h.config.Migrate, mgr.GetLogger().WithName("history"))
	h.listener = newListener(h.recorder, *h.config.LogLines)
	mgr.GetWebhookServer().Register("/witness", &admission.Webhook{Handler: &h.witness})
	return h, errors.Join(
		metrics.RegisterHistory(h.recorder.gauges),
		mgr.Add(everyReplica(h.record)),
		mgr.Add(everyReplica(h.watchActs)),
		mgr.Add(manager.RunnableFunc(h.watchJobs)),
		mgr.Add(manager.RunnableFunc(h.prune)),
	)
}

func (h *History) record(ctx context.Context) error {
	h.recorder.run(ctx)
	return nil
}

// everyReplica runs on followers too, since any of them may be the one whose webhook was asked.
type everyReplica manager.RunnableFunc

func (run everyReplica) Start(ctx context.Context) error { return run(ctx) }

func (everyReplica) NeedLeaderElection() bool { return false }
