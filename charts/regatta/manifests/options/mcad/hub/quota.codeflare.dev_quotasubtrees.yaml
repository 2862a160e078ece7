---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: quotasubtrees.quota.codeflare.dev
spec:
  group: quota.codeflare.dev
  names:
    kind: QuotaSubtree
    listKind: QuotaSubtreeList
    plural: quotasubtrees
    singular: quotasubtree
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.tree
      name: Tree
      type: string
    - jsonPath: .spec.parent
      name: Parent
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].status
      name: Active
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: QuotaSubtree adds nodes to the quota tree that its label "tree"
          names.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec has the nodes.
            properties:
              children:
                description: children are the nodes.
                items:
                  description: Child is one node.
                  properties:
                    name:
                      description: name is unique in the tree.
                      type: string
                    namespace:
                      description: namespace is echoed in the status.
                      type: string
                    path:
                      description: path is echoed in the status.
                      type: string
                    quotas:
                      description: quotas bound the node, with all beneath it.
                      properties:
                        disabled:
                          description: disabled has no effect.
                          type: boolean
                        hardLimit:
                          description: hardLimit keeps the jobs beneath the node from
                            borrowing beyond it.
                          type: boolean
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: requests are the amounts. A resource that only
                            other nodes of the tree name is zero here.
                          type: object
                      type: object
                  type: object
                type: array
              parent:
                description: parent names a node of the same tree. Without one, the
                  child is the root.
                type: string
              parentNamespace:
                description: parentNamespace has no effect.
                type: string
            type: object
          status:
            description: status says what their jobs use.
            properties:
              children:
                description: children has an entry for each in the spec.
                items:
                  description: Allocation is what the jobs beneath one node use.
                  properties:
                    allocated:
                      description: allocated includes what they have borrowed.
                      properties:
                        requests:
                          additionalProperties:
                            type: string
                          description: requests are the amounts.
                          type: object
                      type: object
                    name:
                      description: name is the node's.
                      type: string
                    namespace:
                      description: namespace is as in the spec.
                      type: string
                    path:
                      description: path is as in the spec.
                      type: string
                  type: object
                type: array
              conditions:
                description: conditions has Active.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              totalAllocation:
                description: totalAllocation is their sum.
                properties:
                  allocated:
                    description: allocated includes what they have borrowed.
                    properties:
                      requests:
                        additionalProperties:
                          type: string
                        description: requests are the amounts.
                        type: object
                    type: object
                  name:
                    description: name is the node's.
                    type: string
                  namespace:
                    description: namespace is as in the spec.
                    type: string
                  path:
                    description: path is as in the spec.
                    type: string
                type: object
            required:
            - children
            - totalAllocation
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
