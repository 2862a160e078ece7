# All but the first enforce the permissions of Queues. They fail closed for what shows a
# queue, and open for the rest, so that an outage of Regatta does not block other work.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-armada
webhooks:
  - name: queue.armada.regatta-fleet.io
    rules:
      - {apiGroups: [core.armadaproject.io], apiVersions: [v1alpha1], resources: [queues], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: spec-or-annotations-are-written
        expression: >-
          request.operation == 'CREATE' || object.?spec != oldObject.?spec ||
          object.metadata.?annotations != oldObject.metadata.?annotations
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-queue}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: queueing.armada.regatta-fleet.io
    rules:
      - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [localqueues, workloads], operations: [CREATE, UPDATE, DELETE]}
    matchConditions:
      # Kubernetes and Regatta act on jobs for their owners, and system:masters has every override.
      - &not-exempt
        name: not-exempt
        expression: >-
          !(request.userInfo.username in ['system:serviceaccount:kueue-system:regatta',
          'system:serviceaccount:kueue-system:regatta-hub', 'system:kube-controller-manager', 'system:kube-scheduler']) &&
          !request.userInfo.?groups.orValue([]).exists(group,
          group in ['system:masters', 'system:nodes', 'system:serviceaccounts:kube-system'])
      - &more-than-finalizers
        name: more-than-finalizers
        expression: >-
          request.operation != 'UPDATE' || object.?spec != oldObject.?spec ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations ||
          object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-queued}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  # This runs after the mutating webhooks, and so sees the label of a default LocalQueue.
  - name: queued-job.armada.regatta-fleet.io
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, replicationcontrollers], operations: [CREATE, UPDATE, DELETE]}
      - &apps
        apiGroups: [apps]
        apiVersions: [v1]
        resources: [daemonsets, deployments, replicasets, statefulsets]
        operations: [CREATE, UPDATE, DELETE]
    matchConditions:
      - *not-exempt
      - *more-than-finalizers
      - name: it-or-a-template-names-a-queue-or-workload
        expression: >-
          [object, oldObject].exists(o, o != null &&
          [o.?metadata, o.?spec.?template.?metadata, o.?spec.?jobTemplate.?metadata, o.?spec.?jobTemplate.?spec.?template.?metadata].exists(m,
          m.?labels[?'kueue.x-k8s.io/queue-name'].hasValue() ||
          m.?labels[?'kueue.x-k8s.io/pod-group-name'].hasValue() ||
          m.?annotations[?'kueue.x-k8s.io/pod-group-name'].hasValue() ||
          m.?labels[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue() ||
          m.?annotations[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue()))
      # A job that runs must be able to replace its Pods while Regatta is down.
      - name: not-started-by-its-parent
        expression: >-
          request.resource.resource != 'pods' || [object, oldObject].exists(o, o != null && (
          o.metadata.?labels[?'kueue.x-k8s.io/podset'].orValue('') == '' || 'kueue.x-k8s.io/managed' in o.metadata.labels ||
          !o.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))))
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-queued}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  # What these make goes to the default LocalQueue, if their namespace has one.
  - name: other-parent.armada.regatta-fleet.io
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE, DELETE]}
      - *apps
    namespaceSelector: &not-system
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
    matchConditions:
      - *not-exempt
      - *more-than-finalizers
      - name: template-names-no-queue
        expression: >-
          [object, oldObject].all(o, o == null ||
          [o.?spec.?template.?metadata, o.?spec.?jobTemplate.?metadata].all(m, !m.?labels[?'kueue.x-k8s.io/queue-name'].hasValue()))
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-unlabelled}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  # These requests show no labels.
  - name: subresource.armada.regatta-fleet.io
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/eviction], operations: [CREATE]}
      - apiGroups: ["", apps]
        apiVersions: [v1]
        resources: [deployments/scale, replicasets/scale, replicationcontrollers/scale, statefulsets/scale]
        operations: [UPDATE]
    namespaceSelector: *not-system
    matchConditions:
      - *not-exempt
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-unlabelled}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

  # Regatta gives these two a rule for each kind that is switched on or has a JobKind.
  - name: queued-kind.armada.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    matchConditions:
      - *not-exempt
      - *more-than-finalizers
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-queued}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]

  - name: other-kind.armada.regatta-fleet.io
    objectSelector:
      matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
    namespaceSelector: *not-system
    matchConditions:
      - *not-exempt
      - *more-than-finalizers
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/armada-unlabelled}
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]
