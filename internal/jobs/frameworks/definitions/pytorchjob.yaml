apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: pytorchjobs.kubeflow.org
spec:
  kind: PyTorchJob
  version: v1
  suspend: spec.runPolicy.suspend
  managedBy: spec.runPolicy.managedBy
  operator: kubeflow.org/training-operator
  podSets:
  - forEach: "['Master', 'Worker'].filter(role, role in self.spec.pytorchReplicaSpecs)"
    nameExpression: item
    templateExpression: "'spec.pytorchReplicaSpecs.' + item + '.template'"
    count: self.spec.pytorchReplicaSpecs[item].?replicas.orValue(1)
    ranks:
      podLabel: training.kubeflow.org/replica-index
  active: self.status.replicaStatuses.exists(role, status, status.?active.orValue(0) > 0)
  ready: >-
    self.spec.pytorchReplicaSpecs.all(role, spec,
      self.status.replicaStatuses[?role].?active.orValue(0) + self.status.replicaStatuses[?role].?succeeded.orValue(0) >=
      spec.?replicas.orValue(1))
  succeeded: self.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
  failed: self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  message: >-
    self.status.conditions.filter(c, c.type in ['Succeeded', 'Failed'] && c.status == 'True')[?0].?message.orValue('')
  strip: [spec.runPolicy.ttlSecondsAfterFinished]
  requirements:
  - field: spec.pytorchReplicaSpecs
    rule: self.spec.pytorchReplicaSpecs.all(role, role in ['Master', 'Worker'])
    message: may hold only Master and Worker, spelled so, because other Pods would run without quota
  - field: spec.elasticPolicy.metrics
    rule: "!self.spec.?elasticPolicy.?metrics.hasValue()"
    message: must not be set, because a queued job cannot change its size while it runs
