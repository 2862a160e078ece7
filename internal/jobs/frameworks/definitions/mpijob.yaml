apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: mpijobs.kubeflow.org
spec:
  kind: MPIJob
  version: v2beta1
  suspend: spec.runPolicy.suspend
  managedBy: spec.runPolicy.managedBy
  operator: kubeflow.org/mpi-operator
  podSets:
  - forEach: "['Launcher', 'Worker'].filter(role, role in self.spec.mpiReplicaSpecs)"
    nameExpression: item
    templateExpression: "'spec.mpiReplicaSpecs.' + item + '.template'"
    count: self.spec.mpiReplicaSpecs[item].?replicas.orValue(1)
    ranks:
      podLabel: training.kubeflow.org/replica-index
  active: self.status.replicaStatuses.exists(role, status, status.?active.orValue(0) > 0)
  ready: >-
    self.spec.mpiReplicaSpecs.all(role, spec,
      self.status.replicaStatuses[?role].?active.orValue(0) + self.status.replicaStatuses[?role].?succeeded.orValue(0) >=
      spec.?replicas.orValue(1))
  succeeded: self.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
  failed: self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  message: >-
    self.status.conditions.filter(c, c.type in ['Succeeded', 'Failed'] && c.status == 'True')[?0].?message.orValue('')
  strip: [spec.runPolicy.ttlSecondsAfterFinished]
  requirements:
  - field: spec.mpiReplicaSpecs
    rule: self.spec.mpiReplicaSpecs.all(role, role in ['Launcher', 'Worker'])
    message: may hold only Launcher and Worker, spelled so, because other Pods would run without quota
