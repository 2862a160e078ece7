# The capacity that the Queues share: all 9 CPUs of the three workers.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Cohort
metadata:
  name: armada
spec:
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: default-flavor
          resources:
            - {name: cpu, nominalQuota: 9}
            - {name: memory, nominalQuota: 36Gi}
---
apiVersion: core.armadaproject.io/v1alpha1
kind: Queue
metadata:
  name: production
  namespace: default
  annotations:
    # Needed only on a hub that has several MultiKueue checks.
    regatta-fleet.io/admission-check: multikueue
spec:
  priorityFactor: 1
  permissions:
    - subjects: [{kind: Group, name: release}]
      verbs: [submit, cancel, preempt, reprioritize, watch]
---
apiVersion: core.armadaproject.io/v1alpha1
kind: Queue
metadata:
  name: experiments
  namespace: default
  annotations:
    regatta-fleet.io/admission-check: multikueue
spec:
  priorityFactor: 3
  permissions:
    - subjects: [{kind: Group, name: everyone}]
      verbs: [submit, watch]
---
# Permissions come on top of RBAC, so Ann needs this too.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ann
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {kind: User, name: ann}
