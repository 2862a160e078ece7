// Package autoscaler is the sandbox's stand-in for Cluster Autoscaler. It answers
// ProvisioningRequests of that program's two classes, and no others.
//
// Start at [Start]. The arithmetic is in capacity.go.
//
// Callers can rely on three things:
//   - A request is Provisioned only once all its nodes are Ready, and Failed with none added.
//   - A node goes once its request has gone and its Pods have ended.
//   - It polls only while a node is waiting to go, or the cluster lacks the CRD.
package autoscaler

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/sandbox/kubelet"
)

const (
	// MaxNodes is how many added nodes a cluster may have at a time.
	MaxNodes = 8

	// GroupLabel has one value on all the nodes that were added for a request. The
	// request's provisioningClassDetails give that value under groupDetail.
	GroupLabel  = "regatta-fleet.io/node-group"
	groupDetail = "NodeGroup"

	pause = time.Second
)

// Options describes one cluster's autoscaler.
type Options struct {
	// Cluster prefixes the names of the nodes.
	Cluster string
	Config  *rest.Config
	Nodes   *kubelet.Nodes
	Log     io.Writer
}

type autoscaler struct {
	cluster string
	client  client.WithWatch
	nodes   *kubelet.Nodes
	log     *slog.Logger

	// groups holds what was added for each request. Memory will do, since the nodes end with this process.
	groups map[types.UID]*nodeGroup
	// lastGroup numbers the groups, so that no name is used twice.
	lastGroup int
}

// Start runs an autoscaler until stop is called, which waits for it.
func Start(opts Options) (stop func(), err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), autoscaling.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	config := rest.CopyConfig(opts.Config)
	config.UserAgent = "sandbox-autoscaler"
	a := &autoscaler{cluster: opts.Cluster, nodes: opts.Nodes, log: slog.New(slog.NewTextHandler(opts.Log, nil)), groups: map[types.UID]*nodeGroup{}}
	if a.client, err = client.NewWithWatch(config, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	changed := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(ctx, func(ctx context.Context) { a.watch(ctx, changed) }, pause) })
	running.Go(func() { a.run(ctx, changed) })
	return func() { cancel(); running.Wait() }, nil
}

// watch tells of each change to a request, until the watch ends. An informer would
// be slow to notice that a deleted CRD is back.
func (a *autoscaler) watch(ctx context.Context, changed chan<- struct{}) {
	tell := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	// Deletions may be missed until the next watch.
	defer tell()
	if requests, err := a.client.Watch(ctx, &autoscaling.ProvisioningRequestList{}); err == nil {
		defer requests.Stop()
		for range requests.ResultChan() {
			tell()
		}
	}
}

func (a *autoscaler) run(ctx context.Context, changed <-chan struct{}) {
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-again:
		}
		settled, err := a.pass(ctx)
		if err != nil && ctx.Err() == nil {
			a.log.Error("Trying again", "error", err)
		}
		if again = nil; !settled || err != nil {
			again = time.After(pause)
		}
	}
}

// pass removes the nodes that are no longer needed, and answers each open request.
func (a *autoscaler) pass(ctx context.Context) (settled bool, err error) {
	var requests autoscaling.ProvisioningRequestList
	if err := a.client.List(ctx, &requests); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return false, err
	}
	settled, err = a.scaleDown(ctx, requests.Items)
	for i := range requests.Items {
		if request := &requests.Items[i]; isOpen(request) {
			err = errors.Join(err, a.answer(ctx, request))
		}
	}
	return settled, err
}
