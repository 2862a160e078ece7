apiVersion: kubeflow.org/v1
kind: TFJob
metadata: {name: tfjob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  tfReplicaSpecs:
    Evaluator:
      replicas: 1
      template: {spec: {containers: [{name: tensorflow, image: evaluator, resources: {requests: {cpu: "1"}}}]}}
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: tensorflow, image: worker, resources: {requests: {cpu: "1"}}}]}}
    PS:
      replicas: 2
      template: {spec: {containers: [{name: tensorflow, image: ps, resources: {requests: {cpu: "1"}}}]}}
    Chief:
      template: {spec: {containers: [{name: tensorflow, image: chief, resources: {requests: {cpu: "1"}}}]}}
