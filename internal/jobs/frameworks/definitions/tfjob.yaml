apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: tfjobs.kubeflow.org
spec:
  kind: TFJob
  version: v1
  suspend: spec.runPolicy.suspend
  managedBy: spec.runPolicy.managedBy
  operator: kubeflow.org/training-operator
  podSets:
  - forEach: "['Chief', 'Master', 'PS', 'Worker', 'Evaluator'].filter(role, role in self.spec.tfReplicaSpecs)"
    nameExpression: item
    templateExpression: "'spec.tfReplicaSpecs.' + item + '.template'"
    count: self.spec.tfReplicaSpecs[item].?replicas.orValue(1)
    ranks:
      podLabel: training.kubeflow.org/replica-index
  active: self.status.replicaStatuses.exists(role, status, status.?active.orValue(0) > 0)
  ready: >-
    self.spec.tfReplicaSpecs.all(role, spec,
      self.status.replicaStatuses[?role].?active.orValue(0) + self.status.replicaStatuses[?role].?succeeded.orValue(0) >=
      spec.?replicas.orValue(1))
  succeeded: self.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
  failed: self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  message: >-
    self.status.conditions.filter(c, c.type in ['Succeeded', 'Failed'] && c.status == 'True')[?0].?message.orValue('')
  strip: [spec.runPolicy.ttlSecondsAfterFinished]
  requirements:
  - field: spec.tfReplicaSpecs
    rule: self.spec.tfReplicaSpecs.all(role, role in ['Chief', 'Master', 'PS', 'Worker', 'Evaluator'])
    message: may hold only Chief, Master, PS, Worker and Evaluator, spelled so, because other Pods would run without quota
