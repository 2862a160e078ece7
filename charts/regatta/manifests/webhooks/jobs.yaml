# Each webhook is listed twice. For a Job that names a queue it fails closed, so
# that the Job cannot slip past its quota. For every other Job it fails open, so
# that an outage of Regatta does not block it. Regatta's own writes call neither,
# and nor does the removal of a finalizer.
#
# The same pair serves all other kinds. It has no rules here: Regatta adds one for
# each kind that is switched on or has a JobKind, and an upgrade leaves those alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: regatta-jobs
webhooks:
  - name: queued-job.mutate.regatta-fleet.io
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [jobs]
        operations: [CREATE]
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - name: written-by-others
        expression: request.userInfo.username != 'system:serviceaccount:kueue-system:regatta-hub' || !object.spec.suspend
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/job}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: other-job.mutate.regatta-fleet.io
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [jobs]
        operations: [CREATE]
    matchConditions:
      - name: not-caught-above
        expression: >-
          !('kueue.x-k8s.io/queue-name' in object.metadata.?labels.orValue({})) ||
          request.namespace in ['kube-system', 'kueue-system']
      - name: written-by-others
        expression: request.userInfo.username != 'system:serviceaccount:kueue-system:regatta-hub' || !object.spec.suspend
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/job}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: queued-kind.mutate.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      # A job that runs must be able to replace its Pods while Regatta is down.
      - &not-started-by-its-parent
        name: not-started-by-its-parent
        expression: >-
          !('kueue.x-k8s.io/podset' in object.metadata.?labels.orValue({})) ||
          'kueue.x-k8s.io/managed' in object.metadata.labels ||
          !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/job}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: other-kind.mutate.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - *not-started-by-its-parent
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/job}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  # The first webhook stamps a new job with its submitter. These three see each other write
  # that could set or change that annotation, and so cost an ordinary job no call.
  - name: submitter-job.mutate.regatta-fleet.io
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
    objectSelector: &names-a-queue
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    matchConditions: &could-forge-a-submitter
      - name: claims-or-changes-a-submitter-or-is-newly-queued
        expression: >-
          request.operation == 'CREATE'
          ? object.metadata.?annotations[?'regatta-fleet.io/submitted-by'].orValue(request.userInfo.username) != request.userInfo.username &&
          request.userInfo.username != 'system:serviceaccount:kueue-system:regatta-hub'
          : object.metadata.?annotations[?'regatta-fleet.io/submitted-by'].orValue('') !=
          oldObject.metadata.?annotations[?'regatta-fleet.io/submitted-by'].orValue('') ||
          oldObject.metadata.?labels[?'kueue.x-k8s.io/queue-name'].orValue('') == '' &&
          object.metadata.?labels[?'kueue.x-k8s.io/queue-name'].orValue('') != ''
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/submitter}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: submitter-kind.mutate.regatta-fleet.io
    objectSelector: *names-a-queue
    matchConditions: *could-forge-a-submitter
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/submitter}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: submitter-workload.mutate.regatta-fleet.io
    rules:
      - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta1, v1beta2], resources: [workloads], operations: [CREATE, UPDATE]}
    matchConditions:
      # Regatta's own Workloads and copies have their job's submitter.
      - name: created-or-its-submitter-changed-by-others
        expression: >-
          !(request.userInfo.username in
          ['system:serviceaccount:kueue-system:regatta', 'system:serviceaccount:kueue-system:regatta-hub']) &&
          (request.operation == 'CREATE' ||
          object.metadata.?annotations[?'regatta-fleet.io/submitted-by'].orValue('') !=
          oldObject.metadata.?annotations[?'regatta-fleet.io/submitted-by'].orValue(''))
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /mutate/submitter}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-jobs
webhooks:
  - name: queued-job.validate.regatta-fleet.io
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [jobs]
        operations: [CREATE, UPDATE]
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - name: changed-by-others
        expression: >-
          request.operation == 'CREATE'
          ? request.userInfo.username != 'system:serviceaccount:kueue-system:regatta-hub'
          : request.userInfo.username != 'system:serviceaccount:kueue-system:regatta' &&
          (object.spec != oldObject.spec || object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations)
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/job}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: other-job.validate.regatta-fleet.io
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [jobs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: not-caught-above
        expression: >-
          !('kueue.x-k8s.io/queue-name' in object.metadata.?labels.orValue({})) ||
          request.namespace in ['kube-system', 'kueue-system']
      - name: changed-by-others
        expression: >-
          request.operation == 'CREATE'
          ? request.userInfo.username != 'system:serviceaccount:kueue-system:regatta-hub'
          : request.userInfo.username != 'system:serviceaccount:kueue-system:regatta' &&
          (object.spec != oldObject.spec || object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations)
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/job}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: queued-kind.validate.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - &not-started-by-its-parent
        name: not-started-by-its-parent
        expression: >-
          !('kueue.x-k8s.io/podset' in object.metadata.?labels.orValue({})) ||
          'kueue.x-k8s.io/managed' in object.metadata.labels ||
          !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
      - &changed-by-others
        name: changed-by-others
        expression: >-
          request.operation == 'CREATE' ||
          request.userInfo.username != 'system:serviceaccount:kueue-system:regatta' &&
          (object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations)
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/job}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: other-kind.validate.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - *not-started-by-its-parent
      - *changed-by-others
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/job}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  # Kueue can queue these kinds too. Where nothing holds one that names a queue, it would
  # run outside its quota. One that has the label already can still be changed.
  - name: unserved.validate.regatta-fleet.io
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}
      - apiGroups:
          - jobset.x-k8s.io
          - kubeflow.org
          - leaderworkerset.x-k8s.io
          - ray.io
          - sparkoperator.k8s.io
          - trainer.kubeflow.org
          - workload.codeflare.dev
        apiVersions: ["*"]
        resources:
          - appwrappers
          - jaxjobs
          - jobsets
          - leaderworkersets
          - mpijobs
          - paddlejobs
          - pytorchjobs
          - rayclusters
          - rayjobs
          - rayservices
          - sparkapplications
          - tfjobs
          - trainjobs
          - xgboostjobs
        operations: [CREATE, UPDATE]
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - name: newly-labelled
        expression: >-
          request.operation == 'CREATE' ||
          oldObject.metadata.?labels[?'kueue.x-k8s.io/queue-name'].orValue('') == ''
      - *not-started-by-its-parent
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/unserved}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
