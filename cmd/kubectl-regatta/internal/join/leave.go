package join

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// Departure is which worker leaves, and how.
type Departure struct {
	Name string
	// Running is empty if the user has not chosen. Ask is then called, if any job runs there.
	Running Choice
	Ask     func(ctx context.Context, jobs string) (Choice, error)
	// Timeout bounds the wait for those jobs. Zero is for ever.
	Timeout time.Duration
}

// Leave removes a worker once the hub has no run there and can start none.
func Leave(ctx context.Context, s Session, d Departure) error {
	hubID, err := identify(ctx, s.Hub, "hub")
	if err != nil {
		return err
	}
	if s, err = s.withWorkerNamespace(ctx, d.Name); err != nil {
		return err
	}
	m := mark{hubID, d.Name}
	cluster, err := s.checkLeaver(ctx, m)
	if err != nil {
		return err
	}
	runs, err := s.runsOn(ctx, d.Name)
	if err != nil {
		return err
	}
	switch {
	case cluster != nil:
		if err := s.unregister(ctx, d, cluster, runs); err != nil {
			return err
		}
	case len(runs) > 0:
		return fmt.Errorf("multikueuecluster/%s is gone, but the hub still has %s there; join it again, so that they can end", d.Name, describe(runs))
	}
	if err := retry.OnError(retry.DefaultRetry, raced, func() error { return s.tidy(ctx, m) }); err != nil || s.DryRun {
		return err
	}
	s.Say(fmt.Sprintf("Worker %q has left the fleet.", d.Name))
	if s.Worker == nil {
		s.Say("The hub's account on it remains. To remove what join created there, repeat this with --worker-kubeconfig.")
	}
	return nil
}

// checkLeaver returns the worker's registration, or nil if an earlier leave got past that.
func (s Session) checkLeaver(ctx context.Context, m mark) (*kueue.MultiKueueCluster, error) {
	clusters, err := s.registered(ctx)
	if err != nil {
		return nil, err
	}
	cluster := named(clusters, m.name)
	if cluster == nil {
		onHub, onWorker, err := s.leftovers(ctx, m)
		if err == nil && !slices.ContainsFunc(append(onHub, onWorker...), func(c change) bool { return c.verb() != "unchanged" }) {
			err = fmt.Errorf("there is no worker %q; kubectl get multikueueclusters lists them", m.name)
		}
		return nil, err
	}
	if s.Worker == nil {
		return cluster, nil
	}
	id, err := identify(ctx, s.Worker, "worker")
	if known := cluster.Annotations[regatta.WorkerAnnotation]; err == nil && known != "" && known != string(id) {
		err = fmt.Errorf("--worker-kubeconfig leads to another cluster than %q; give that worker's, or leave the flag out", m.name)
	}
	return cluster, err
}

// unregister drains the worker, and deletes its MultiKueueCluster once that is safe.
func (s Session) unregister(ctx context.Context, d Departure, cluster *kueue.MultiKueueCluster, runs []run) (err error) {
	choice := d.Running
	if len(runs) > 0 && choice == "" && !s.DryRun {
		if choice, err = d.Ask(ctx, describe(runs)); err != nil {
			return err
		}
	}
	switch {
	case len(runs) > 0 && choice == Abort:
		return fmt.Errorf("worker %q has %s, so it stays, and nothing was changed", d.Name, describe(runs))
	case s.DryRun:
		if len(runs) > 0 {
			s.Say(fmt.Sprintf("Worker %q has %s, which must first finish or move.", d.Name, describe(runs)))
		}
		return s.onHub(ctx, change{before: cluster})
	}

	drained := false
	err = s.await(ctx, d.Timeout, func(ctx context.Context) (string, error) {
		current, err := find[kueue.MultiKueueCluster](ctx, s.Hub, "", d.Name)
		switch {
		case err != nil:
			return "", err
		case current == nil || current.UID != cluster.UID:
			return "", fmt.Errorf("somebody else has deleted multikueuecluster/%s; run leave again", d.Name)
		case !drained:
			err := s.onHub(ctx, drain(current, choice))
			drained = err == nil
			return retried("The hub has yet to drain the worker.", err)
		case current.Annotations[regatta.DrainAnnotation] == "":
			return "", fmt.Errorf("somebody has uncordoned worker %q, so it stays", d.Name)
		}
		runs, err := s.runsOn(ctx, d.Name)
		if why := obstacle(current, runs); err != nil || why != "" {
			return why, err
		}
		return retried("", s.onHub(ctx, change{before: current}))
	})
	if drained && (errors.Is(err, errTimedOut) || ctx.Err() != nil) {
		s.Say(fmt.Sprintf("Worker %q stays, cordoned. Run leave again, or take it back with: kubectl regatta uncordon %[1]s", d.Name))
	}
	return err
}

// retried makes a lost race a reason to look again.
func retried(obstacle string, err error) (string, error) {
	if raced(err) {
		return "The MultiKueueCluster keeps changing.", nil
	}
	return obstacle, err
}

func (s Session) tidy(ctx context.Context, m mark) error {
	onHub, onWorker, err := s.leftovers(ctx, m)
	if err != nil {
		return err
	}
	if err := s.onHub(ctx, onHub...); err != nil {
		return err
	}
	return s.onWorker(ctx, onWorker...)
}

// leftovers returns the changes that remain once the MultiKueueCluster is gone.
func (s Session) leftovers(ctx context.Context, m mark) (onHub, onWorker []change, err error) {
	configs, err := s.configs(ctx)
	if err != nil {
		return nil, nil, err
	}
	clusters, err := s.registered(ctx)
	if err != nil {
		return nil, nil, err
	}
	secret, err := s.secret(ctx, m.name)
	onHub = delist(configs, m.name)
	switch {
	case err != nil:
		return nil, nil, err
	case secret == nil:
	case secret.Annotations[regatta.WorkerAnnotation] == "":
		onHub = append(onHub, keep(secret, notOurs))
	case slices.ContainsFunc(clusters, func(other kueue.MultiKueueCluster) bool {
		return other.Name != m.name && credential.SecretOf(&other) == m.name
	}):
		// Its token needs the account, too.
		return append(onHub, keep(secret, "another worker uses it")), nil, nil
	case m.isOn(secret):
		onHub = append(onHub, change{before: secret})
	default:
		onHub = append(onHub, change{secret, withAccessOf(&corev1.Secret{}, secret), notOurs + ", so only its kubeconfig is removed"})
	}
	if s.Worker == nil {
		return onHub, nil, nil
	}
	parts, err := s.lookAtAccount(ctx)
	return onHub, uninstall(parts, m), err
}
