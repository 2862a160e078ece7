---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sliceresourcequotas.networking.kubeslice.io
spec:
  group: networking.kubeslice.io
  names:
    kind: SliceResourceQuota
    listKind: SliceResourceQuotaList
    plural: sliceresourcequotas
    singular: sliceresourcequota
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.resourceUsage.podCount
      name: Pods
      type: integer
    - jsonPath: .status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.requestResourceUsage.cpu
      name: CPU
      type: string
    - jsonPath: .status.sliceResourceQuotaStatus.clusterResourceQuotaStatus.requestResourceUsage.memory
      name: Memory
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SliceResourceQuota shows, on a worker, the bounds and the usage
          of the slice that has its name.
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
            description: spec is empty. The hub writes all that there is.
            type: object
          status:
            description: status has the bounds and the usage.
            properties:
              clusterName:
                description: clusterName is the hub's name for this worker.
                type: string
              configUpdatedOn:
                description: configUpdatedOn is when the profile last changed here,
                  in Unix seconds.
                format: int64
                type: integer
              resourceQuotaProfile:
                description: resourceQuotaProfile has the bounds.
                properties:
                  clusterQuota:
                    description: clusterQuota holds here.
                    properties:
                      namespaceQuota:
                        description: namespaceQuota has those that hold in one namespace
                          there.
                        items:
                          description: NamespaceQuota holds in one namespace of one
                            worker.
                          properties:
                            enforceQuota:
                              default: false
                              description: enforceQuota also keeps a ResourceQuota
                                there, which binds Pods that no hub sent.
                              type: boolean
                            namespace:
                              description: namespace belongs to the slice by being
                                named here.
                              type: string
                            resources:
                              description: resources are the amounts.
                              properties:
                                defaultLimitPerContainer:
                                  description: defaultLimitPerContainer is for containers
                                    that have none.
                                  properties:
                                    cpu:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: cpu is in cores.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    ephemeralStorage:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: ephemeralStorage is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    memory:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: memory is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                defaultRequestPerContainer:
                                  description: defaultRequestPerContainer is for containers
                                    that request none.
                                  properties:
                                    cpu:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: cpu is in cores.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    ephemeralStorage:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: ephemeralStorage is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    memory:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: memory is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                limit:
                                  description: limit bounds the sum of their limits,
                                    and the number of Pods.
                                  properties:
                                    cpu:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: cpu is in cores.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    ephemeralStorage:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: ephemeralStorage is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    memory:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: memory is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    podCount:
                                      description: podCount is a number of Pods.
                                      format: int64
                                      type: integer
                                  type: object
                                request:
                                  description: request bounds the sum of their requests.
                                  properties:
                                    cpu:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: cpu is in cores.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    ephemeralStorage:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: ephemeralStorage is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    memory:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: memory is in bytes.
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                          type: object
                        type: array
                      resources:
                        description: resources bound all of the slice's namespaces
                          together.
                        properties:
                          limit:
                            description: limit bounds the sum of their limits, and
                              the number of Pods.
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: cpu is in cores.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              ephemeralStorage:
                                anyOf:
                                - type: integer
                                - type: string
                                description: ephemeralStorage is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: memory is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              podCount:
                                description: podCount is a number of Pods.
                                format: int64
                                type: integer
                            type: object
                          request:
                            description: request bounds the sum of their requests.
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: cpu is in cores.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              ephemeralStorage:
                                anyOf:
                                - type: integer
                                - type: string
                                description: ephemeralStorage is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: memory is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                        type: object
                    type: object
                  sliceQuota:
                    description: sliceQuota holds across the fleet.
                    properties:
                      resources:
                        description: resources are the amounts.
                        properties:
                          defaultRequestPerContainer:
                            description: defaultRequestPerContainer is for containers
                              that request none.
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: cpu is in cores.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              ephemeralStorage:
                                anyOf:
                                - type: integer
                                - type: string
                                description: ephemeralStorage is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: memory is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                          limit:
                            description: limit bounds the sum of their limits, and
                              the number of Pods.
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: cpu is in cores.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              ephemeralStorage:
                                anyOf:
                                - type: integer
                                - type: string
                                description: ephemeralStorage is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: memory is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              podCount:
                                description: podCount is a number of Pods.
                                format: int64
                                type: integer
                            type: object
                          request:
                            description: request bounds the sum of their requests.
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: cpu is in cores.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              ephemeralStorage:
                                anyOf:
                                - type: integer
                                - type: string
                                description: ephemeralStorage is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: memory is in bytes.
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                        type: object
                    type: object
                type: object
              sliceName:
                description: sliceName is the slice's.
                type: string
              sliceResourceQuotaStatus:
                description: sliceResourceQuotaStatus has the usage.
                properties:
                  clusterResourceQuotaStatus:
                    description: clusterResourceQuotaStatus is what the jobs that
                      the hub has placed here use.
                    properties:
                      namespaceResourceQuotaStatus:
                        description: namespaceResourceQuotaStatus divides that among
                          its namespaces.
                        items:
                          description: NamespaceUsage is what a slice uses in one
                            namespace.
                          properties:
                            namespace:
                              description: namespace is its name.
                              type: string
                            requestResourceUsage:
                              description: requestResourceUsage is the sum of their
                                requests.
                              properties:
                                cpu:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: cpu is in cores.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                ephemeralStorage:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: ephemeralStorage is in bytes.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                memory:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: memory is in bytes.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                              type: object
                            resourceUsage:
                              description: resourceUsage is the sum of their limits,
                                and the number of Pods.
                              properties:
                                cpu:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: cpu is in cores.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                ephemeralStorage:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: ephemeralStorage is in bytes.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                memory:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: memory is in bytes.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                podCount:
                                  description: podCount is a number of Pods.
                                  format: int64
                                  type: integer
                              type: object
                          type: object
                        type: array
                      requestResourceUsage:
                        description: requestResourceUsage is the sum of their requests.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: cpu is in cores.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          ephemeralStorage:
                            anyOf:
                            - type: integer
                            - type: string
                            description: ephemeralStorage is in bytes.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: memory is in bytes.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        type: object
                      resourceUsage:
                        description: resourceUsage is the sum of their limits, and
                          the number of Pods.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: cpu is in cores.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          ephemeralStorage:
                            anyOf:
                            - type: integer
                            - type: string
                            description: ephemeralStorage is in bytes.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: memory is in bytes.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          podCount:
                            description: podCount is a number of Pods.
                            format: int64
                            type: integer
                        type: object
                    type: object
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
