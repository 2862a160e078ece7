# Applied on each worker: the account that the hub connects as.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: regatta-hub
  namespace: kueue-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-hub-access
rules:
  # The copies of the hub's jobs.
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads/status]
    verbs: [get, update, patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [get]
  - apiGroups: [jobset.x-k8s.io, kubeflow.org, ray.io, trainer.kubeflow.org, workload.codeflare.dev]
    resources: [appwrappers, jaxjobs, jobsets, mpijobs, paddlejobs, pytorchjobs, rayclusters, rayjobs, tfjobs, trainjobs, xgboostjobs]
    verbs: [get, list, watch, create, update, patch, delete]

  # The copies of its Pods, and confirming that any run is gone before it is placed again.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, update, patch, delete]

  # Showing the hub's users what their jobs printed, and why their Pods do not run.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]

  # Seeing whether this worker has room for a job.
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues]
    verbs: [get, list, watch]

  # Comparing this worker with the hub. That CRD's labels have the chart's version.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [jobkinds.regatta-fleet.io]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-hub-access
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-hub-access}
subjects:
  - {kind: ServiceAccount, name: regatta-hub, namespace: kueue-system}
