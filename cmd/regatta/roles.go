package main

import (
	"context"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/hub"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/operator"
	"github.com/regatta-fleet/regatta/worker"
)

// role adds the controllers, webhooks and views of a hub or of a worker to process.
type role func(ctx context.Context, process *operator.Process, cfg *config.Configuration, store *jobstore.Store) error

func setupHub(ctx context.Context, process *operator.Process, cfg *config.Configuration, store *jobstore.Store) error {
	return hub.Setup(ctx, process, hub.Options{Config: cfg, Jobs: store, Views: process.Views})
}

func setupWorker(ctx context.Context, process *operator.Process, cfg *config.Configuration, store *jobstore.Store) error {
	_, err := worker.Setup(ctx, process, worker.Options{Config: cfg, Jobs: store, Views: process.Views})
	return err
}
