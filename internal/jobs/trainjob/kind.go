// Package trainjob is the kind of Kubeflow's TrainJob.
//
// Start at [Kind]. A TrainJob has no pod template: its Pods are those of the JobSet that
// Trainer makes from its runtime, and a start reaches them through spec.runtimePatches.
// All else is said by a JobKind. Once a job has started, an edit to its runtime no
// longer counts, as it does not for Trainer.
package trainjob

import (
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/declared"
)

// Framework is its name in integrations.frameworks.
const Framework = group + "/trainjob"

const (
	group   = "trainer.kubeflow.org"
	version = "v1alpha1"

	clusterRuntime    = "ClusterTrainingRuntime"
	namespacedRuntime = "TrainingRuntime"
)

// Kind returns the kind.
var Kind = sync.OnceValue(func() jobs.Kind {
	base, faults := declared.Compile(&regatta.JobKind{
		ObjectMeta: metav1.ObjectMeta{Name: "trainjobs." + group},
		Spec: regatta.JobKindSpec{
			Kind:      "TrainJob",
			Version:   version,
			Suspend:   "spec.suspend",
			ManagedBy: "spec.managedBy",
			Operator:  group + "/trainjob-controller",
			Active:    "self.status.jobsStatus.exists(s, s.active > 0)",
			Ready:     "size(self.status.jobsStatus) > 0 && self.status.jobsStatus.all(s, s.ready + s.succeeded > 0)",
			Succeeded: "self.status.conditions.exists(c, c.type == 'Complete' && c.status == 'True')",
			Failed:    "self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')",
			Message:   "self.status.conditions.filter(c, c.type in ['Complete', 'Failed'] && c.status == 'True')[0].message",
		},
	})
	if len(faults) > 0 {
		panic(fmt.Sprint(faults))
	}
	return &kind{base}
})

type kind struct{ jobs.Kind }

func (k *kind) Traits() jobs.Traits {
	traits := k.Kind.Traits()
	traits.Reads = []schema.GroupResource{{Group: group, Resource: "trainingruntimes"}, {Group: group, Resource: "clustertrainingruntimes"}}
	return traits
}

func (k *kind) Read(objects ...jobs.Object) (jobs.Job, error) {
	base, err := k.Kind.Read(objects...)
	if err != nil {
		return nil, err
	}
	return job{Job: base, kind: k}, nil
}
