package main

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/hub"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/worker"
)

// role adds the controllers and webhooks of a hub or of a worker to mgr.
type role func(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store) error

func setupHub(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store) error {
	return hub.Setup(ctx, mgr, hub.Options{Config: cfg, Jobs: store})
}

func setupWorker(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store) error {
	return worker.Setup(ctx, mgr, worker.Options{Config: cfg, Jobs: store})
}
