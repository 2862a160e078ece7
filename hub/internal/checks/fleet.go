package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

const configKind = "MultiKueueConfig"

// Fleet is what stands behind a MultiKueue check. It shares objects with the
// cache, and must not be changed.
type Fleet struct {
	// Config is nil if there is none, and Policy is then still the one of its name.
	Config *kueue.MultiKueueConfig
	Policy regatta.DispatchPolicySpec

	// Members are the workers that Config lists, and then by name those that Policy selects.
	Members []string

	// Tiers has each member's index in Policy.Tiers, or their number if none selects it.
	Tiers map[string]int

	// Problem says why there are no members, and how to mend that.
	Problem string
}

// Automated reports whether the quota of its queues follows the workers'.
func (f Fleet) Automated() bool {
	return f.Config != nil && ptr.Deref(f.Config.Spec.QuotaManagement, "") == kueue.QuotaManagementAutomated
}

// Find returns the name of wl's MultiKueue check, or "" if it has none, and its fleet.
func Find(ctx context.Context, reader client.Reader, wl *kueue.Workload) (name string, fleet Fleet, err error) {
	for _, listed := range wl.Status.AdmissionChecks {
		check := &kueue.AdmissionCheck{}
		if err := reader.Get(ctx, client.ObjectKey{Name: listed.Name}, check, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return "", fleet, err
		}
		if check.Spec.ControllerName == kueue.MultiKueueControllerName {
			fleet, err := Resolve(ctx, reader, check)
			return check.Name, fleet, err
		}
	}
	return "", fleet, nil
}

// ConfigName returns the MultiKueueConfig that check names, or "".
func ConfigName(check *kueue.AdmissionCheck) string {
	if ref := check.Spec.Parameters; ref != nil && ref.APIGroup == kueue.Group && ref.Kind == configKind {
		return ref.Name
	}
	return ""
}

// Resolve returns the fleet behind a MultiKueue check.
func Resolve(ctx context.Context, reader client.Reader, check *kueue.AdmissionCheck) (Fleet, error) {
	name := ConfigName(check)
	if name == "" {
		return Fleet{Problem: fmt.Sprintf("Set spec.parameters to apiGroup %s, kind %s and the name of one.", kueue.Group, configKind)}, nil
	}
	return fleetNamed(ctx, reader, name)
}

func fleetNamed(ctx context.Context, reader client.Reader, name string) (Fleet, error) {
	var (
		policy   regatta.DispatchPolicy
		config   kueue.MultiKueueConfig
		clusters kueue.MultiKueueClusterList
	)
	if err := reader.Get(ctx, client.ObjectKey{Name: name}, &policy, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return Fleet{}, err
	}
	switch err := reader.Get(ctx, client.ObjectKey{Name: name}, &config, client.UnsafeDisableDeepCopy); {
	case apierrors.IsNotFound(err):
		return Fleet{Policy: policy.Spec, Problem: fmt.Sprintf("%s %q does not exist. Create it, or correct the name.", configKind, name)}, nil
	case err != nil:
		return Fleet{}, err
	}
	err := reader.List(ctx, &clusters, client.UnsafeDisableDeepCopy)
	return fleetOf(&config, policy.Spec, clusters.Items), err
}

// fleetOf applies a policy to its config and to the registered workers.
func fleetOf(config *kueue.MultiKueueConfig, policy regatta.DispatchPolicySpec, clusters []kueue.MultiKueueCluster) Fleet {
	fleet := Fleet{Config: config, Policy: policy, Tiers: map[string]int{}}
	parse := func(path string, written *metav1.LabelSelector) labels.Selector {
		selector, err := metav1.LabelSelectorAsSelector(written)
		if err != nil {
			fleet.Problem = cmp.Or(fleet.Problem, fmt.Sprintf("Correct %s of DispatchPolicy %q: %v.", path, config.Name, err))
		}
		return selector
	}
	membership := parse("spec.clusterSelector", policy.ClusterSelector)
	var tiers []labels.Selector
	for i := range policy.Tiers {
		tiers = append(tiers, parse(fmt.Sprintf("spec.tiers[%d].clusterSelector", i), &policy.Tiers[i].ClusterSelector))
	}
	if fleet.Problem != "" {
		// A guess could send jobs where the policy meant to keep them from.
		return fleet
	}

	labelsOf := make(map[string]labels.Set, len(clusters))
	var selected []string
	for i := range clusters {
		cluster := &clusters[i]
		labelsOf[cluster.Name] = cluster.Labels
		if membership.Matches(labelsOf[cluster.Name]) && !slices.Contains(config.Spec.Clusters, cluster.Name) {
			selected = append(selected, cluster.Name)
		}
	}
	slices.Sort(selected)
	fleet.Members = slices.Concat(config.Spec.Clusters, selected)
	for _, name := range fleet.Members {
		tier := slices.IndexFunc(tiers, func(tier labels.Selector) bool { return tier.Matches(labelsOf[name]) })
		if tier < 0 {
			tier = len(tiers)
		}
		fleet.Tiers[name] = tier
	}
	return fleet
}
