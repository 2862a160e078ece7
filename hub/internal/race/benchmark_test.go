package race

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
)

// BenchmarkNomination is the whole decision that gives a new job its first worker, in a fleet with room.
func BenchmarkNomination(b *testing.B) {
	for _, workers := range []int{5, 50, 500} {
		b.Run(fmt.Sprint(workers, " workers"), func(b *testing.B) {
			s, one := newStory(), corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
			s.Workload.Spec.PodSets[0].Template.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: one}}}
			s.Workload.Status.Admission.PodSetAssignments = []kueue.PodSetAssignment{{Name: s.Workload.Spec.PodSets[0].Name, ResourceUsage: one}}
			s.Sites = nil
			for i := range workers {
				s.Sites = append(s.Sites, Site{Name: fmt.Sprint("worker-", i), Contact: Connected, Member: true, Since: s.Now})
				book := s.ledger.Open(s.Sites[i].Name)
				book.SetLocalQueue(&kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "queue"}, Spec: kueue.LocalQueueSpec{ClusterQueue: "all"}}, false)
				book.SetClusterQueue(&kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "all"}, Spec: kueue.ClusterQueueSpec{ResourceGroups: []kueue.ResourceGroup{{
					CoveredResources: []corev1.ResourceName{corev1.ResourceCPU},
					Flavors:          []kueue.FlavorQuotas{{Name: "any", Resources: []kueue.ResourceQuota{{Name: corev1.ResourceCPU, NominalQuota: resource.MustParse("20")}}}},
				}}}}, false, s.Now)
				book.See(placement.Clear)
			}
			for b.Loop() {
				if plan := s.decide(); len(plan.Calls) != 1 || s.Sites[0].Prospect.Room != placement.Fits {
					b.Fatalf("The plan has %d calls, and the first worker's room is %v", len(plan.Calls), s.Sites[0].Prospect.Room)
				}
				s.ledger.Enter(types.NamespacedName{Namespace: "team", Name: "job-train"}, placement.Job{}, s.Now)
			}
		})
	}
}
