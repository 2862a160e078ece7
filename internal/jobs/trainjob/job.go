package trainjob

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// job adds pod sets to a declared job that has none.
type job struct {
	jobs.Job
	kind *kind
	wl   *kueue.Workload

	// derived is nil until the job is given its runtime.
	derived *derivation
}

type derivation struct {
	podSets []kueue.PodSet
	err     error
}

var _ jobs.Dependent = job{}

func (j job) Kind() jobs.Kind { return j.kind }

func (j job) object() *unstructured.Unstructured { return j.Object().(*unstructured.Unstructured) }

func (j job) Under(wl *kueue.Workload) jobs.Job {
	j.Job, j.wl = j.Job.Under(wl), wl
	return j
}

// fixed reports whether the job's Pods have been made, so that its Workload knows them better than its runtime.
func (j job) fixed() bool {
	return j.wl != nil && (!j.Suspended() || j.Active() || j.Outcome().Decided())
}

// runtime returns an empty object that names the job's runtime, or nil if that is of an unknown kind.
func (j job) runtime() *unstructured.Unstructured {
	ref := func(key, otherwise string) string {
		if value, found, _ := unstructured.NestedString(j.object().Object, "spec", "runtimeRef", key); found {
			return value
		}
		return otherwise
	}
	kind := ref("kind", clusterRuntime)
	if ref("apiGroup", group) != group || kind != clusterRuntime && kind != namespacedRuntime {
		return nil
	}
	runtime := &unstructured.Unstructured{}
	runtime.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: version, Kind: kind})
	runtime.SetName(ref("name", ""))
	if kind == namespacedRuntime {
		runtime.SetNamespace(j.Object().GetNamespace())
	}
	return runtime
}

func (j job) Dependency() jobs.Object {
	if runtime := j.runtime(); runtime != nil && !j.fixed() {
		return runtime
	}
	return nil
}

func (j job) Given(object jobs.Object) jobs.Job {
	j.derived = &derivation{}
	if runtime, _ := object.(*unstructured.Unstructured); runtime != nil {
		j.derived.podSets, j.derived.err = podSetsOf(j.object(), runtime)
	} else if wanted := j.runtime(); wanted != nil {
		j.derived.err = fmt.Errorf("its %s %q does not exist; create that, and the job goes on", wanted.GetKind(), wanted.GetName())
	}
	return j
}

var errUnknownRuntime = errors.New("must name a " + clusterRuntime + " or a " + namespacedRuntime + " of " + group)

func (j job) podSets() ([]kueue.PodSet, error) {
	switch {
	case j.fixed():
		return j.wl.Spec.PodSets, nil
	case j.runtime() == nil:
		return nil, fmt.Errorf("its spec.runtimeRef %w", errUnknownRuntime)
	case j.derived != nil:
		return j.derived.podSets, j.derived.err
	case j.wl != nil:
		return j.wl.Spec.PodSets, nil
	}
	return nil, errors.New("its runtime has not been read")
}

func (j job) PodSets() []kueue.PodSet {
	podSets, _ := j.podSets()
	return (&kueue.WorkloadSpec{PodSets: podSets}).DeepCopy().PodSets
}

func (j job) Fault() jobs.Fault {
	if _, err := j.podSets(); err != nil {
		return jobs.Fault{Blocks: true, Message: fmt.Sprintf("The job cannot be queued: %v.", err)}
	}
	return jobs.Fault{}
}

func (j job) Validate(old jobs.Job) field.ErrorList {
	// The field cannot change.
	if old == nil && j.runtime() == nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "runtimeRef"), field.OmitValueType{}, errUnknownRuntime.Error())}
	}
	return nil
}
