apiVersion: kubeflow.org/v1
kind: JAXJob
metadata: {name: jaxjob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  jaxReplicaSpecs:
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: jax, image: worker, resources: {requests: {cpu: "1"}}}]}}
