# Applied on a worker by "kubectl regatta join": the hub's account may ask for its
# own next token, and for nobody else's.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: regatta-hub-renewal
  namespace: kueue-system
rules:
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [regatta-hub]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: regatta-hub-renewal
  namespace: kueue-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: regatta-hub-renewal}
subjects:
  - {kind: ServiceAccount, name: regatta-hub, namespace: kueue-system}
