apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: jaxjobs.kubeflow.org
spec:
  kind: JAXJob
  version: v1
  suspend: spec.runPolicy.suspend
  # It has a managedBy, which its operator ignores.
  podSets:
  - forEach: "['Worker'].filter(role, role in self.spec.jaxReplicaSpecs)"
    nameExpression: item
    templateExpression: "'spec.jaxReplicaSpecs.' + item + '.template'"
    count: self.spec.jaxReplicaSpecs[item].?replicas.orValue(1)
    ranks:
      podLabel: training.kubeflow.org/replica-index
  active: self.status.replicaStatuses.exists(role, status, status.?active.orValue(0) > 0)
  ready: >-
    self.spec.jaxReplicaSpecs.all(role, spec,
      self.status.replicaStatuses[?role].?active.orValue(0) + self.status.replicaStatuses[?role].?succeeded.orValue(0) >=
      spec.?replicas.orValue(1))
  succeeded: self.status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
  failed: self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  message: >-
    self.status.conditions.filter(c, c.type in ['Succeeded', 'Failed'] && c.status == 'True')[?0].?message.orValue('')
  strip: [spec.runPolicy.ttlSecondsAfterFinished, spec.runPolicy.managedBy]
  requirements:
  - field: spec.jaxReplicaSpecs
    rule: self.spec.jaxReplicaSpecs.all(role, role in ['Worker'])
    message: may hold only Worker, spelled so, because other Pods would run without quota
