# One Job for each Queue. The fleet holds twelve at a time.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: experiments-
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: experiments
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          command: [sleep, "120"]
          resources:
            requests:
              cpu: 750m
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: production-
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: production
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          command: [sleep, "120"]
          resources:
            requests:
              cpu: 750m
