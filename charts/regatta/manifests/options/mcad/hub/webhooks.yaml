apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: regatta-mcad
webhooks:
  - name: quotasubtree.validate.regatta-fleet.io
    rules:
      - apiGroups: [quota.codeflare.dev]
        apiVersions: [v1alpha1]
        resources: [quotasubtrees]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: written-by-others
        expression: request.userInfo.username != 'system:serviceaccount:kueue-system:regatta'
    clientConfig:
      service: {namespace: kueue-system, name: regatta-webhook-service, path: /validate/quotasubtree}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
