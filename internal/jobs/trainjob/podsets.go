package trainjob

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/decode"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

const (
	// stepLabel says which part of a TrainJob applies to a Job of its runtime.
	stepLabel   = group + "/trainjob-ancestor-step"
	trainerStep = "trainer"
	datasetStep = "dataset-initializer"
	modelStep   = "model-initializer"

	// node names the container that trains and, under MPI, the Job of the workers.
	node = "node"

	jobIndexLabel = "jobset.sigs.k8s.io/job-index"
)

// podSetsOf returns the pod sets of the JobSet that Trainer would make, as if the job had not started.
// Like Kueue's, they lack the variables, ports and volumes that Trainer adds for a framework.
func podSetsOf(trainJob, runtime *unstructured.Unstructured) (podSets []kueue.PodSet, err error) {
	spec, err := read[trainJobSpec](withPatch(trainJob, nil).Object["spec"])
	if err != nil {
		return nil, fmt.Errorf("its spec cannot be read: %w", err)
	}
	from, err := read[runtimeSpec](runtime.Object["spec"])
	if err != nil {
		return nil, fmt.Errorf("its %s %q cannot be read: %w", runtime.GetKind(), runtime.GetName(), err)
	}
	replicatedJobs := from.Template.Spec.ReplicatedJobs
	if n := len(replicatedJobs); n == 0 || n > jobs.MaxPodSets {
		return nil, fmt.Errorf("its %s %q has %d replicatedJobs, and a Workload takes 1 to %d", runtime.GetKind(), runtime.GetName(), n, jobs.MaxPodSets)
	}
	for _, replicated := range replicatedJobs {
		if err := spec.patch(&replicated); err != nil {
			return nil, fmt.Errorf("its runtimePatches do not apply to %q: %w", replicated.Name, err)
		}
		spec.override(&replicated, from)
		replicas := ptr.Deref(replicated.Replicas, 1)
		count := int64(replicas) * int64(spec.parallelism(&replicated, from))
		if count < 0 || count > math.MaxInt32 {
			return nil, fmt.Errorf("%q would have %d Pods", replicated.Name, count)
		}
		podSets = append(podSets, jobs.NewPodSet(replicated.Name, &replicated.Template.Spec.Template, int32(count), kueue.PodSetTopologyRequest{
			PodIndexLabel: new(batchv1.JobCompletionIndexAnnotation), SubGroupIndexLabel: new(jobIndexLabel), SubGroupCount: &replicas,
		}))
	}
	return podSets, nil
}

func read[T any](value any) (*T, error) {
	raw, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoded, _, fault := decode.Object(raw, decode.Blank[T])
	if fault != nil {
		return nil, fault
	}
	return decoded, nil
}

func (s *trainJobSpec) patch(replicated *replicatedJob) error {
	for _, entry := range s.RuntimePatches {
		for _, patch := range entry.TrainingRuntimeSpec.Template.Spec.ReplicatedJobs {
			if patch.Name != replicated.Name || patch.Template == nil {
				continue
			}
			original, err := json.Marshal(replicated.Template)
			if err != nil {
				return err
			}
			merged, err := strategicpatch.StrategicMergePatch(original, patch.Template, batchv1.JobTemplateSpec{})
			if err != nil {
				return err
			}
			template, err := read[batchv1.JobTemplateSpec](json.RawMessage(merged))
			if err != nil {
				return err
			}
			replicated.Template = *template
		}
	}
	return nil
}

func (s *trainJobSpec) parallelism(replicated *replicatedJob, from *runtimeSpec) int32 {
	trains, asked, mpi := replicated.Template.Labels[stepLabel] == trainerStep, s.Trainer.NumNodes, from.mpi()
	switch {
	case asked != nil && mpi == nil && trains:
		return *asked
	case asked != nil && mpi != nil && replicated.Name == node:
		if mpi.RunLauncherAsNode {
			return max(*asked-1, 1)
		}
		return *asked
	case trains && from.MLPolicy != nil:
		return ptr.Deref(from.MLPolicy.NumNodes, 1)
	}
	return ptr.Deref(replicated.Template.Spec.Parallelism, 1)
}

func (r *runtimeSpec) mpi() *mpiPolicy {
	if r.MLPolicy == nil {
		return nil
	}
	return r.MLPolicy.MPI
}

// override applies spec.trainer and spec.initializer to the Jobs that they are for.
func (s *trainJobSpec) override(replicated *replicatedJob, from *runtimeSpec) {
	container := func(name string) *corev1.Container {
		containers := replicated.Template.Spec.Template.Spec.Containers
		if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
			return &containers[i]
		}
		return &corev1.Container{}
	}
	switch step := replicated.Template.Labels[stepLabel]; {
	case step == trainerStep:
		replicated.Replicas = nil
		s.Trainer.setProgram(container(node))
		s.Trainer.setNode(container(node))
	case step == datasetStep:
		replicated.Replicas = nil
		s.Initializer.Dataset.set(container(step))
	case step == modelStep:
		replicated.Replicas = nil
		s.Initializer.Model.set(container(step))
	case replicated.Name == node && from.mpi() != nil && from.mpi().RunLauncherAsNode:
		s.Trainer.setNode(container(node))
	}
}

func (t *trainer) setProgram(c *corev1.Container) {
	c.Image = ptr.Deref(t.Image, c.Image)
	if t.Command != nil {
		c.Command = t.Command
	}
	if t.Args != nil {
		c.Args = t.Args
	}
}

// setNode may repeat a variable, of which a pod set keeps the last value.
func (t *trainer) setNode(c *corev1.Container) {
	if asked := t.ResourcesPerNode; asked.Requests != nil || asked.Limits != nil {
		c.Resources = corev1.ResourceRequirements{Requests: asked.Requests, Limits: asked.Limits}
	}
	c.Env = append(c.Env, t.Env...)
}

func (i *initializer) set(c *corev1.Container) {
	if i.StorageURI != nil {
		c.Env = append(c.Env, corev1.EnvVar{Name: "STORAGE_URI", Value: *i.StorageURI})
	}
	c.Env = append(c.Env, i.Env...)
	if i.SecretRef != nil {
		c.EnvFrom = append(c.EnvFrom, corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: *i.SecretRef}})
	}
}
