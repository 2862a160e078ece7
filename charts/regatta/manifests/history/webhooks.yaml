# These tell a hub who asks to cancel, preempt, cordon and so on. They refuse nothing and
# fail open, so all of that works while Regatta is down, and then has no name to it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-history
webhooks:
  - name: job.witness.regatta-fleet.io
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [UPDATE, DELETE]}
    objectSelector: &names-a-queue
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    matchConditions: &acts-on-a-job
      - name: cancels-preempts-or-reprioritizes
        expression: >-
          request.userInfo.username != 'system:serviceaccount:kueue-system:regatta' && (request.operation == 'DELETE'
          ? !oldObject.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')
          : object.metadata.?annotations[?'regatta-fleet.io/preempt'].hasValue() ||
          object.metadata.?labels[?'kueue.x-k8s.io/priority-class'].orValue('') !=
          oldObject.metadata.?labels[?'kueue.x-k8s.io/priority-class'].orValue(''))
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /witness}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]

  # Regatta gives this a rule for each kind that is switched on or has a JobKind.
  - name: kind.witness.regatta-fleet.io
    objectSelector: *names-a-queue
    matchConditions: *acts-on-a-job
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /witness}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]

  - name: workload.witness.regatta-fleet.io
    rules:
      - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [workloads], operations: [UPDATE, DELETE]}
    matchConditions:
      # These only follow up what somebody did to the Workload's job.
      - name: asked-by-others
        expression: >-
          !(request.userInfo.username in ['system:serviceaccount:kueue-system:regatta',
          'system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /witness}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]

  - name: worker.witness.regatta-fleet.io
    rules:
      - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [multikueueclusters], operations: [UPDATE]}
    matchConditions:
      - name: annotations-are-written
        expression: object.metadata.?annotations != oldObject.metadata.?annotations
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /witness}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]

  - name: hub.witness.regatta-fleet.io
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [UPDATE]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: kueue-system}
    matchConditions:
      - name: pauses-or-resumes
        expression: >-
          object.metadata.?annotations[?'regatta-fleet.io/paused'].orValue('') !=
          oldObject.metadata.?annotations[?'regatta-fleet.io/paused'].orValue('')
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /witness}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: regatta-history
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [regatta-history]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: regatta-history
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: regatta-history}
subjects:
  - {kind: ServiceAccount, name: regatta, namespace: kueue-system}
