# What the controller needs on every cluster, the hub included.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: regatta
  namespace: kueue-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-worker
rules:
  # Queues. Patching them adds and removes the in-use finalizer, and on a hub sets automated quota.
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies]
    verbs: [get, list, watch, patch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks/status, clusterqueues/status, cohorts/status, localqueues/status]
    verbs: [patch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads/status]
    verbs: [update]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [provisioningrequestconfigs, workloadpriorityclasses]
    verbs: [get, list, watch]

  # Jobs. Retention deletes them, and owning a Workload needs their finalizers.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [patch]
  - apiGroups: [batch]
    resources: [jobs/finalizers]
    verbs: [update]

  # The other kinds that integrations.frameworks can switch on.
  - apiGroups: [jobset.x-k8s.io, kubeflow.org, ray.io, trainer.kubeflow.org, workload.codeflare.dev]
    resources: [appwrappers, jaxjobs, jobsets, mpijobs, paddlejobs, pytorchjobs, rayclusters, rayjobs, tfjobs, trainjobs, xgboostjobs]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [jobset.x-k8s.io, kubeflow.org, ray.io, trainer.kubeflow.org, workload.codeflare.dev]
    resources:
      - appwrappers/status
      - jaxjobs/status
      - jobsets/status
      - mpijobs/status
      - paddlejobs/status
      - pytorchjobs/status
      - rayclusters/status
      - rayjobs/status
      - tfjobs/status
      - trainjobs/status
      - xgboostjobs/status
    verbs: [patch]
  - apiGroups: [jobset.x-k8s.io, kubeflow.org, ray.io, trainer.kubeflow.org, workload.codeflare.dev]
    resources:
      - appwrappers/finalizers
      - jaxjobs/finalizers
      - jobsets/finalizers
      - mpijobs/finalizers
      - paddlejobs/finalizers
      - pytorchjobs/finalizers
      - rayclusters/finalizers
      - rayjobs/finalizers
      - tfjobs/finalizers
      - trainjobs/finalizers
      - xgboostjobs/finalizers
    verbs: [update]
  - apiGroups: [trainer.kubeflow.org]
    resources: [clustertrainingruntimes, trainingruntimes]
    verbs: [get]

  # Telling whether a job is part of a larger one that Kueue admitted.
  - apiGroups: [ray.io, sparkoperator.k8s.io]
    resources: [rayservices, sparkapplications]
    verbs: [get]

  # Kinds of a user's own, and having the job webhooks called for each kind that is defined.
  - apiGroups: [regatta-fleet.io]
    resources: [jobkinds]
    verbs: [get, list, watch, patch]
  - apiGroups: [regatta-fleet.io]
    resources: [jobkinds/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [regatta-jobs]
    verbs: [patch]

  # Pods that are queued by themselves, and those that are sent to their place in a topology.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/finalizers]
    verbs: [update]

  # Measuring the room in a topology.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]

  # What a job's requests and priority depend on.
  - apiGroups: [""]
    resources: [limitranges, namespaces]
    verbs: [get, list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [get, list, watch]

  # Asking an autoscaler for nodes, on a cluster that has the CRD for it.
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [podtemplates]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [provisioningrequests.autoscaling.x-k8s.io]
    verbs: [list, watch]

  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]

  # Checking who reads the metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-worker
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-worker}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: regatta-worker
  namespace: kueue-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: regatta-worker
  namespace: kueue-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: regatta-worker}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
# Keeping the self-managed certificate, and having the API server trust it. With
# cert-manager, the chart leaves out all that has this name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-certificates
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [regatta-armada, regatta-kubeslice, regatta-mcad, regatta-queueing]
    verbs: [patch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.views.regatta-fleet.io, v1beta1.visibility.kueue.x-k8s.io, v1beta2.visibility.kueue.x-k8s.io]
    verbs: [patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - clusterqueues.kueue.x-k8s.io
      - cohorts.kueue.x-k8s.io
      - localqueues.kueue.x-k8s.io
      - multikueueclusters.kueue.x-k8s.io
      - workloads.kueue.x-k8s.io
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-certificates
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-certificates}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: regatta-certificates
  namespace: kueue-system
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [regatta-webhook-server-cert]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: regatta-certificates
  namespace: kueue-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: regatta-certificates}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
---
# Bind this to whoever scrapes /metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
