package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/api/kueue/v1beta1"
	"github.com/regatta-fleet/regatta/internal/operator"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
)

// Scheme is that of every client. A test file can add to it in an init function.
var Scheme = func() *runtime.Scheme {
	scheme := operator.NewScheme()
	utilruntime.Must(v1beta1.AddToScheme(scheme))
	return scheme
}()

// fleet is a hub, which comes first, and its workers; or one worker.
type fleet struct {
	members []*member
	kubectl string
	// sandbox is nil if somebody else started the fleet.
	sandbox      *sandbox.Sandbox
	stopWatching context.CancelFunc
	// operators run beside the sandbox's own programs.
	operators []*process.Process
}

// member is what the tests that use a cluster have in common.
type member struct {
	name, kubeconfig string
	rest             *rest.Config
	client           client.WithWatch
	history          *history
	sandbox          *sandbox.Cluster

	// config is what the controller was last started with, and stale says that it must be restarted anyway.
	config string
	stale  bool
}

// launching lets one fleet start at a time, so that the tests on the others keep some of the CPU.
var launching sync.Mutex

func launch(ctx context.Context, options sandbox.Options, config string) (_ *fleet, err error) {
	launching.Lock()
	defer launching.Unlock()
	if options.Regatta, err = program("regatta"); err != nil {
		return nil, err
	}
	if options.Dir, err = os.MkdirTemp(scratch, "fleet-"); err != nil {
		return nil, err
	}
	options.Nodes, options.Empty, options.Frugal, options.Config = 1, true, true, []byte(config)
	box, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	f := &fleet{sandbox: box, kubectl: box.Kubectl}
	for _, c := range box.Clusters() {
		f.members = append(f.members, &member{name: c.Name, kubeconfig: c.Kubeconfig, sandbox: c, config: config})
	}
	return f.connect()
}

// givenDir holds the kubeconfigs of a fleet that somebody else started, if the tests are to use one.
var givenDir = os.Getenv("REGATTA_E2E_DIR")

// attach connects to the given fleet, or to its first worker alone.
func attach(withHub bool) (*fleet, error) {
	paths, _ := filepath.Glob(filepath.Join(givenDir, "worker-*.kubeconfig"))
	if len(paths) < 2 {
		return nil, fmt.Errorf("REGATTA_E2E_DIR: %s has %d files named worker-*.kubeconfig, and the tests need at least 2", givenDir, len(paths))
	}
	if withHub {
		paths = slices.Insert(paths, 0, filepath.Join(givenDir, "hub.kubeconfig"))
	} else {
		paths = paths[:1]
	}
	f := &fleet{kubectl: "kubectl"}
	for _, path := range paths {
		f.members = append(f.members, &member{name: strings.TrimSuffix(filepath.Base(path), ".kubeconfig"), kubeconfig: path})
	}
	return f.connect()
}

func (f *fleet) connect() (*fleet, error) {
	var ctx context.Context
	ctx, f.stopWatching = context.WithCancel(context.Background())
	var group errgroup.Group
	for _, m := range f.members {
		group.Go(func() (err error) {
			if m.rest, err = clientcmd.BuildConfigFromFlags("", m.kubeconfig); err != nil {
				return err
			}
			m.rest.QPS, m.rest.UserAgent = -1, "e2e"
			if m.client, err = client.NewWithWatch(m.rest, client.Options{Scheme: Scheme}); err != nil {
				return err
			}
			if m.sandbox != nil && m.sandbox.Controller == nil {
				return nil // There may be no Workloads to watch yet.
			}
			m.history, err = record(ctx, m.rest)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		f.stop()
		return nil, err
	}
	return f, nil
}

// prepare undoes what earlier tests did to the controllers. The hub comes last, so that it finds its workers well.
func (f *fleet) prepare(ctx context.Context, config string) error {
	var workers errgroup.Group
	for _, m := range f.members[1:] {
		workers.Go(func() error { return m.prepare(ctx, config) })
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return f.members[0].prepare(ctx, config)
}

func (m *member) prepare(ctx context.Context, config string) error {
	if !m.stale && m.config == config {
		return nil
	}
	err := m.sandbox.Controller.Restart(ctx, []byte(config))
	m.config, m.stale = config, err != nil
	return err
}

func (f *fleet) stop() {
	f.stopWatching()
	for _, operator := range f.operators {
		operator.Kill()
	}
	if f.sandbox != nil {
		f.sandbox.Stop()
	}
}

// log returns all that the cluster's controller has logged, or nothing if the fleet is not ours.
func (m *member) log() string {
	if m.sandbox == nil || m.sandbox.Controller == nil {
		return ""
	}
	text, err := os.ReadFile(m.sandbox.Controller.Log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// neverLogged matches a panic, and a refusal of something that our own RBAC should allow.
var neverLogged = regexp.MustCompile(`^panic: |^fatal error: |Observed a panic|User \\*"system:serviceaccount:kueue-system:regatta(-hub)?\\*" cannot`)

// testsOwnKind matches a refusal of a kind whose permissions a test grants, and takes away as it ends.
var testsOwnKind = regexp.MustCompile(`in API group \\*"[a-z0-9-]+\.example\.com\\*"`)

func (f *fleet) complaints() (complaints []string) {
	for _, m := range f.members {
		for line := range strings.Lines(m.log()) {
			if neverLogged.MatchString(line) && !testsOwnKind.MatchString(line) {
				complaints = append(complaints, fmt.Sprintf("%s: %s", m.sandbox.Controller.Log, line))
				break
			}
		}
	}
	return complaints
}
