# A Job for the fleet that `make up` starts. The queue label is all that sets it
# apart from any other Job.
#
#   kubectl create -f examples/job.yaml
#   kubectl regatta jobs
apiVersion: batch/v1
kind: Job
metadata:
  generateName: hello-
  labels:
    kueue.x-k8s.io/queue-name: user-queue
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          command: [sh, -c, 'echo "Hello from $NODE"; sleep 15']
          env:
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            requests:
              cpu: 1
              memory: 100Mi
