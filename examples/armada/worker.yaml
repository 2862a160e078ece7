# A worker needs a LocalQueue with each Queue's namespace and name. The hub does the sharing.
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: production
  namespace: default
spec:
  clusterQueue: cluster-queue
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: experiments
  namespace: default
spec:
  clusterQueue: cluster-queue
