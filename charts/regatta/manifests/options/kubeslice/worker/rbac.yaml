apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-hub-kubeslice
rules:
  # What the hub keeps here for each slice.
  - apiGroups: [networking.kubeslice.io]
    resources: [sliceresourcequotas]
    verbs: [list, create, delete]
  - apiGroups: [networking.kubeslice.io]
    resources: [sliceresourcequotas/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list, create]
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    resourceNames: [kubeslice]
    verbs: [patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-hub-kubeslice
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-hub-kubeslice}
subjects:
  - {kind: ServiceAccount, name: regatta-hub, namespace: kueue-system}
