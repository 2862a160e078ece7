// Package sandbox runs a real fleet on one Linux machine, for the first run, the tests and the benchmark.
//
// Start at [Start]. Each cluster is a kube-apiserver, kube-controller-manager
// and kube-scheduler on a shared embedded etcd, with virtual nodes and the real
// regatta binary under its own ServiceAccount. The process that calls Start is
// the sandbox's supervisor; other processes reach it through [Send] and [Down].
//
// Callers can rely on three things:
//   - Everything listens on 127.0.0.1, and serves no data without credentials.
//   - No process outlives the supervisor, however that ends.
//   - Sandboxes in different directories share nothing but the Kubernetes programs.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.etcd.io/etcd/server/v3/etcdserver"
	"golang.org/x/sync/errgroup"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

// The size of a sandbox whose user names none.
const (
	DefaultWorkers = 3
	DefaultNodes   = 2
)

// Namespace is where the controllers live, with the Secrets that hold the workers' kubeconfigs.
const Namespace = "kueue-system"

const (
	hubName = "hub"
	// patience bounds a start. It is generous because a busy machine is slow, not broken.
	patience = 5 * time.Minute
)

var errOutOfPatience = fmt.Errorf("not ready after %s", patience)

// Options describe a sandbox.
type Options struct {
	// Dir receives the sandbox's files. It must be new, empty or an earlier sandbox's.
	Dir string
	// Workers is the number of worker clusters. With none, the hub runs its Jobs itself.
	Workers int
	// Standalone leaves out the hub, so that each worker is on its own.
	Standalone bool
	// Nodes is the number of nodes in each cluster. With none there is no scheduler or controller manager either.
	Nodes int
	// Empty leaves out the ready-made queues.
	Empty bool
	// Everything switches on what an installation leaves off until it is asked for, such as each kind of job.
	Everything bool
	// NoV1beta1 installs the CRDs without their v1beta1 version.
	NoV1beta1 bool
	// NoControllers leaves out regatta, its webhooks, v1beta1 and the queues.
	NoControllers bool
	// Bare also leaves out the CRDs and RBAC, for a caller that installs the chart.
	Bare bool
	// Config is a Configuration file's content, laid over every controller's defaults.
	Config []byte
	// Regatta is the controllers' binary. By default it is the one beside this executable, or else on PATH.
	Regatta string
	// Kueue names the clusters that run stock Kueue instead, or is [AllClusters].
	Kueue []string
	// KueueBinary and KueueTree are its controller and its source tree. By default it is built into the user's cache.
	KueueBinary, KueueTree string
	// Progress is told of each step, and later of any process that crashes.
	Progress io.Writer

	// Frugal gives each Kubernetes program one thread. Where many share few cores, that saves CPU.
	Frugal bool
}

// Sandbox is a running fleet.
type Sandbox struct {
	// Dir is the absolute path of the sandbox's directory.
	Dir string
	// Kubectl is the path of a kubectl that matches the servers.
	Kubectl string
	// Hub is nil in a standalone sandbox.
	Hub     *Cluster
	Workers []*Cluster

	options  Options
	progress *log.Logger
	programs string
	stock    *stockRelease
	marker   os.FileInfo
	store    *etcdserver.EtcdServer
	ready    chan struct{}

	mu       sync.Mutex
	stopped  bool
	cleanups []func()
}

// Start brings up a sandbox, which runs until [Sandbox.Stop]; ctx bounds only the start.
// When it fails, it leaves nothing but logs and configuration.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	s := &Sandbox{options: options, progress: log.New(options.Progress, "", 0), ready: make(chan struct{})}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	close(s.ready)
	return s, nil
}

// complete fills in defaults, and finds what is wrong before anything is touched.
func (o *Options) complete() (err error) {
	o.Progress = cmp.Or(o.Progress, io.Discard)
	o.NoControllers = o.NoControllers || o.Bare
	switch {
	case o.Dir == "":
		return errors.New("a sandbox needs a directory")
	case o.Workers < 0:
		return fmt.Errorf("the number of workers is %d; it must be 0 or more", o.Workers)
	case o.Nodes < 0:
		return fmt.Errorf("the number of nodes is %d; it must be 0 or more", o.Nodes)
	case o.Standalone && o.Workers == 0:
		return errors.New("a sandbox without a hub needs a worker")
	case o.NoControllers && len(o.Kueue) > 0:
		return errors.New("a sandbox without controllers cannot run Kueue")
	case o.NoControllers:
		return nil
	case o.Workers > maxQueueWorkers && !o.Empty:
		return fmt.Errorf("a queue can span %d workers at most; for %d, add --empty and make your own queues", maxQueueWorkers, o.Workers)
	}
	if err := o.checkKueue(); err != nil {
		return err
	}
	if !slices.ContainsFunc(o.clusters(), func(name string) bool { return o.programOn(name) == Regatta }) {
		return nil
	}
	if err := checkConfiguration(o.Config, o.Progress); err != nil {
		return err
	}
	if o.Regatta == "" {
		o.Regatta, err = findRegatta()
	}
	return err
}

// clusters returns the names of the hub and the workers.
func (o *Options) clusters() (names []string) {
	if !o.Standalone {
		names = append(names, hubName)
	}
	for i := range o.Workers {
		names = append(names, fmt.Sprintf("worker-%d", i+1))
	}
	return names
}

func (s *Sandbox) start(ctx context.Context) (err error) {
	if err := s.claimDir(); err != nil {
		return err
	}
	if err := s.serveControl(); err != nil {
		return err
	}
	if s.programs, err = programs.Find(ctx, s.options.Progress); err != nil {
		return err
	}
	if err := s.linkTools(); err != nil {
		return err
	}
	if len(s.options.Kueue) > 0 {
		if s.stock, err = s.findKueue(ctx); err != nil {
			return err
		}
	}

	ctx, cancel := context.WithTimeoutCause(ctx, patience, errOutOfPatience)
	defer cancel()
	for _, name := range s.options.clusters() {
		if c := newCluster(s, name); name == hubName {
			s.Hub = c
		} else {
			s.Workers = append(s.Workers, c)
		}
	}
	s.progress.Printf("Starting %s.", strings.Join(names(s.Clusters()), ", "))
	store, err := s.startEtcd(ctx)
	if err != nil {
		return err
	}
	err = s.eachCluster(ctx, func(ctx context.Context, c *Cluster) error { return c.start(ctx, store) })
	if err != nil || s.options.NoControllers {
		return err
	}
	return s.federate(ctx)
}

func (s *Sandbox) eachCluster(ctx context.Context, do func(context.Context, *Cluster) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range s.Clusters() {
		group.Go(func() error {
			if err := do(ctx, c); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Clusters returns the hub and then the workers.
func (s *Sandbox) Clusters() []*Cluster {
	if s.Hub == nil {
		return slices.Clone(s.Workers)
	}
	return append([]*Cluster{s.Hub}, s.Workers...)
}

// Cluster returns the cluster of that name.
func (s *Sandbox) Cluster(name string) (*Cluster, error) {
	for _, c := range s.Clusters() {
		if c.Name == name {
			return c, nil
		}
	}
	return nil, fmt.Errorf("there is no cluster %q; this sandbox has %s", name, strings.Join(names(s.Clusters()), ", "))
}

func names(clusters []*Cluster) []string {
	var found []string
	for _, c := range clusters {
		found = append(found, c.Name)
	}
	return found
}

// Stop ends every process and discards the clusters' state. Logs and configuration stay.
func (s *Sandbox) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.stopped, s.cleanups = true, nil
}

// onStop has Stop call cleanup, before those that were registered earlier. After Stop it calls it at once.
func (s *Sandbox) onStop(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		cleanup()
		return
	}
	s.cleanups = append(s.cleanups, cleanup)
}

func (s *Sandbox) spawn(spec process.Spec) (*process.Process, error) {
	spec.Crashed = func(err error) {
		select {
		case <-s.ready:
			s.progress.Print(err)
		default: // Start returns the same error.
		}
	}
	p, err := process.Start(spec)
	if err == nil {
		s.onStop(p.Kill)
	}
	return p, err
}

// reserve fills each of ports with one that is held until the sandbox stops.
func (s *Sandbox) reserve(ports ...**loopback.Port) (err error) {
	for _, port := range ports {
		if *port, err = loopback.Reserve(); err != nil {
			return err
		}
		s.onStop((*port).Release)
	}
	return nil
}

func (s *Sandbox) relay(targets ...string) (*loopback.Relay, error) {
	relay, err := loopback.NewRelay(targets...)
	if err == nil {
		s.onStop(relay.Close)
	}
	return relay, err
}
