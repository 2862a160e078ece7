# What `regatta cleanup` needs. The chart grants it only while it is being uninstalled.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: regatta-cleanup
  namespace: kueue-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-cleanup
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kueue-parked]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - clusterqueues.kueue.x-k8s.io
      - cohorts.kueue.x-k8s.io
      - localqueues.kueue.x-k8s.io
      - multikueueclusters.kueue.x-k8s.io
      - workloads.kueue.x-k8s.io
    verbs: [patch]
  - apiGroups: [kueue.x-k8s.io]
    resources: ["*"]
    verbs: [list, patch]
  - apiGroups: [regatta-fleet.io]
    resources: [jobkinds]
    verbs: [list, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-cleanup
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-cleanup}
subjects:
  - {kind: ServiceAccount, name: regatta-cleanup, namespace: kueue-system}
