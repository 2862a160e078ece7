apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-armada
rules:
  - apiGroups: [core.armadaproject.io]
    resources: [queues]
    verbs: [get, list, watch]
  - apiGroups: [core.armadaproject.io]
    resources: [queues/status]
    verbs: [patch]
  # What a Queue becomes. Setting a LocalQueue's owner can take the right to delete it.
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, localqueues]
    verbs: [create, delete]
  # Telling which queue a request to scale is about.
  - apiGroups: ["", apps]
    resources: [deployments, replicasets, replicationcontrollers, statefulsets]
    verbs: [get]
  # Having the webhooks called for each kind of job that is defined.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [regatta-armada]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-armada
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-armada}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
# Batch administrators write Queues, and so could give themselves every verb anyway.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-armada-admin-rules
  labels:
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [core.armadaproject.io]
    resources: [queues]
    verbs: [get, list, watch, create, update, patch, delete,
      submit_any_jobs, cancel_any_jobs, preempt_any_jobs, reprioritize_any_jobs, watch_all_events]
