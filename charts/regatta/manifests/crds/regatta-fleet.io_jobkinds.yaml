---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: jobkinds.regatta-fleet.io
spec:
  group: regatta-fleet.io
  names:
    kind: JobKind
    listKind: JobKindList
    plural: jobkinds
    singular: jobkind
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=='Served')].status
      name: Served
      type: string
    - jsonPath: .status.conditions[?(@.type=='Served')].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          JobKind teaches Regatta to queue and dispatch a kind of job. It has the name of
          that kind's CustomResourceDefinition, such as renders.example.com.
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
            description: spec says what the kind's fields mean.
            properties:
              active:
                description: active is true while the job has Pods. An evicted job
                  keeps its quota for so long.
                maxLength: 8192
                type: string
              failed:
                description: failed is true once the job has ended badly, and stays
                  so. By default it never is.
                maxLength: 8192
                type: string
              kind:
                description: kind is the name of the kind, such as Render.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              managedBy:
                description: |-
                  managedBy is the field that keeps the kind's operator away from a job that runs
                  on a worker. Without one, the hub's job stays suspended and shows only the result.
                maxLength: 512
                type: string
              message:
                description: message is the job's own account of how it ended.
                maxLength: 8192
                type: string
              operator:
                description: operator is the value of that field which names the kind's
                  own operator.
                maxLength: 256
                type: string
              podSets:
                description: podSets say which Pods a job stands for, in the order
                  of its Workload's.
                items:
                  description: PodSetRule finds one pod set in a job or, with forEach,
                    several.
                  properties:
                    count:
                      description: count is how many Pods run at once. By default
                        it is 1.
                      maxLength: 8192
                      type: string
                    done:
                      description: done is how many of them have ended for good, and
                        need no more quota.
                      maxLength: 8192
                      type: string
                    effectiveTemplate:
                      description: |-
                        effectiveTemplate is the pod template as the operator will use it, for a kind
                        that adds containers or has a default. It sees the job's own as template, which
                        is null if there is none. To yield null means that there is no such pod set.
                      maxLength: 8192
                      type: string
                    forEach:
                      description: |-
                        forEach is a list. The rule is applied to each of its entries, which its other
                        expressions see as item, and its position as index.
                      maxLength: 8192
                      type: string
                    name:
                      description: name is the pod set's name. Give this or nameExpression.
                      maxLength: 63
                      type: string
                    nameExpression:
                      description: nameExpression works out the name, which is then
                        put in lower case.
                      maxLength: 8192
                      type: string
                    overridesExpression:
                      description: |-
                        overridesExpression is for a kind whose templates cannot change. It works out the
                        path of an object to which a start writes labels, annotations, nodeSelector,
                        tolerations and schedulingGates instead.
                      maxLength: 8192
                      type: string
                    ranks:
                      description: ranks says how the Pods are numbered, so that neighbours
                        are placed together in a topology.
                      properties:
                        groupLabel:
                          description: groupLabel is the label that has the number
                            of its group, if each group counts from zero.
                          maxLength: 317
                          type: string
                        groups:
                          description: groups is how many such groups there are.
                          maxLength: 8192
                          type: string
                        podLabel:
                          description: podLabel is the label that has a Pod's number.
                          maxLength: 317
                          type: string
                      type: object
                    template:
                      description: |-
                        template is where the pod template is. In it, [*] stands for index. A job that
                        has nothing there has no such pod set. Give this or templateExpression.
                      maxLength: 512
                      type: string
                    templateExpression:
                      description: templateExpression works out that path.
                      maxLength: 8192
                      type: string
                  type: object
                maxItems: 18
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              ready:
                description: ready is true once all its Pods are ready or done. By
                  default it is active.
                maxLength: 8192
                type: string
              requirements:
                description: requirements are what a job must meet to be queued.
                items:
                  description: Requirement refuses a job that could not be queued
                    safely.
                  properties:
                    field:
                      description: field is the one that the refusal blames.
                      maxLength: 512
                      type: string
                    message:
                      description: message says what is wrong with it, and what to
                        do.
                      maxLength: 512
                      type: string
                    rule:
                      description: rule must be true.
                      maxLength: 8192
                      type: string
                  required:
                  - field
                  - message
                  - rule
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              strip:
                description: |-
                  strip lists the fields that a worker's copy must not have. Name each one by
                  which the job would delete itself, since its result could go with it.
                items:
                  description: |-
                    FieldPath leads from the top of a job to one of its fields, as in
                    spec.workers[0].template.
                  maxLength: 512
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              succeeded:
                description: succeeded is true once the job has ended well, and stays
                  so. By default it never is.
                maxLength: 8192
                type: string
              suspend:
                description: suspend is the boolean that bars the job from having
                  Pods.
                maxLength: 512
                type: string
              version:
                description: version is the API version that the paths and expressions
                  are written for.
                maxLength: 63
                type: string
            required:
            - active
            - kind
            - podSets
            - suspend
            - version
            type: object
          status:
            description: status says whether its jobs are queued, and if not, why.
            properties:
              conditions:
                description: conditions has Served.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
