package join

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

// configLimit is the most workers that the schema lets a MultiKueueConfig list.
const configLimit = 20

// enlist returns the changes that put the worker in the wanted configs. If none is named,
// those are the ones that list it already, or else the only one.
func enlist(configs []kueue.MultiKueueConfig, wanted []string, m mark) (changes []change, err error) {
	var all, listing []string
	for _, config := range configs {
		if all = append(all, config.Name); slices.Contains(config.Spec.Clusters, m.name) {
			listing = append(listing, config.Name)
		}
	}
	switch {
	case len(wanted) > 0:
	case len(listing) > 0:
		wanted = listing
	case len(all) > 1:
		return nil, fmt.Errorf("the hub has several MultiKueueConfigs (%s); choose with --config, or pass --no-config", strings.Join(all, ", "))
	default:
		wanted = all
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		switch i := slices.Index(all, name); {
		case i < 0:
			created := &kueue.MultiKueueConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.MultiKueueConfigSpec{Clusters: []string{m.name}}}
			m.put(created)
			changes = append(changes, change{after: created, note: "name it in an AdmissionCheck's parameters"})
		case slices.Contains(listing, name):
			changes = append(changes, keep(&configs[i], ""))
		case len(configs[i].Spec.Clusters) >= configLimit:
			return nil, fmt.Errorf("MultiKueueConfig %q has the %d workers that it can list; pass --no-config, and select this one with a DispatchPolicy's clusterSelector", name, configLimit)
		default:
			updated := configs[i].DeepCopy()
			updated.Spec.Clusters = append(updated.Spec.Clusters, m.name)
			changes = append(changes, change{&configs[i], updated, "added " + m.name})
		}
	}
	return changes, nil
}

// delist returns the changes that take the worker out of every config.
func delist(configs []kueue.MultiKueueConfig, name string) (changes []change) {
	for i := range configs {
		config, updated := &configs[i], configs[i].DeepCopy()
		updated.Spec.Clusters = slices.DeleteFunc(updated.Spec.Clusters, func(listed string) bool { return listed == name })
		switch {
		case !slices.Contains(config.Spec.Clusters, name):
		case len(updated.Spec.Clusters) > 0:
			changes = append(changes, change{config, updated, "removed " + name})
		case madeByJoin(config):
			changes = append(changes, change{before: config})
		default:
			changes = append(changes, keep(config, "it cannot be empty, so it still lists "+name))
		}
	}
	return changes
}
