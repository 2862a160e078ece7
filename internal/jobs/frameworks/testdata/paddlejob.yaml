apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata: {name: paddlejob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  paddleReplicaSpecs:
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: paddle, image: worker, resources: {requests: {cpu: "1"}}}]}}
