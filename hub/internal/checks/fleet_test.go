package checks

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func TestWhatAPolicyMakesOfItsConfig(t *testing.T) {
	config := &kueue.MultiKueueConfig{Spec: kueue.MultiKueueConfigSpec{Clusters: []string{"west", "unregistered"}}}
	var registered []kueue.MultiKueueCluster
	for name, at := range map[string]string{"west": "cloud", "north": "cloud", "east": "cloud", "cellar": "home"} {
		registered = append(registered, kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"at": at}}})
	}
	for _, tc := range []struct{ policy, roster, problem string }{
		{policy: "{}", roster: "west, unregistered"},
		{policy: "{clusterSelector: {matchLabels: {at: cloud}}}", roster: "west, unregistered, east, north"},
		{
			policy: "{clusterSelector: {}, tiers: [{name: own, clusterSelector: {matchLabels: {at: home}}}, {name: far, clusterSelector: {matchLabels: {at: sea}}}]}",
			roster: "own: cellar; far: none; after the last tier: west, unregistered, east, north",
		},
		{policy: "{clusterSelector: {matchExpressions: [{key: at, operator: Near}]}}", problem: "Correct spec.clusterSelector"},
	} {
		var policy regatta.DispatchPolicySpec
		if err := yaml.UnmarshalStrict([]byte(tc.policy), &policy); err != nil {
			t.Fatal(err)
		}
		fleet := fleetOf(config, policy, registered)
		if fleet.roster() != tc.roster || !strings.HasPrefix(fleet.Problem, tc.problem) || (fleet.Problem == "") != (tc.problem == "") {
			t.Errorf("%s gives %q, with the problem %q", tc.policy, fleet.roster(), fleet.Problem)
		}
	}
}
