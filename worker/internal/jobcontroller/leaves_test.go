package jobcontroller

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

func TestLeafLabelsFollowTheJob(t *testing.T) {
	wl := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"own": "stays"}}}
	copyLeafLabels(&metav1.ObjectMeta{Labels: map[string]string{"team": "typo", "tier": "gold", "example.com/other": "x"}}, wl)
	copyLeafLabels(&metav1.ObjectMeta{Labels: map[string]string{"tier": "silver"}}, wl)
	if diff := cmp.Diff(map[string]string{"own": "stays", "tier": "silver"}, wl.Labels); diff != "" {
		t.Error(diff)
	}
}
