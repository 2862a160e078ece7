package plugin

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func TestDrainProgress(t *testing.T) {
	for name, c := range map[string]struct {
		reason                     string
		lifted, paused, outOfReach bool
		want                       string
	}{
		"under way":             {reason: "Draining", want: `false "" <nil>`},
		"done":                  {reason: "Drained", paused: true, outOfReach: true, want: `true "" <nil>`},
		"paused":                {reason: "Draining", paused: true, want: "kubectl regatta resume"},
		"out of reach":          {reason: "Draining", outOfReach: true, want: "kubectl regatta declare-gone east"},
		"lifted by anyone else": {reason: "Drained", lifted: true, want: `false "" somebody uncordoned east`},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: "east"}}
			cluster.Status.Conditions = []metav1.Condition{{Type: regatta.ClusterCordoned, Status: metav1.ConditionTrue, Reason: c.reason}}
			if !c.lifted {
				cluster.Annotations = map[string]string{regatta.DrainAnnotation: "now"}
			}
			if c.outOfReach {
				cluster.Status.Conditions = append(cluster.Status.Conditions, metav1.Condition{Type: kueue.MultiKueueClusterActive, Status: metav1.ConditionFalse})
			}
			drained, obstacle, err := drainProgress(cluster, c.paused)
			if got := fmt.Sprintf("%t %q %v", drained, obstacle, err); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
