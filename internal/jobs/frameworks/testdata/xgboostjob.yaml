apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata: {name: xgboostjob}
spec:
  runPolicy: {ttlSecondsAfterFinished: 1}
  xgbReplicaSpecs:
    Worker:
      replicas: 3
      template: {spec: {containers: [{name: xgboost, image: worker, resources: {requests: {cpu: "1"}}}]}}
    Master:
      replicas: 1
      template: {spec: {containers: [{name: xgboost, image: master, resources: {requests: {cpu: "1"}}}]}}
