package facts

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// annotated takes our own annotations, as in "cordon=true drain=now".
func annotated(pairs string) *Target {
	t := &Target{ObjectMeta: metav1.ObjectMeta{UID: "it", ResourceVersion: "7"}}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		metav1.SetMetaDataAnnotation(&t.ObjectMeta, regatta.Group+"/"+key, value)
	}
	return t
}

func TestWishes(t *testing.T) {
	plain, classed, dying := annotated(""), annotated(""), annotated("")
	classed.Labels, dying.DeletionTimestamp = map[string]string{kueue.WorkloadPriorityClassLabel: "high"}, &metav1.Time{}
	spec := func(spec WorkloadSpec) *Target { return &Target{ObjectMeta: plain.ObjectMeta, Workload: &spec} }
	for _, test := range []struct {
		before, after *Target
		want          string
	}{
		{plain, nil, "Cancelled@"},
		{dying, nil, ""},
		{plain, annotated("other=true cordon=false gone=maybe"), ""},
		{plain, annotated("preempt=x"), "Preempted@"},
		{annotated("preempt=x"), annotated("preempt=y"), ""},
		{plain, classed, "Reprioritized@"},
		{spec(WorkloadSpec{}), spec(WorkloadSpec{Active: new(true), Priority: new(int32(0))}), ""},
		{spec(WorkloadSpec{}), spec(WorkloadSpec{Active: new(false), Priority: new(int32(1))}), "Reprioritized@7 Deactivated@7"},
		{spec(WorkloadSpec{Active: new(false)}), spec(WorkloadSpec{}), "Reactivated@7"},
		{plain, annotated("cordon=true gone=true"), "Cordoned@7 DeclaredGone@7"},
		{plain, annotated("cordon=true drain=now"), "Drained@7"},
		{annotated("drain=2030-01-31T18:00:00Z"), annotated("drain=now"), "Drained@7"},
		{annotated("cordon=true drain=now"), annotated("cordon=true"), "Cordoned@7"},
		{annotated("drain=now gone=true"), plain, "Uncordoned@7 DeclaredBack@7"},
		{plain, annotated("paused=true"), "Paused@7"},
		{annotated("paused=true"), annotated("paused=false"), "Resumed@7"},
	} {
		var got []string
		for _, wish := range WishesOf(test.before, test.after) {
			got = append(got, string(wish.What)+"@"+wish.Version)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("From %+v to %+v: got %v, want %s", test.before, test.after, got, test.want)
		}
	}
}
