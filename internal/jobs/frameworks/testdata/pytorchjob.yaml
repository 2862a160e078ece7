apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: pytorchjob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  pytorchReplicaSpecs:
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: pytorch, image: worker, resources: {requests: {cpu: "1"}}}]}}
    Master:
      replicas: 1
      template: {spec: {containers: [{name: pytorch, image: master, resources: {requests: {cpu: "1"}}}]}}
