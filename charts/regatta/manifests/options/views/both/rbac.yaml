# Learning how to know the API server, which alone may call the views.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: regatta-views
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
# What can be seen within a namespace. A job's logs and events also take pods/log there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-job-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [views.regatta-fleet.io]
    resources: [history, queuedjobs]
    verbs: [get, list]
  - apiGroups: [views.regatta-fleet.io]
    resources: [recording, usage]
    verbs: [list]
  - apiGroups: [views.regatta-fleet.io]
    resources: [queuedjobs/log, queuedjobs/why]
    verbs: [get]
  - apiGroups: [visibility.kueue.x-k8s.io]
    resources: [localqueues/pendingworkloads]
    verbs: [get]
---
# What spans namespaces. It takes a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-fleet-viewer
  labels:
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [views.regatta-fleet.io]
    resources: [audit, backlogs, findings, workers]
    verbs: [list]
  - apiGroups: [visibility.kueue.x-k8s.io]
    resources: [clusterqueues/pendingworkloads]
    verbs: [get]
