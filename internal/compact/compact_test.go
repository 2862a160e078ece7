package compact

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyEqualListsAreShared(t *testing.T) {
	cached := func(name corev1.ResourceName, amount string) uintptr {
		job := &batchv1.Job{}
		job.Spec.Template.Spec.Containers = []corev1.Container{{
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{name: resource.MustParse(amount), "cpu": resource.MustParse("1")}},
		}}
		want := job.DeepCopy()
		job.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl"}}
		got, err := Transform(job)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s of %s came out otherwise (%v):\n%s", amount, name, err, diff)
		}
		return reflect.ValueOf(job.Spec.Template.Spec.Containers[0].Resources.Requests).Pointer()
	}
	if cached("memory", "1000E") == cached("memory", "1") {
		t.Error("A huge amount is taken for a small one")
	}
	first := cached("memory", "1Ki")
	if cached("memory", "1Ki") != first {
		t.Error("Equal lists are not shared")
	}
	if cached("memory", "2Ki") == first || cached("memory", "1024") == first || cached("storage", "1Ki") == first {
		t.Error("A list is shared with one that is written otherwise")
	}
}
