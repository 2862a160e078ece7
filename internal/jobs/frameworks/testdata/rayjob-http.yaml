apiVersion: ray.io/v1
kind: RayJob
metadata: {name: rayjob-http}
spec:
  shutdownAfterJobFinishes: true
  entrypoint: python main.py
  submissionMode: HTTPMode
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {}
      template: {spec: {containers: [{name: ray, image: head, resources: {requests: {cpu: "1"}}}]}}
    workerGroupSpecs:
    - groupName: Small
      replicas: 2
      rayStartParams: {}
      template: {spec: {containers: [{name: ray, image: small, resources: {requests: {cpu: "1"}}}]}}
    - groupName: hosts
      replicas: 2
      numOfHosts: 4
      rayStartParams: {}
      template: {spec: {containers: [{name: ray, image: hosts, resources: {requests: {cpu: "1"}}}]}}
