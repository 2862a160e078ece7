package jobs

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
)

func TestWorkloadName(t *testing.T) {
	named := func(name string) string {
		return WorkloadName(Batch, storedJob(func(j *batchv1.Job) { j.Name = name }).Job)
	}
	expect(t, "Kueue's name", named("demo"), "job-demo-c948a")

	longest := strings.Repeat("a", 53)
	expect(t, "the longest of Kueue's names that fits", named(longest)[:58], "job-"+longest+"-")

	seen := map[string]bool{}
	for cut := 1; cut < 62; cut++ {
		name := named(strings.Repeat("a", cut) + "." + strings.Repeat("b", 62-cut))
		if problems := append(validation.IsValidLabelValue(name), validation.IsDNS1123Subdomain(name)...); len(problems) > 0 || seen[name] {
			t.Errorf("%s is repeated or invalid: %v", name, problems)
		}
		seen[name] = true
	}
}

func TestPrebuiltNamePrefersTheAnnotation(t *testing.T) {
	job := &metav1.ObjectMeta{Labels: map[string]string{kueue.PrebuiltWorkloadLabel: "label"}}
	expect(t, "with a label", PrebuiltName(job), "label")
	job.Annotations = map[string]string{kueue.PrebuiltWorkloadAnnotation: "annotation"}
	expect(t, "with both", PrebuiltName(job), "annotation")
}
