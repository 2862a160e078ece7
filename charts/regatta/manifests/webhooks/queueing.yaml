# The webhooks of Kueue's own kinds. A rule for v1beta2 also catches v1beta1, which
# the API server converts first. A write that changes only metadata calls none of
# them, so a finalizer can be removed while Regatta is down.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: regatta-queueing
webhooks:
  - name: in-use.mutate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        # Both, since a detour through v1beta2 would hide fields from the warnings below.
        apiVersions: [v1beta1, v1beta2]
        resources: [clusterqueues, resourceflavors]
        operations: [CREATE]
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/in-use}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-queueing
webhooks:
  # The CRD leaves the pod template opaque, and one Workload that cannot be decoded
  # would break every client's list of them. So this webhook must fail closed.
  - name: workload.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [workloads]
        operations: [CREATE, UPDATE]
    matchConditions:
      # A call would slow every step of every job. This is one expression so that
      # Regatta's own writes also skip the comparison.
      - name: spec-is-written-by-others
        expression: >-
          request.userInfo.username != 'system:serviceaccount:kueue-system:regatta' &&
          (request.operation == 'CREATE' || object.?spec != oldObject.?spec)
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/workload}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: workload-status.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [workloads/status]
        operations: [UPDATE]
    matchConditions:
      - name: written-by-others
        expression: >-
          !(request.userInfo.username in
          ['system:serviceaccount:kueue-system:regatta', 'system:serviceaccount:kueue-system:regatta-hub'])
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/workload-status}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: clusterqueue.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [clusterqueues]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/clusterqueue}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: cohort.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [cohorts]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/cohort}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: jobkind.validate.regatta-fleet.io
    rules:
      - apiGroups: [regatta-fleet.io]
        apiVersions: [v1alpha1]
        resources: [jobkinds]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/jobkind}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
  - name: localqueue.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [localqueues]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/localqueue}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: resourceflavor.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [resourceflavors]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/resourceflavor}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  # Only the schema of v1beta1 lets a worker have two sources of credentials, or none.
  - name: multikueuecluster.validate.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [multikueueclusters]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
      - name: written-as-v1beta1
        expression: request.requestKind.version == 'v1beta1'
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/multikueuecluster}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  # The rest only warn of what Regatta does not act on, so they may fail open.
  # These two see what conversion would drop.
  - name: v1beta1-admissioncheck.warn.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta1]
        resources: [admissionchecks]
        operations: [CREATE, UPDATE]
    matchPolicy: Exact
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /warn/v1beta1-admissioncheck}
    failurePolicy: Ignore
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: v1beta1-clusterqueue.warn.regatta-fleet.io
    rules:
      - apiGroups: [kueue.x-k8s.io]
        apiVersions: [v1beta1]
        resources: [clusterqueues]
        operations: [CREATE, UPDATE]
    matchPolicy: Exact
    matchConditions:
      - name: spec-is-written
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /warn/v1beta1-clusterqueue}
    failurePolicy: Ignore
    sideEffects: None
    admissionReviewVersions: [v1]
