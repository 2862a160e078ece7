# Roles to bind to people. They aggregate by Kueue's labels, so a role that was
# written to extend Kueue's extends these.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-batch-user-role
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {rbac.kueue.x-k8s.io/batch-user: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-batch-admin-role
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {rbac.kueue.x-k8s.io/batch-admin: "true"}
---
# Users run jobs and see how they are queued. They cannot write a Workload, which
# would let them choose their own priority.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-batch-user-rules
  labels:
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [get]
  - apiGroups: [jobset.x-k8s.io, kubeflow.org, ray.io, trainer.kubeflow.org, workload.codeflare.dev]
    resources: [appwrappers, jaxjobs, jobsets, mpijobs, paddlejobs, pytorchjobs, rayclusters, rayjobs, tfjobs, trainjobs, xgboostjobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [localqueues, workloads]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [localqueues/status, workloads/status]
    verbs: [get]
---
# Administrators also manage queues and quota. Which clusters are workers, and so
# where jobs are sent, is left to the cluster's administrators.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-batch-admin-rules
  labels:
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses, workloads]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues/status, cohorts/status]
    verbs: [get]
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, multikueueclusters, multikueueconfigs, provisioningrequestconfigs]
    verbs: [get, list, watch]
  - apiGroups: [regatta-fleet.io]
    resources: [dispatchpolicies, jobkinds]
    verbs: [get, list, watch]
