apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata: {name: appwrapper}
spec:
  components:
  - template: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
  - podSets:
    - {path: "template.spec.parts[0].template", replicas: 2}
    - {path: "template.spec.parts[1].template"}
    template:
      apiVersion: example.com/v1
      kind: Render
      metadata: {name: render}
      spec:
        parts:
        - template: {spec: {containers: [{name: main, image: "first:v1", resources: {requests: {cpu: "1"}}}]}}
        - template: {spec: {containers: [{name: main, image: "host:5000/second", resources: {requests: {cpu: "1"}}}]}}
