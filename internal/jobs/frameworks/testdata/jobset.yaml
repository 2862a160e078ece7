apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: jobset}
spec:
  ttlSecondsAfterFinished: 1
  replicatedJobs:
  - name: workers
    replicas: 3
    template:
      spec:
        parallelism: 4
        completions: 2
        template:
          metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack}}
          spec: {containers: [{name: main, image: worker, resources: {requests: {cpu: "1"}}}]}
  - name: driver
    template:
      spec:
        template: {spec: {containers: [{name: main, image: driver, resources: {requests: {cpu: "1"}}}]}}
