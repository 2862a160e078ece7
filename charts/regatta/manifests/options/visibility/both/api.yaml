apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta2.visibility.kueue.x-k8s.io
  labels: {regatta-fleet.io/views: "true"}
spec:
  group: visibility.kueue.x-k8s.io
  version: v1beta2
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: kueue-system, name: regatta-webhook-service, port: 8082}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.visibility.kueue.x-k8s.io
  labels: {regatta-fleet.io/views: "true"}
spec:
  group: visibility.kueue.x-k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 90
  service: {namespace: kueue-system, name: regatta-webhook-service, port: 8082}
