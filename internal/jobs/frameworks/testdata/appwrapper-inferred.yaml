apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata: {name: appwrapper-inferred}
spec:
  components:
  - template:
      apiVersion: v1
      kind: Pod
      metadata: {name: pod, labels: {role: pod}}
      spec: {containers: [{name: main, image: pod, ports: [{containerPort: 80}], resources: {requests: {cpu: "1"}}}]}
  - template:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: deployment}
      spec:
        replicas: 2
        template: {spec: {containers: [{name: main, image: deployment, resources: {requests: {cpu: "1"}}}]}}
  - template:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: job}
      spec:
        parallelism: 5
        completions: 3
        template: {spec: {containers: [{name: main, image: job, resources: {requests: {cpu: "1"}}}]}}
  - template:
      apiVersion: kubeflow.org/v1
      kind: PyTorchJob
      metadata: {name: pytorch}
      spec:
        pytorchReplicaSpecs:
          Worker:
            replicas: 4
            template: {spec: {containers: [{name: pytorch, image: worker, resources: {requests: {cpu: "1"}}}]}}
  - template:
      apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      metadata: {name: jobset}
      spec:
        replicatedJobs:
        - name: all
          replicas: 3
          template:
            spec:
              parallelism: 2
              template: {spec: {containers: [{name: main, image: jobset, resources: {requests: {cpu: "1"}}}]}}
  - template:
      apiVersion: ray.io/v1
      kind: RayJob
      metadata: {name: ray}
      spec:
        rayClusterSpec:
          headGroupSpec:
            template: {spec: {containers: [{name: ray, image: head, resources: {requests: {cpu: "1"}}}]}}
          workerGroupSpecs:
          - groupName: small
            replicas: 7
            template: {spec: {containers: [{name: ray, image: small, resources: {requests: {cpu: "1"}}}]}}
