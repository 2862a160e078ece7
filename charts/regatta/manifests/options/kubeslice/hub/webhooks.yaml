apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-kubeslice
webhooks:
  - name: sliceresourcequotaconfig.validate.regatta-fleet.io
    rules:
      - apiGroups: [controller.kubeslice.io]
        apiVersions: [v1alpha1]
        resources: [sliceresourcequotaconfigs]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: written-by-others
        expression: request.userInfo.username != 'system:serviceaccount:kueue-system:regatta'
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/sliceresourcequotaconfig}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
