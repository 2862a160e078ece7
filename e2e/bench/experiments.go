package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/regatta-fleet/regatta/e2e/internal/load"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

const (
	// slots is how many jobs one worker holds at a time.
	slots       = 20
	singles     = 9
	longBacklog = 10_000
	rest        = 10 * time.Second

	mebibyte = 1 << 20
)

// What is measured for more than one subject.
const (
	rate    = "Jobs a second in a burst, 3 workers"
	latency = "Submit to start on an idle fleet, ms"
)

type bench struct {
	regatta, dir string
	jobs         int
	results      table
}

// An experiment has a fleet of its own, and notes its figures under one subject.
type experiment struct {
	name    string
	subject subject
	workers int
	measure func(context.Context, *load.Fleet, note) error
}

type note func(what string, value float64)

func (b *bench) experiments() []experiment {
	return []experiment{
		{"limit", theLimit, 3, b.limit},
		{"fleet/regatta", regatta, 3, federation(b.jobs)},
		{"fleet/kueue", kueue, 3, federation(max(1, b.jobs/10))},
		{"wide", regatta, 10, b.wide},
		{"single/regatta", regatta, 0, b.single},
		{"single/kueue", kueue, 0, b.single},
		{"backlog/quota", regatta, 3, backlog("quota", 3)},
		{"backlog/room", regatta, 3, backlog("a worker", longBacklog)},
	}
}

func (b *bench) conduct(ctx context.Context, e experiment) error {
	options := sandbox.Options{Dir: b.dir, Workers: max(1, e.workers), Standalone: e.workers == 0, Regatta: b.regatta}
	switch e.subject {
	case regatta:
		options.Everything = true
	case kueue:
		options.Kueue = []string{sandbox.AllClusters}
	case theLimit:
		options.Bare = true
	}
	fleet, err := load.Start(ctx, options)
	if err != nil {
		return err
	}
	defer fleet.Stop()
	return e.measure(ctx, fleet, func(what string, value float64) {
		log.Printf("  %s: %.1f", what, value)
		b.results.add(what, e.subject, value)
	})
}

func (b *bench) limit(ctx context.Context, fleet *load.Fleet, note note) error {
	stock, err := programs.FindKueue(ctx, os.Stderr)
	if err != nil {
		return err
	}
	if err := fleet.DefineWorkloads(ctx, filepath.Join(stock.Tree, "config/components/crd/bases/kueue.x-k8s.io_workloads.yaml")); err != nil {
		return err
	}
	toStart, perSecond, err := fleet.Limit(ctx, singles, b.jobs)
	if err != nil {
		return err
	}
	note(rate, perSecond)
	note(latency, milliseconds(toStart))
	return nil
}

func federation(jobs int) func(context.Context, *load.Fleet, note) error {
	return func(ctx context.Context, fleet *load.Fleet, note note) error {
		if err := idle(ctx, fleet, note); err != nil {
			return err
		}
		toStart, burst, err := drive(ctx, fleet, singles, jobs)
		if err != nil {
			return err
		}
		note(rate, burst.JobsPerSecond)
		note(latency, milliseconds(toStart))
		note("Writes per job, 3 workers", burst.Writes)
		resting, err := fleet.AtRest(ctx, rest)
		if err != nil {
			return err
		}
		// A slower burst must not be charged for more of what the controllers use anyway.
		note("Controller CPU per job, ms", milliseconds(burst.CPU)-resting.Cores*milliseconds(burst.Took))
		note("Writes and log lines in 10 s at rest", float64(resting.Writes+resting.LogLines))
		return nil
	}
}

func (b *bench) wide(ctx context.Context, fleet *load.Fleet, note note) error {
	if err := idle(ctx, fleet, note); err != nil {
		return err
	}
	_, burst, err := drive(ctx, fleet, 1, b.jobs)
	if err != nil {
		return err
	}
	note("Writes per job, 10 workers", burst.Writes)
	return nil
}

func drive(ctx context.Context, fleet *load.Fleet, singles, jobs int) (toStart time.Duration, burst load.Burst, err error) {
	if err := fleet.Federate(ctx, slots, slots*len(fleet.Workers)); err != nil {
		return 0, burst, err
	}
	driver, err := fleet.Drive(ctx)
	defer driver.Stop()
	if err == nil {
		toStart, err = driver.Latency(singles)
	}
	if err == nil {
		burst, err = driver.Burst(jobs)
	}
	return toStart, burst, err
}

func idle(ctx context.Context, fleet *load.Fleet, note note) error {
	memory, cores, err := fleet.Idle(ctx, rest)
	if err != nil {
		return err
	}
	note(fmt.Sprintf("Idle hub with %d workers, MiB", len(fleet.Workers)), memory/mebibyte)
	note(fmt.Sprintf("Idle hub with %d workers, millicores", len(fleet.Workers)), cores*1000)
	return nil
}

func (b *bench) single(ctx context.Context, fleet *load.Fleet, note note) error {
	const queues = 30
	perSecond, err := fleet.Admissions(ctx, queues, 4*b.jobs)
	if err != nil {
		return err
	}
	note("Admissions a second on one cluster, 30 queues", perSecond)
	return nil
}

// backlog has each worker hold one job, and the hub give quota to that many.
func backlog(awaited string, onHub int) func(context.Context, *load.Fleet, note) error {
	return func(ctx context.Context, fleet *load.Fleet, note note) error {
		if err := fleet.Federate(ctx, 1, onHub); err != nil {
			return err
		}
		before := 0
		for _, jobs := range []int{longBacklog / 10, longBacklog} {
			cost, err := fleet.Backlog(ctx, before, jobs)
			if err != nil {
				return err
			}
			before = jobs
			waiting := fmt.Sprintf("%d jobs wait for %s", jobs, awaited)
			note(waiting+": hub memory, MiB", cost.Memory/mebibyte)
			note(waiting+": CPU to queue each, ms", milliseconds(cost.CPU))
			note(waiting+": restart, s", cost.Restart.Seconds())
		}
		return nil
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
