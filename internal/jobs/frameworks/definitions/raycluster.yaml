apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: rayclusters.ray.io
spec:
  kind: RayCluster
  version: v1
  suspend: spec.suspend
  managedBy: spec.managedBy
  operator: ray.io/kuberay-operator
  podSets:
  - name: head
    template: spec.headGroupSpec.template
  - forEach: self.spec.?workerGroupSpecs.orValue([])
    nameExpression: item.groupName
    template: spec.workerGroupSpecs[*].template
    count: item.?replicas.orValue(0) * item.?numOfHosts.orValue(1)
  # The state stays "suspended" until a resumed cluster is ready, so the condition comes first.
  active: >-
    cel.bind(suspended, self.status.?conditions.orValue([]).filter(c, c.type == 'RayClusterSuspended'),
      size(suspended) > 0 ? suspended[0].status != 'True' : self.status.?state.orValue('') != 'suspended')
  ready: self.status.state == 'ready'
  requirements:
  - field: spec.enableInTreeAutoscaling
    rule: "!self.spec.?enableInTreeAutoscaling.orValue(false)"
    message: must be false, because a queued job cannot change its size while it runs
  - field: spec.workerGroupSpecs
    rule: self.spec.?workerGroupSpecs.orValue([]).all(group, group.?replicas.orValue(0) >= group.?minReplicas.orValue(0))
    message: must each have replicas of at least minReplicas, because KubeRay would run the difference without quota
