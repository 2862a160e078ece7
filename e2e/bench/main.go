// Bench measures Regatta beside stock Kueue and beside the limit that the API servers set.
// Run it with `make bench`, on a machine that does nothing else. docs/performance.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

func main() {
	b := &bench{}
	runs := flag.Int("runs", 3, "how often to repeat each experiment")
	only := flag.String("only", "", "`pattern` that chooses experiments by name: limit, fleet/regatta, fleet/kueue, wide, single/regatta, single/kueue, backlog/quota, backlog/room")
	flag.StringVar(&b.regatta, "regatta", "bin/regatta", "the controller's binary")
	flag.IntVar(&b.jobs, "jobs", 500, "jobs in a burst; Kueue gets a tenth as many, since its hub is throttled")
	flag.Parse()
	log.SetFlags(log.Ltime)
	// The driver's watches complain as their servers stop.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())

	err := b.run(signals.SetupSignalHandler(), *runs, *only)
	b.results.print(os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
}

// run takes turns among the experiments, so that a machine that drifts treats them alike.
func (b *bench) run(ctx context.Context, runs int, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if b.dir, err = os.MkdirTemp("", "regatta-bench-"); err != nil {
		return err
	}
	for run := range runs {
		for _, e := range b.experiments() {
			if !chosen.MatchString(e.name) {
				continue
			}
			log.Printf("Run %d of %d: %s", run+1, runs, e.name)
			if err := b.conduct(ctx, e); err != nil {
				return fmt.Errorf("%s: %w; the logs are in %s", e.name, err, b.dir)
			}
		}
	}
	return os.RemoveAll(b.dir)
}
