apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: trainjob-defaults-runtime}
spec:
  mlPolicy: {numNodes: 2}
  template:
    spec:
      replicatedJobs:
      - name: cache
        template:
          spec:
            parallelism: 3
            template: {spec: {containers: [{name: cache, image: cache, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec:
            template: {spec: {containers: [{name: node, image: node, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: trainjob-defaults}
spec:
  runtimeRef: {kind: TrainingRuntime, name: trainjob-defaults-runtime}
