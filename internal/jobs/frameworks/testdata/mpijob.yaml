apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: mpijob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  mpiReplicaSpecs:
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: mpi, image: worker, resources: {requests: {cpu: "1"}}}]}}
    Launcher:
      template: {spec: {containers: [{name: mpi, image: launcher, resources: {requests: {cpu: "1"}}}]}}
