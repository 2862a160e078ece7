//go:build extended

package e2e

import "fmt"

// jobKind is one row of the suite. In its manifests, NAME is the job's name, QUEUE is the
// queue's label, and METADATA and SPEC are those of a Pod that runs until the test ends it.
type jobKind struct {
	name     string
	manifest string
	// container is what its operator wants the container to be called.
	container string
	// needs is an object that must be on every cluster.
	needs string

	// pods is how many it has, and cpus is what they are charged, if that is more.
	pods, cpus int
	// memory says that it asks for memory too.
	memory bool
	// policy is where its suspend, managedBy and ttlSecondsAfterFinished are, if it has them.
	policy string
	// held says that the hub's job stays suspended, and shows only the result.
	held bool
	// endless says that it never finishes.
	endless bool

	// played is set if no operator runs, so that the test writes the status and no Pod is made.
	played *statuses
}

// statuses are what an operator writes as its job goes on.
type statuses struct{ starting, running, suspended, succeeded, failed string }

func condition(kind string) string {
	return fmt.Sprintf(`{type: %s, status: "True", reason: Played, message: By the test., lastTransitionTime: "2026-01-01T00:00:00Z"}`, kind)
}

func manifest(apiVersion, kind, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: NAME, labels: {QUEUE}}, spec: %s}", apiVersion, kind, spec)
}

// template has the queue's label too, so that a job's children are queued unless they are known as such.
const template = "{metadata: METADATA, spec: SPEC}"

func kubeflowKind(kind, field, container string, roles ...string) jobKind {
	var specs string
	for _, role := range roles {
		specs += fmt.Sprintf("%s: {replicas: 1, restartPolicy: Never, template: %s}, ", role, template)
	}
	return jobKind{
		name: kind, container: container, pods: len(roles), policy: "spec.runPolicy", held: kind == "JAXJob",
		manifest: manifest("kubeflow.org/v1", kind, fmt.Sprintf("{runPolicy: {ttlSecondsAfterFinished: 3600}, %s: {%s}}", field, specs)),
	}
}

func groupMember(suffix string) string {
	return `{apiVersion: v1, kind: Pod, spec: SPEC, metadata: {name: NAME-` + suffix + `,
		labels: {QUEUE, kueue.x-k8s.io/pod-group-name: NAME},
		annotations: {kueue.x-k8s.io/pod-group-total-count: "2", kueue.x-k8s.io/retriable-in-group: "false"}}}`
}

const rayCluster = `{headGroupSpec: {rayStartParams: {}, template: ` + template + `},
	workerGroupSpecs: [{groupName: small, replicas: 1, rayStartParams: {}, template: ` + template + `}]}`

var (
	jobSetKind = jobKind{
		name: "JobSet", pods: 3, policy: "spec",
		manifest: manifest("jobset.x-k8s.io/v1alpha2", "JobSet", `{ttlSecondsAfterFinished: 3600, replicatedJobs: [
			{name: driver, template: {metadata: {labels: {QUEUE}}, spec: {backoffLimit: 0, template: `+template+`}}},
			{name: workers, replicas: 2, template: {metadata: {labels: {QUEUE}}, spec: {backoffLimit: 0, template: `+template+`}}}]}`),
	}
	mpiJobKind = jobKind{
		name: "MPIJob", pods: 3, policy: "spec.runPolicy",
		manifest: manifest("kubeflow.org/v2beta1", "MPIJob", `{runPolicy: {ttlSecondsAfterFinished: 3600},
			mpiReplicaSpecs: {Launcher: {template: `+template+`}, Worker: {replicas: 2, template: `+template+`}}}`),
		played: &statuses{
			starting:  `{conditions: [` + condition("Created") + `], replicaStatuses: {Worker: {active: 1}}}`,
			running:   `{conditions: [` + condition("Running") + `], replicaStatuses: {Launcher: {active: 1}, Worker: {active: 2}}}`,
			suspended: `{conditions: [` + condition("Suspended") + `], replicaStatuses: {Worker: {}}}`,
			succeeded: `{conditions: [` + condition("Succeeded") + `], replicaStatuses: {Launcher: {succeeded: 1}}}`,
			failed:    `{conditions: [` + condition("Failed") + `], replicaStatuses: {Launcher: {failed: 1}}}`,
		},
	}
	trainJobKind = jobKind{
		name: "TrainJob", container: "node", pods: 2, policy: "spec",
		needs: `{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, metadata: {name: plain}, spec: {template: {spec: {replicatedJobs: [
			{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: ` + template + `}}}]}}}}`,
		manifest: manifest("trainer.kubeflow.org/v1alpha1", "TrainJob", `{runtimeRef: {kind: TrainingRuntime, name: plain}, trainer: {numNodes: 2}}`),
		played: &statuses{
			starting:  `{jobsStatus: [{name: node, active: 1, ready: 0, succeeded: 0, failed: 0, suspended: 0}]}`,
			running:   `{jobsStatus: [{name: node, active: 1, ready: 1, succeeded: 0, failed: 0, suspended: 0}]}`,
			suspended: `{jobsStatus: [{name: node, active: 0, ready: 0, succeeded: 0, failed: 0, suspended: 1}]}`,
			succeeded: `{conditions: [` + condition("Complete") + `]}`,
			failed:    `{conditions: [` + condition("Failed") + `]}`,
		},
	}
	rayJobKind = jobKind{
		// The default submitter asks for half a CPU, and for memory.
		name: "RayJob", pods: 2, cpus: 3, memory: true, policy: "spec",
		manifest: manifest("ray.io/v1", "RayJob", `{shutdownAfterJobFinishes: true, ttlSecondsAfterFinished: 3600, rayClusterSpec: `+rayCluster+`}`),
		played: &statuses{
			starting:  `{jobDeploymentStatus: Initializing}`,
			running:   `{jobDeploymentStatus: Running, jobStatus: RUNNING, rayClusterStatus: {state: ready}}`,
			suspended: `{jobDeploymentStatus: Suspended}`,
			succeeded: `{jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}`,
			failed:    `{jobDeploymentStatus: Failed, jobStatus: FAILED}`,
		},
	}
)

var jobKinds = []jobKind{
	{
		name: "Job", pods: 2, policy: "spec",
		manifest: manifest("batch/v1", "Job", `{parallelism: 2, completions: 2, backoffLimit: 0, ttlSecondsAfterFinished: 3600, template: `+template+`}`),
	},
	jobSetKind,
	kubeflowKind("PyTorchJob", "pytorchReplicaSpecs", "pytorch", "Master", "Worker"),
	kubeflowKind("TFJob", "tfReplicaSpecs", "tensorflow", "Chief", "Worker"),
	kubeflowKind("XGBoostJob", "xgbReplicaSpecs", "xgboost", "Master", "Worker"),
	kubeflowKind("PaddleJob", "paddleReplicaSpecs", "paddle", "Worker"),
	kubeflowKind("JAXJob", "jaxReplicaSpecs", "jax", "Worker"),
	mpiJobKind,
	trainJobKind,
	rayJobKind,
	{
		name: "RayCluster", pods: 2, policy: "spec", endless: true,
		manifest: manifest("ray.io/v1", "RayCluster", rayCluster),
		played:   &statuses{starting: `{desiredWorkerReplicas: 1}`, running: `{state: ready, readyWorkerReplicas: 1}`, suspended: `{state: suspended}`},
	},
	{
		name: "AppWrapper", pods: 2, policy: "spec",
		manifest: manifest("workload.codeflare.dev/v1beta2", "AppWrapper",
			`{components: [{template: {apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {parallelism: 2, template: `+template+`}}}]}`),
		played: &statuses{
			starting:  `{phase: Resuming, conditions: [` + condition("QuotaReserved") + `]}`,
			running:   `{phase: Running, conditions: [` + condition("QuotaReserved") + `, ` + condition("PodsReady") + `]}`,
			suspended: `{phase: Suspended}`,
			succeeded: `{phase: Succeeded}`,
			failed:    `{phase: Failed}`,
		},
	},
	{name: "Pod", pods: 1, manifest: manifest("v1", "Pod", "SPEC")},
	{name: "PodGroup", pods: 2, manifest: groupMember("a") + "\n---\n" + groupMember("b")},
	{
		name: "Deployment", pods: 1, endless: true,
		manifest: manifest("apps/v1", "Deployment", `{selector: {matchLabels: {app: NAME}}, template: {metadata: {labels: {app: NAME}}, spec: SPEC}}`),
	},
}
