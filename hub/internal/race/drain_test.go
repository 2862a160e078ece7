package race

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func TestADrainWaitsForRunsAndResults(t *testing.T) {
	waiting := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Name: "train", UID: "workload"}}
	finished := waiting.DeepCopy()
	finished.Status.Conditions = []metav1.Condition{{Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue}}
	for name, c := range map[string]struct {
		madeBy      string
		wl          *kueue.Workload
		ended, want bool
	}{
		"a run that was written off":  {madeBy: "hub", wl: waiting, want: true},
		"a run of a deleted job":      {madeBy: "hub", want: true},
		"a run that lost to another":  {madeBy: "hub", wl: finished, want: true},
		"a result to collect":         {madeBy: "hub", wl: waiting, ended: true, want: true},
		"a finished job that is kept": {madeBy: "hub", wl: finished, ended: true},
		"a result that nobody wants":  {madeBy: "hub", ended: true},
		"another hub's run":           {madeBy: "other", wl: waiting},
	} {
		remote := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{regatta.HubAnnotation: c.madeBy, regatta.HubUIDAnnotation: "workload"}}}
		if got := (Hub{ID: "hub", Origin: "origin"}).HoldsUpDrain(remote, c.ended, c.wl); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
