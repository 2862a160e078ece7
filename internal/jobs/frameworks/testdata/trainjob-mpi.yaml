apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: trainjob-mpi-runtime}
spec:
  mlPolicy: {numNodes: 1, mpi: {runLauncherAsNode: true}}
  template:
    spec:
      replicatedJobs:
      - name: launcher
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec:
            template: {spec: {containers: [{name: node, image: launcher, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
      - name: node
        template:
          spec:
            template: {spec: {containers: [{name: node, image: node, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: trainjob-mpi}
spec:
  runtimeRef: {kind: TrainingRuntime, name: trainjob-mpi-runtime}
  trainer: {numNodes: 5, image: mine, command: [train], args: [fast], env: [{name: A, value: new}], resourcesPerNode: {requests: {cpu: "2"}}}
