apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: trainjob-runtime}
spec:
  mlPolicy: {numNodes: 2, torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: dataset-initializer
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}}
          spec:
            template: {spec: {containers: [{name: dataset-initializer, image: dataset-initializer, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec:
            template: {spec: {containers: [{name: node, image: node, env: [{name: A, value: old}], resources: {requests: {cpu: "1"}}}]}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: trainjob}
spec:
  runtimeRef: {kind: TrainingRuntime, name: trainjob-runtime}
  trainer: {numNodes: 5, image: mine, command: [train], args: [fast], env: [{name: A, value: new}], resourcesPerNode: {requests: {cpu: "2"}}}
  initializer: {dataset: {storageUri: "hf://data", secretRef: {name: token}}}
  runtimePatches:
  - manager: example.com/user
    trainingRuntimeSpec:
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack}}
                  spec: {nodeSelector: {disk: ssd}, tolerations: [{key: own, operator: Exists}]}
