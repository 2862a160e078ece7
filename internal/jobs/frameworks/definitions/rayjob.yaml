apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: rayjobs.ray.io
spec:
  kind: RayJob
  version: v1
  suspend: spec.suspend
  managedBy: spec.managedBy
  operator: ray.io/kuberay-operator
  podSets:
  - name: head
    template: spec.rayClusterSpec.headGroupSpec.template
    # KubeRay adds this container. A stock worker expects it as it is here, with no image.
    effectiveTemplate: >-
      template == null || self.spec.?submissionMode.orValue('') != 'SidecarMode' ? template : dyn({
        ?'metadata': template.?metadata,
        'spec': template.spec.transformMap(key, value, key != 'containers' ? value : value + [{
          'name': 'ray-job-submitter',
          'resources': {'requests': {'cpu': '500m', 'memory': '200Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}
        }])
      })
  - forEach: self.spec.?rayClusterSpec.?workerGroupSpecs.orValue([])
    nameExpression: item.groupName
    template: spec.rayClusterSpec.workerGroupSpecs[*].template
    count: item.?replicas.orValue(0) * item.?numOfHosts.orValue(1)
  - name: submitter
    template: spec.submitterPodTemplate
    effectiveTemplate: >-
      self.spec.?submissionMode.orValue('K8sJobMode') != 'K8sJobMode' ? dyn(null) : template != null ? template : dyn({
        'spec': {
          'restartPolicy': 'Never',
          'containers': [{
            'name': 'ray-job-submitter',
            ?'image': self.spec.?rayClusterSpec.headGroupSpec.template.spec.containers[0].image,
            'resources': {'requests': {'cpu': '500m', 'memory': '200Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}
          }]
        }
      })
  active: self.status.jobDeploymentStatus in ['Initializing', 'Waiting', 'Running', 'Retrying', 'Suspending']
  ready: self.status.rayClusterStatus.state == 'ready'
  succeeded: self.status.jobDeploymentStatus == 'Complete' && self.status.jobStatus == 'SUCCEEDED'
  failed: >-
    self.status.jobDeploymentStatus in ['Failed', 'ValidationFailed'] ||
    self.status.jobDeploymentStatus == 'Complete' && self.status.?jobStatus.orValue('') != 'SUCCEEDED'
  message: self.status.?message.orValue('')
  strip: [spec.ttlSecondsAfterFinished, spec.deletionStrategy]
  requirements:
  - field: spec.shutdownAfterJobFinishes
    rule: self.spec.?shutdownAfterJobFinishes.orValue(false)
    message: must be true, because the cluster would outlive its quota
  - field: spec.clusterSelector
    rule: size(self.spec.?clusterSelector.orValue({})) == 0
    message: must not be set, because a job on an existing cluster cannot be suspended; take its queue label away
  - field: spec.rayClusterSpec
    rule: has(self.spec.rayClusterSpec) || has(self.spec.clusterSelector)
    message: must be set
  - field: spec.rayClusterSpec.enableInTreeAutoscaling
    rule: "!self.spec.?rayClusterSpec.?enableInTreeAutoscaling.orValue(false)"
    message: must be false, because a queued job cannot change its size while it runs
  - field: spec.rayClusterSpec.workerGroupSpecs
    rule: self.spec.?rayClusterSpec.?workerGroupSpecs.orValue([]).all(group, group.?replicas.orValue(0) >= group.?minReplicas.orValue(0))
    message: must each have replicas of at least minReplicas, because KubeRay would run the difference without quota
