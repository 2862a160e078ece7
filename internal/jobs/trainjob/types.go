package trainjob

import (
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// These are the fields of Trainer's types that decide a job's Pods.

type trainJobSpec struct {
	Trainer     trainer `json:"trainer"`
	Initializer struct {
		Dataset initializer `json:"dataset"`
		Model   initializer `json:"model"`
	} `json:"initializer"`
	RuntimePatches []struct {
		TrainingRuntimeSpec struct {
			Template jobSetTemplate[jobPatch] `json:"template"`
		} `json:"trainingRuntimeSpec"`
	} `json:"runtimePatches"`
}

type trainer struct {
	Image            *string                     `json:"image"`
	Command          []string                    `json:"command"`
	Args             []string                    `json:"args"`
	Env              []corev1.EnvVar             `json:"env"`
	NumNodes         *int32                      `json:"numNodes"`
	ResourcesPerNode corev1.ResourceRequirements `json:"resourcesPerNode"`
}

type initializer struct {
	StorageURI *string                      `json:"storageUri"`
	Env        []corev1.EnvVar              `json:"env"`
	SecretRef  *corev1.LocalObjectReference `json:"secretRef"`
}

type jobPatch struct {
	Name     string          `json:"name"`
	Template json.RawMessage `json:"template"`
}

type runtimeSpec struct {
	MLPolicy *struct {
		NumNodes *int32     `json:"numNodes"`
		MPI      *mpiPolicy `json:"mpi"`
	} `json:"mlPolicy"`
	Template jobSetTemplate[replicatedJob] `json:"template"`
}

type mpiPolicy struct {
	RunLauncherAsNode bool `json:"runLauncherAsNode"`
}

type jobSetTemplate[Job any] struct {
	Spec struct {
		ReplicatedJobs []Job `json:"replicatedJobs"`
	} `json:"spec"`
}

type replicatedJob struct {
	Name     string                  `json:"name"`
	Replicas *int32                  `json:"replicas"`
	Template batchv1.JobTemplateSpec `json:"template"`
}
