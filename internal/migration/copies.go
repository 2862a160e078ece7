package migration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
	"github.com/regatta-fleet/regatta/internal/writes"
	"github.com/regatta-fleet/regatta/kubeconfigs"
)

// ObserveWorkers adds to s what a hub's workers hold. Each is reached as given
// says, or else with the hub's own Secret.
func (c *Cluster) ObserveWorkers(ctx context.Context, s *State, given map[string]*rest.Config) error {
	for name := range given {
		if !slices.ContainsFunc(s.clusters, func(cluster kueue.MultiKueueCluster) bool { return cluster.Name == name }) {
			return fmt.Errorf("there is no MultiKueueCluster called %q", name)
		}
	}
	s.workers = make([]worker, len(s.clusters))
	clients := make([]client.Client, len(s.clusters))
	var group errgroup.Group
	group.SetLimit(writesInFlight)
	for i := range s.clusters {
		group.Go(func() error {
			cluster := &s.clusters[i]
			remote, err := c.connectWorker(ctx, cluster, given[cluster.Name])
			if err == nil {
				s.workers[i], err = readWorker(ctx, remote)
			}
			clients[i], s.workers[i].name, s.workers[i].unreachable = remote, cluster.Name, err
			return nil
		})
	}
	err := group.Wait()
	for i, w := range s.workers {
		if w.unreachable == nil {
			c.workers[w.name] = clients[i]
		}
	}
	return err
}

func (c *Cluster) connectWorker(ctx context.Context, cluster *kueue.MultiKueueCluster, server *rest.Config) (client.Client, error) {
	if server != nil {
		return newClient(server)
	}
	name := credential.SecretOf(cluster)
	if name == "" {
		return nil, errors.New("its credentials are in no Secret")
	}
	var secret corev1.Secret
	if err := c.client.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: name}, &secret); err != nil {
		return nil, err
	}
	server, err := kubeconfigs.Parse(secret.Data[kueue.MultiKueueConfigSecretKey])
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", secret.Name, err)
	}
	return newClient(server)
}

func readWorker(ctx context.Context, remote client.Client) (worker, error) {
	var (
		copies  kueue.WorkloadList
		running batchv1.JobList
	)
	for _, list := range []client.ObjectList{&copies, &running} {
		if err := remote.List(ctx, list, client.HasLabels{kueue.MultiKueueOriginLabel}); err != nil {
			return worker{}, err
		}
	}
	return worker{copies: copies.Items, jobs: running.Items}, nil
}

// madeFor reports whether a Regatta hub put remote on a worker for wl.
func madeFor(wl *kueue.Workload, remote metav1.Object) bool {
	return remote.GetAnnotations()[regatta.HubUIDAnnotation] == string(wl.UID)
}

// unmark makes remote look like Kueue's work. A Regatta worker then treats it as
// Kueue's hub expects, and a later takeover does not read a stale attempt from it.
func unmark(remote metav1.Object) {
	for _, mark := range []string{regatta.HubAnnotation, regatta.HubUIDAnnotation, regatta.AttemptAnnotation, regatta.WorkloadUIDAnnotation} {
		delete(remote.GetAnnotations(), mark)
	}
}

// copyForKueue returns remote as near as can be to the copy that Kueue would have
// made of wl. Kueue deletes one whose spec differs, and the run with it.
func copyForKueue(remote, wl *kueue.Workload) *kueue.Workload {
	remote = remote.DeepCopy()
	unmark(remote)
	remote.Spec.PreemptionGates, remote.Spec.Priority = wl.Spec.PreemptionGates, wl.Spec.Priority
	return remote
}

// wouldRestart reports whether wl has a run that Kueue would not let go on.
func wouldRestart(wl *kueue.Workload, workers []worker) bool {
	if !workload.RunsRemotely(wl) || workload.IsStopping(wl) {
		return false
	}
	for _, w := range workers {
		for i := range w.copies {
			if remote := &w.copies[i]; madeFor(wl, remote) && !equality.Semantic.DeepEqual(copyForKueue(remote, wl).Spec, wl.Spec) {
				return true
			}
		}
	}
	return !workload.IsReserved(wl)
}

// hasWon reports whether remote is the copy that wl runs under, or is about to.
//
// No other may be left for Kueue. As it starts, it narrows the nominations to the
// workers that it has reached so far. If another admits its copy then, Kueue runs
// the job there, and can never record that.
func (w *worker) hasWon(remote, wl *kueue.Workload) bool {
	return ptr.Deref(wl.Status.ClusterName, "") == w.name || slices.ContainsFunc(w.jobs, func(job batchv1.Job) bool {
		return job.Namespace == remote.Namespace && jobs.PrebuiltName(&job) == remote.Name
	})
}

type returnCopies struct{}

// take reads the workers again, since the hub went on deciding after the plan was made.
func (returnCopies) take(ctx context.Context, c *Cluster) error {
	workloads, err := c.unfinishedWorkloads(ctx)
	if err != nil {
		return err
	}
	byUID := map[string]*kueue.Workload{}
	for i := range workloads {
		byUID[string(workloads[i].UID)] = &workloads[i]
	}
	for _, name := range slices.Sorted(maps.Keys(c.workers)) {
		if err := returnCopiesOn(ctx, name, c.workers[name], byUID); err != nil {
			return fmt.Errorf("on worker %s: %w", name, err)
		}
	}
	return nil
}

func returnCopiesOn(ctx context.Context, name string, remote client.Client, byUID map[string]*kueue.Workload) error {
	w, err := readWorker(ctx, remote)
	if err != nil {
		return err
	}
	w.name = name
	var errs []error
	for _, job := range w.jobs {
		if byUID[job.Annotations[regatta.HubUIDAnnotation]] != nil {
			plain := job.DeepCopy()
			unmark(plain)
			errs = append(errs, client.IgnoreNotFound(writes.Object(ctx, remote, &job, plain)))
		}
	}
	for _, stored := range w.copies {
		switch wl := byUID[stored.Annotations[regatta.HubUIDAnnotation]]; {
		case wl == nil:
		case !w.hasWon(&stored, wl):
			errs = append(errs, client.IgnoreNotFound(remote.Delete(ctx, &stored, client.Preconditions{UID: &stored.UID})))
		default:
			errs = append(errs, client.IgnoreNotFound(writes.Object(ctx, remote, &stored, copyForKueue(&stored, wl))))
		}
	}
	return errors.Join(errs...)
}
