apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-mcad
rules:
  # Their status is no subresource.
  - apiGroups: [quota.codeflare.dev]
    resources: [quotasubtrees]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-mcad
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-mcad}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
