package join

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// settleTime is longer than the hub gives a worker to answer. Until it has passed, Active may
// still be about an earlier address.
const settleTime = 7 * time.Second

// Request is what to join, and how.
type Request struct {
	Name string

	// Admin is the administrator's own way to the worker, and Route is where the hub's differs.
	Admin, Route Route
	// Lifetime is that of each token. Zero keeps the present one, or takes the default.
	Lifetime time.Duration

	// Configs names the MultiKueueConfigs to add it to. The default is the only one.
	Configs  []string
	NoConfig bool

	// Overwrite allows changes to objects that join did not create.
	Overwrite bool
	// Timeout bounds the wait for Active. Zero is for ever.
	Timeout time.Duration
}

func (r Request) check() error {
	for _, name := range append([]string{r.Name}, r.Configs...) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("%q cannot be a name; use lower-case letters, digits, '-' and '.'", name)
		}
	}
	if r.Lifetime != 0 && r.Lifetime < credential.ShortestLifetime {
		return fmt.Errorf("--token-lifetime is %s, and Kubernetes grants no less than %s", r.Lifetime, credential.ShortestLifetime)
	}
	return nil
}

// Join registers a worker, and returns once the hub is connected to it.
func Join(ctx context.Context, s Session, r Request) error {
	if err := r.check(); err != nil {
		return err
	}
	s, err := s.withWorkerNamespace(ctx, r.Name)
	if err != nil {
		return err
	}
	// Only the first plan knows how things were, since a later one may see its writes.
	var first plan
	// The hub writes to the same objects.
	err = retry.OnError(retry.DefaultRetry, raced, func() error {
		v, err := s.survey(ctx, r.Name)
		if err != nil {
			return err
		}
		p, err := decide(v, r, time.Now())
		if err != nil {
			return err
		}
		if first.route == nil {
			first = p
		}
		return s.connect(ctx, p)
	})
	var cluster *kueue.MultiKueueCluster
	if err == nil && !s.DryRun {
		cluster, err = s.awaitActive(ctx, r, first)
	}
	if err != nil {
		if first.rerouted && !s.DryRun {
			s.giveUp(ctx, first)
		}
		return err
	}
	// This comes last, so that a join that fails leaves every queue as it was.
	if err := retry.OnError(retry.DefaultRetry, raced, func() error { return s.addToConfigs(ctx, r, first.mark) }); err != nil || s.DryRun {
		return err
	}
	s.Say(fmt.Sprintf("Worker %q is Active. To see whether it has the queues that jobs need, run: kubectl regatta doctor", r.Name))
	if meta.IsStatusConditionTrue(cluster.Status.Conditions, regatta.ClusterCordoned) {
		s.Say("It is cordoned, and gets no jobs until you run: kubectl regatta uncordon " + r.Name)
	}
	return nil
}

func (s Session) connect(ctx context.Context, p plan) error {
	if err := s.onWorker(ctx, p.account...); err != nil {
		return err
	}
	if p.lifetime > 0 {
		p.secret.note = strings.TrimPrefix(fmt.Sprintf("%s; a new token for %s", p.secret.note, p.route.Server), "; ")
		if err := s.issueToken(ctx, p); err != nil {
			return err
		}
	}
	return s.onHub(ctx, p.secret, p.cluster)
}

// issueToken completes the plan's Secret.
func (s Session) issueToken(ctx context.Context, p plan) error {
	secret := p.secret.after.(*corev1.Secret)
	if s.DryRun {
		// Asking for a token would make a credential.
		secret.Data = nil
		return nil
	}
	account := p.account[0].after
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(p.lifetime.Seconds()))}}
	if err := s.Worker.SubResource("token").Create(ctx, account, request); err != nil {
		return fmt.Errorf("getting a token for %s on the worker: %w", nameOf(account), err)
	}
	return credential.Store(secret, p.route, request.Status.Token, p.lifetime, time.Now())
}

func (s Session) addToConfigs(ctx context.Context, r Request, m mark) error {
	if r.NoConfig {
		return nil
	}
	configs, err := s.configs(ctx)
	if err != nil {
		return err
	}
	changes, err := enlist(configs, r.Configs, m)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		s.Say("The hub has no MultiKueueConfig, so no queue uses this worker yet. --config NAME creates one.")
	}
	return s.onHub(ctx, changes...)
}

func (s Session) awaitActive(ctx context.Context, r Request, p plan) (cluster *kueue.MultiKueueCluster, err error) {
	began := time.Now()
	if p.rerouted && r.Timeout > 0 {
		// Any less would take back a route that has not been tried.
		r.Timeout = max(r.Timeout, settleTime+time.Second)
	}
	err = s.await(ctx, r.Timeout, func(ctx context.Context) (string, error) {
		var err error
		if cluster, err = find[kueue.MultiKueueCluster](ctx, s.Hub, "", r.Name); err != nil {
			return "", err
		} else if cluster == nil {
			return "", fmt.Errorf("somebody has deleted multikueuecluster/%s", r.Name)
		}
		switch active := meta.FindStatusCondition(cluster.Status.Conditions, kueue.MultiKueueClusterActive); {
		case active == nil || active.ObservedGeneration < cluster.Generation:
			return "The hub's controller has not reported on the worker yet.", nil
		case active.Status != metav1.ConditionTrue:
			return active.Message, nil
		case p.rerouted && p.wasActive && time.Since(began) < settleTime:
			return "The hub is trying the new way to the worker.", nil
		}
		return "", nil
	})
	switch {
	case !errors.Is(err, errTimedOut):
	case p.rerouted:
		err = fmt.Errorf("worker %q is not Active at %s: %w\nCheck --worker-address and --worker-ca, and join again", r.Name, p.route.Server, err)
	default:
		err = fmt.Errorf("worker %q is not Active: %w\nThe hub keeps trying %s; --worker-address gives it another address. Join again to finish, or undo this with leave",
			r.Name, err, p.route.Server)
	}
	return cluster, err
}
