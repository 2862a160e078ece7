# What the controller needs on the hub, on top of worker.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-hub
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [multikueueclusters, multikueueconfigs]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [multikueueclusters, multikueueclusters/status, admissionchecks/status]
    verbs: [patch]
  - apiGroups: [regatta-fleet.io]
    resources: [dispatchpolicies]
    verbs: [get, list, watch]
  - apiGroups: [regatta-fleet.io]
    resources: [dispatchpolicies/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-hub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-hub}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
# Reading and renewing workers' credentials, in this namespace and no other.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: regatta-hub
  namespace: kueue-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, patch]
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: regatta-hub
  namespace: kueue-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: regatta-hub}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
