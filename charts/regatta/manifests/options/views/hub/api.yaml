apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.views.regatta-fleet.io
  labels: {regatta-fleet.io/views: "true"}
spec:
  group: views.regatta-fleet.io
  version: v1alpha1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: kueue-system, name: regatta-webhook-service, port: 8082}
