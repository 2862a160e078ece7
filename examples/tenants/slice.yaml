# The namespace "default" may request six CPUs across the fleet, and only one of them on worker-1.
apiVersion: controller.kubeslice.io/v1alpha1
kind: SliceResourceQuotaConfig
metadata:
  name: red
  namespace: kueue-system
spec:
  sliceQuota:
    resources:
      request: {cpu: 6}
      limit: {podCount: 20}
      defaultRequestPerContainer: {cpu: 100m}
  clusterQuota:
    - clusterName: worker-1
      namespaceQuota:
        - namespace: default
          enforceQuota: true
          resources:
            request: {cpu: 1}
