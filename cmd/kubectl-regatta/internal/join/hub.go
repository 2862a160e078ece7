package join

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/memo"
	"github.com/regatta-fleet/regatta/internal/phrase"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// identify returns the UID of a cluster's kube-system namespace, which is what hubs go by.
func identify(ctx context.Context, cluster client.Reader, what string) (types.UID, error) {
	var system corev1.Namespace
	if err := cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return "", fmt.Errorf("reading the %s's identity: %w", what, err)
	}
	return system.UID, nil
}

func (s Session) registered(ctx context.Context) ([]kueue.MultiKueueCluster, error) {
	var all kueue.MultiKueueClusterList
	if err := s.Hub.List(ctx, &all); meta.IsNoMatchError(err) {
		return nil, errors.New("this cluster has no MultiKueueClusters; check that the context is the hub's, and that Regatta is installed there")
	} else if err != nil {
		return nil, fmt.Errorf("listing the hub's workers: %w", err)
	}
	return all.Items, nil
}

func named(clusters []kueue.MultiKueueCluster, name string) *kueue.MultiKueueCluster {
	if i := slices.IndexFunc(clusters, func(cluster kueue.MultiKueueCluster) bool { return cluster.Name == name }); i >= 0 {
		return &clusters[i]
	}
	return nil
}

func (s Session) configs(ctx context.Context) ([]kueue.MultiKueueConfig, error) {
	var all kueue.MultiKueueConfigList
	if err := s.Hub.List(ctx, &all); err != nil {
		return nil, fmt.Errorf("listing the hub's MultiKueueConfigs: %w", err)
	}
	return all.Items, nil
}

// secret returns one of the hub's Secrets, or nil.
func (s Session) secret(ctx context.Context, name string) (*corev1.Secret, error) {
	secret, err := find[corev1.Secret](ctx, s.Hub, s.HubNamespace, name)
	if err != nil {
		return nil, fmt.Errorf("reading secret/%s on the hub: %w", name, err)
	}
	return secret, nil
}

// run is the hub's record of a job that may be running on a worker.
type run struct {
	workload types.NamespacedName
	copy     types.UID
}

// runsOn goes by the Placed condition, since an eviction clears clusterName while the job still runs.
func (s Session) runsOn(ctx context.Context, worker string) (runs []run, err error) {
	for next := ""; ; {
		var page kueue.WorkloadList
		if err := s.Hub.List(ctx, &page, client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("looking for jobs that run on %q: %w", worker, err)
		}
		for i := range page.Items {
			if wl := &page.Items[i]; workload.RunsRemotely(wl) {
				_, record, _ := memo.Read[struct {
					Cluster string    `json:"cluster"`
					Copy    types.UID `json:"copyUID"`
				}](workload.Condition(wl, regatta.WorkloadPlaced).Message)
				if record.Cluster == worker {
					runs = append(runs, run{client.ObjectKeyFromObject(wl), record.Copy})
				}
			}
		}
		if next = page.Continue; next == "" {
			return runs, nil
		}
	}
}

// describe counts runs, and names the first few.
func describe(runs []run) string {
	var names []string
	for _, r := range runs {
		names = append(names, r.workload.String())
	}
	if len(runs) == 1 {
		return fmt.Sprintf("1 job (%s)", names[0])
	}
	return fmt.Sprintf("%d jobs (%s)", len(runs), phrase.Some(names, 5))
}
