apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: appwrappers.workload.codeflare.dev
spec:
  kind: AppWrapper
  version: v1beta2
  suspend: spec.suspend
  managedBy: spec.managedBy
  operator: workload.codeflare.dev/appwrapper-controller
  podSets:
  # A component that declares no pod sets has those that AppWrapper infers from its kind.
  - forEach: |-
      self.spec.components.transformList(c, component,
        cel.bind(kind, component.template.?apiVersion.orValue('') + ' ' + component.template.?kind.orValue(''),
        cel.bind(spec, component.template.?spec.orValue({}),
        cel.bind(podSets,
          size(component.?podSets.orValue([])) > 0 ? component.podSets :
          kind == 'v1 Pod' ? dyn([{'path': 'template'}]) :
          kind in ['apps/v1 Deployment', 'apps/v1 StatefulSet'] ? dyn([{'path': 'template.spec.template', ?'replicas': spec.?replicas}]) :
          kind == 'batch/v1 Job' ? dyn([{'path': 'template.spec.template', 'job': spec}]) :
          kind == 'jobset.x-k8s.io/v1alpha2 JobSet' ? dyn(spec.?replicatedJobs.orValue([]).transformList(i, job, {
            'path': 'template.spec.replicatedJobs[' + string(i) + '].template.spec.template',
            ?'replicas': job.?replicas,
            ?'job': job.?template.?spec
          })) :
          kind == 'kubeflow.org/v1 PyTorchJob' ? dyn(['Master', 'Worker'].filter(role, role in spec.pytorchReplicaSpecs).map(role, {
            'path': 'template.spec.pytorchReplicaSpecs.' + role + '.template',
            ?'replicas': spec.pytorchReplicaSpecs[role].?replicas
          })) :
          kind in ['ray.io/v1 RayCluster', 'ray.io/v1 RayJob'] ?
            cel.bind(cluster, has(spec.rayClusterSpec) ? 'template.spec.rayClusterSpec.' : 'template.spec.',
              dyn([{'path': cluster + 'headGroupSpec.template'}]) +
              dyn(spec.?rayClusterSpec.orValue(spec).?workerGroupSpecs.orValue([]).transformList(i, group, {
                'path': cluster + 'workerGroupSpecs[' + string(i) + '].template',
                ?'replicas': group.?replicas
              }))) :
          dyn([]),
        podSets.transformList(p, podSet, cel.bind(parallelism, podSet.?job.?parallelism.orValue(1), {
          'template': 'spec.components[' + string(c) + '].' + podSet.path,
          'overrides': 'spec.components[' + string(c) + '].podSetInfos[' + string(p) + ']',
          'count': podSet.?replicas.orValue(1) * math.least(parallelism, podSet.?job.?completions.orValue(parallelism))
        })))))
      ).flatten()
    nameExpression: self.metadata.?name.orValue('unnamed') + '-' + string(index)
    templateExpression: item.template
    overridesExpression: item.overrides
    count: item.count
    # A stock worker compares containers as AppWrapper reports them: with these fields and defaults.
    # It leaves out restartPolicy too, without which a sidecar would not be charged.
    effectiveTemplate: |-
      template == null ? template : dyn({
        'metadata': {?'labels': template.?metadata.?labels, ?'annotations': template.?metadata.?annotations},
        'spec': template.spec.transformMap(key, value, !(key in ['containers', 'initContainers']) ? value : value.map(c, {
          ?'name': c.?name,
          ?'image': c.?image,
          ?'command': c.?command,
          ?'args': c.?args,
          ?'restartPolicy': c.?restartPolicy,
          ?'securityContext': c.?securityContext,
          'resources': {?'requests': c.?resources.?requests, ?'limits': c.?resources.?limits},
          'terminationMessagePath': c.?terminationMessagePath.orValue('/dev/termination-log'),
          'terminationMessagePolicy': c.?terminationMessagePolicy.orValue('File'),
          'imagePullPolicy': c.?imagePullPolicy.orValue(
            c.?image.orValue('').matches(':latest(@|$)|(^|/)[^/:@]+$') ? 'Always' : 'IfNotPresent')
        }))
      })
  active: self.status.conditions.exists(c, c.type == 'QuotaReserved' && c.status == 'True')
  ready: self.status.conditions.exists(c, c.type == 'PodsReady' && c.status == 'True')
  succeeded: self.status.phase == 'Succeeded'
  # A failed AppWrapper may keep its Pods for a while, to be looked at.
  failed: >-
    self.status.phase == 'Failed' &&
    !self.status.?conditions.orValue([]).exists(c, c.type == 'ResourcesDeployed' && c.status == 'True')
  message: >-
    self.status.?conditions.orValue([]).filter(c, c.type == 'Unhealthy' && c.status == 'True')[?0].?message.orValue('')
