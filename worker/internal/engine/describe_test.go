package engine

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

func TestReclaimablePodsLowerTheCharge(t *testing.T) {
	for name, test := range map[string]struct {
		granted     *int32
		usage       string
		reclaimable int32
		want        quota.Amount
	}{
		"none":                          {new(int32(6)), "6", 0, 6000},
		"some":                          {new(int32(6)), "6", 2, 4000},
		"more than there are":           {new(int32(6)), "6", 7, 0},
		"no count recorded":             {nil, "6", 2, 4000},
		"reclaimed before admission":    {new(int32(4)), "4", 2, 4000},
		"partial, and all still needed": {new(int32(3)), "3", 2, 3000},
		"partial, and near its end":     {new(int32(3)), "3", 5, 1000},
		"uneven usage is rounded up":    {new(int32(6)), "1", 3, 502},
		"no Pods granted":               {new(int32(0)), "0", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			wl := &kueue.Workload{
				Spec: kueue.WorkloadSpec{PodSets: []kueue.PodSet{{Name: "main", Count: 6}}},
				Status: kueue.WorkloadStatus{
					ReclaimablePods: []kueue.ReclaimablePod{{Name: "main", Count: test.reclaimable}},
					Admission: &kueue.Admission{PodSetAssignments: []kueue.PodSetAssignment{{
						Name:          "main",
						Count:         test.granted,
						Flavors:       map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourceCPU: "any"},
						ResourceUsage: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(test.usage)},
					}}},
				},
			}
			if got := reservationOf(wl).Usage.Of(quota.Pair{Flavor: "any", Resource: corev1.ResourceCPU}); got != test.want {
				t.Errorf("The charge is %d millicores, want %d", got, test.want)
			}
		})
	}
}

func TestAdmissionWaitsOnlyForPodsThatSomebodyWatches(t *testing.T) {
	e := &Engine{config: configuration.Default(), kinds: jobs.NewRegistry([]string{"RayJob.v1.ray.io"}, jobs.Batch)}
	for owner, waitedFor := range map[metav1.OwnerReference]bool{
		{APIVersion: "batch/v1", Kind: "Job"}:               true,
		{APIVersion: "ray.io/v1", Kind: "RayJob"}:           true,
		{APIVersion: "kubeflow.org/v1", Kind: "PyTorchJob"}: false,
	} {
		wl := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{owner}}}
		workload.Reserve(wl, &kueue.Admission{}, nil, time.Unix(1, 0))
		if ready := e.describe(t.Context(), &tracked{object: wl}).Reservation.PodsReady; ready == waitedFor {
			t.Errorf("The Pods of a %s count as ready: %t", owner.Kind, ready)
		}
	}
}
