apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-kubeslice
rules:
  - apiGroups: [controller.kubeslice.io]
    resources: [sliceresourcequotaconfigs]
    verbs: [get, list, watch]
  - apiGroups: [controller.kubeslice.io]
    resources: [sliceresourcequotaconfigs/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-kubeslice
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-kubeslice}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
