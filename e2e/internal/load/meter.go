package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/client-go/discovery"
)

var writeVerbs = []string{"POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION"}

// reading is what a fleet has done so far.
type reading struct {
	// writes are counted by the API servers, refused ones included. They leave out Leases,
	// and the access reviews by which a controller checks who reads its metrics.
	writes   float64
	logLines int
	// cpu is all the controllers'.
	cpu time.Duration
	// memory is the first controller's resident bytes.
	memory float64
}

func (f *Fleet) read(ctx context.Context) (r reading, err error) {
	for i, c := range f.clusters {
		server, err := discovery.NewDiscoveryClientForConfig(c.Config)
		if err != nil {
			return r, err
		}
		served, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
		if err != nil {
			return r, err
		}
		requests, err := series(string(served), "apiserver_request_total")
		if err != nil {
			return r, err
		}
		for _, m := range requests {
			if resource := label(m, "resource"); slices.Contains(writeVerbs, label(m, "verb")) && resource != "leases" && !strings.HasSuffix(resource, "reviews") {
				r.writes += m.GetUntyped().GetValue()
			}
		}

		cpu, memory, err := c.process(ctx)
		if err != nil {
			return r, err
		}
		if r.cpu += cpu; i == 0 {
			r.memory = memory
		}
		log, err := os.ReadFile(c.Controller.Log)
		if err != nil {
			return r, err
		}
		r.logLines += bytes.Count(log, []byte("\n"))
	}
	return r, nil
}

// process returns the CPU time and resident bytes of the cluster's controller.
func (c cluster) process(ctx context.Context) (cpu time.Duration, memory float64, err error) {
	own, err := c.Controller.Metrics(ctx)
	if err != nil {
		return 0, 0, err
	}
	seconds, cpuErr := series(own, "process_cpu_seconds_total")
	resident, memoryErr := series(own, "process_resident_memory_bytes")
	if err := errors.Join(cpuErr, memoryErr); err != nil {
		return 0, 0, err
	}
	return time.Duration(seconds[0].GetUntyped().GetValue() * float64(time.Second)), resident[0].GetUntyped().GetValue(), nil
}

// series parses only the lines of one metric, since an API server has megabytes of others.
func series(text, metric string) ([]*dto.Metric, error) {
	var wanted strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, metric) {
			wanted.WriteString(line)
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(wanted.String()))
	if err == nil && families[metric] == nil {
		err = fmt.Errorf("there is no metric %s", metric)
	}
	return families[metric].GetMetric(), err
}

func label(m *dto.Metric, name string) string {
	if i := slices.IndexFunc(m.GetLabel(), func(pair *dto.LabelPair) bool { return pair.GetName() == name }); i >= 0 {
		return m.GetLabel()[i].GetValue()
	}
	return ""
}

// settle returns a reading once nothing has been written for a while.
func (f *Fleet) settle(ctx context.Context) (reading, error) {
	// quiet is longer than the delay of a queue's status.
	const quiet = 7 * time.Second
	last, err := f.read(ctx)
	if err != nil {
		return last, err
	}
	err = until(ctx, "the writes stop", func(ctx context.Context) (_ bool, err error) {
		before := last
		last, err = f.readAfter(ctx, quiet)
		return last.writes == before.writes, err
	})
	return last, err
}

func (f *Fleet) readAfter(ctx context.Context, period time.Duration) (reading, error) {
	select {
	case <-time.After(period):
		return f.read(ctx)
	case <-ctx.Done():
		return reading{}, context.Cause(ctx)
	}
}

// Rest is what a fleet does while nothing happens.
type Rest struct {
	Writes, LogLines int
	// Cores is what all its controllers use.
	Cores float64
}

// AtRest watches the fleet for that period.
func (f *Fleet) AtRest(ctx context.Context, period time.Duration) (Rest, error) {
	before, err := f.settle(ctx)
	if err != nil {
		return Rest{}, err
	}
	after, err := f.readAfter(ctx, period)
	return Rest{int(after.writes - before.writes), after.logLines - before.logLines, float64(after.cpu-before.cpu) / float64(period)}, err
}
