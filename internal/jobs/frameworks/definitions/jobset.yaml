apiVersion: regatta-fleet.io/v1alpha1
kind: JobKind
metadata:
  name: jobsets.jobset.x-k8s.io
spec:
  kind: JobSet
  version: v1alpha2
  suspend: spec.suspend
  managedBy: spec.managedBy
  operator: jobset.sigs.k8s.io/jobset-controller
  podSets:
  - forEach: self.spec.?replicatedJobs.orValue([])
    nameExpression: item.name
    template: spec.replicatedJobs[*].template.spec.template
    count: >-
      cel.bind(parallelism, item.template.spec.?parallelism.orValue(1),
        item.?replicas.orValue(1) * math.least(parallelism, item.template.spec.?completions.orValue(parallelism)))
    # A failure policy can run the Jobs that have succeeded again.
    done: >-
      has(self.spec.failurePolicy) ? 0 :
      cel.bind(parallelism, item.template.spec.?parallelism.orValue(1),
        self.?status.?replicatedJobsStatus.orValue([]).filter(s, s.name == item.name)[?0].?succeeded.orValue(0) *
        math.least(parallelism, item.template.spec.?completions.orValue(parallelism)))
    ranks:
      podLabel: batch.kubernetes.io/job-completion-index
      groupLabel: jobset.sigs.k8s.io/job-index
      groups: item.?replicas.orValue(1)
  active: self.status.replicatedJobsStatus.exists(s, s.active > 0)
  ready: >-
    self.spec.replicatedJobs.all(job,
      self.status.replicatedJobsStatus.exists(s, s.name == job.name && s.ready + s.succeeded >= job.?replicas.orValue(1)))
  succeeded: self.status.conditions.exists(c, c.type == 'Completed' && c.status == 'True')
  failed: self.status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  message: >-
    self.status.conditions.filter(c, c.type in ['Completed', 'Failed'] && c.status == 'True')[?0].?message.orValue('')
  strip: [spec.ttlSecondsAfterFinished]
