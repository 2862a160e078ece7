package join

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// survey is all that a join is decided on.
type survey struct {
	hubID, workerID types.UID
	hubNamespace    string

	account  []part
	clusters []kueue.MultiKueueCluster
	configs  []kueue.MultiKueueConfig
	// secrets has those that the clusters name, and the one of the worker's name.
	secrets map[string]*corev1.Secret
	// issued has the UIDs of this worker's ServiceAccounts whose tokens are in secrets.
	issued map[types.UID]bool

	// runs are on record under the worker's name, and holdsRun says that this cluster has one of them.
	runs     []run
	holdsRun bool
}

func (s Session) survey(ctx context.Context, name string) (v survey, err error) {
	v = survey{hubNamespace: s.HubNamespace, secrets: map[string]*corev1.Secret{}, issued: map[types.UID]bool{}}
	if v.hubID, err = identify(ctx, s.Hub, "hub"); err != nil {
		return v, err
	}
	if v.clusters, err = s.registered(ctx); err != nil {
		return v, err
	}
	if v.workerID, err = identify(ctx, s.Worker, "worker"); err != nil {
		return v, err
	}
	if err := s.checkInstalled(ctx); err != nil {
		return v, err
	}
	if v.account, err = s.lookAtAccount(ctx); err != nil {
		return v, err
	}
	if v.configs, err = s.configs(ctx); err != nil {
		return v, err
	}
	names := []string{name}
	for i := range v.clusters {
		names = append(names, credential.SecretOf(&v.clusters[i]))
	}
	for _, name := range names {
		if err := s.lookAtSecret(ctx, &v, name); err != nil {
			return v, err
		}
	}
	if v.runs, err = s.runsOn(ctx, name); err != nil {
		return v, err
	}
	for _, r := range v.runs {
		remote, err := find[kueue.Workload](ctx, s.Worker, r.workload.Namespace, r.workload.Name)
		if err != nil {
			return v, fmt.Errorf("looking for %s on the worker: %w", r.workload, err)
		}
		if v.holdsRun = remote != nil && remote.UID == r.copy; v.holdsRun {
			break
		}
	}
	return v, nil
}

func (s Session) checkInstalled(ctx context.Context) error {
	if err := s.Worker.List(ctx, &kueue.WorkloadList{}, client.InNamespace(s.WorkerNamespace), client.Limit(1)); meta.IsNoMatchError(err) {
		return errors.New("the worker does not serve Workloads of kueue.x-k8s.io/v1beta2; install Regatta or a recent Kueue there first")
	} else if err != nil {
		return fmt.Errorf("listing the worker's Workloads: %w", err)
	}
	for _, side := range []struct {
		name, namespace string
		cluster         client.Client
	}{{"hub", s.HubNamespace, s.Hub}, {"worker", s.WorkerNamespace, s.Worker}} {
		if found, err := find[corev1.Namespace](ctx, side.cluster, "", side.namespace); err != nil {
			return fmt.Errorf("reading the %s's namespace: %w", side.name, err)
		} else if found == nil {
			return fmt.Errorf("the %s has no namespace %q; give that of its controller with --%[1]s-namespace", side.name, side.namespace)
		}
	}
	return nil
}

// lookAtSecret learns whether this worker issued a Secret's token. It does not ask the worker
// to review the token, which would hand it another cluster's credential.
func (s Session) lookAtSecret(ctx context.Context, v *survey, name string) error {
	if name == "" || v.secrets[name] != nil {
		return nil
	}
	secret, err := s.secret(ctx, name)
	if secret == nil {
		return err
	}
	v.secrets[name] = secret
	_, token := credential.Read(secret)
	claims, isAccount := credential.ClaimsOf(token)
	if !isAccount {
		return nil
	}
	account, err := find[corev1.ServiceAccount](ctx, s.Worker, claims.Account.Namespace, claims.Account.Name)
	if err != nil {
		return fmt.Errorf("reading ServiceAccount %s on the worker: %w", claims.Account, err)
	} else if account != nil {
		v.issued[account.UID] = true
	}
	return nil
}
