---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workloads.kueue.x-k8s.io
spec:
  group: kueue.x-k8s.io
  names:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    shortNames:
    - kwl
    - kueueworkload
    - kueueworkloads
    singular: workload
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - description: The LocalQueue that the Workload was submitted to
      jsonPath: .spec.queueName
      name: Queue
      type: string
    - description: The ClusterQueue that holds its quota
      jsonPath: .status.admission.clusterQueue
      name: Reserved in
      type: string
    - description: Whether its job may run
      jsonPath: .status.conditions[?(@.type=='Admitted')].status
      name: Admitted
      type: string
    - description: The worker that runs its job
      jsonPath: .status.clusterName
      name: Cluster
      type: string
    - description: Whether its job has ended
      jsonPath: .status.conditions[?(@.type=='Finished')].status
      name: Finished
      type: string
    - description: Time since the Workload was created
      jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    deprecationWarning: This version is deprecated. Use v1beta2 instead.
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          Workload is a job's request for quota, and the record of what became of it.
          One is made for each queued job. Its conditions say why the job waits.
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
            description: spec says what the job needs.
            properties:
              active:
                default: true
                description: |-
                  active, if false, evicts the Workload and keeps it out of its queue. Set it
                  to true to queue it again.
                type: boolean
              maximumExecutionTimeSeconds:
                description: |-
                  maximumExecutionTimeSeconds deactivates the Workload once it has been
                  admitted for this long, counted over all of its runs.
                format: int32
                minimum: 1
                type: integer
              podSets:
                description: |-
                  podSets lists the groups of like Pods, which are admitted all together or
                  not at all. While quota is reserved, the only change allowed is a lower count.
                items:
                  description: PodSet is a number of like Pods.
                  properties:
                    count:
                      default: 1
                      description: count is the number of Pods.
                      format: int32
                      minimum: 0
                      type: integer
                    minCount:
                      description: |-
                        minCount lets the Workload start with as few Pods as this when count does
                        not fit. Only one pod set may have it.
                      format: int32
                      minimum: 1
                      type: integer
                    name:
                      default: main
                      description: name tells the pod set from the Workload's others.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    template:
                      description: |-
                        template describes the Pods, as in a Job: see kubectl explain job.spec.template.
                        Its requests are charged to quota, and its node selector, affinity and
                        tolerations limit the flavors. A webhook validates it in place of a schema,
                        which makes every write of a Workload cheaper.
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                    topologyRequest:
                      description: |-
                        topologyRequest says how close together the Pods should run. It needs a
                        flavor with a topologyName.
                      properties:
                        podIndexLabel:
                          description: podIndexLabel is the Pod label that holds each
                            Pod's index.
                          type: string
                        podSetGroupName:
                          description: podSetGroupName ties together pod sets that
                            must share a flavor and a domain.
                          type: string
                        podSetSliceRequiredTopology:
                          description: |-
                            podSetSliceRequiredTopology is a level, one domain of which must hold each
                            slice of the Pods.
                          type: string
                        podSetSliceSize:
                          description: podSetSliceSize is the number of Pods in a
                            slice.
                          format: int32
                          type: integer
                        preferred:
                          description: |-
                            preferred is a level, one domain of which should hold all the Pods. Failing
                            that, wider levels are tried.
                          type: string
                        required:
                          description: required is a level, one domain of which must
                            hold all the Pods.
                          type: string
                        subGroupCount:
                          description: subGroupCount is the number of subgroups.
                          format: int32
                          type: integer
                        subGroupIndexLabel:
                          description: |-
                            subGroupIndexLabel is the Pod label that holds the index of its subgroup,
                            such as one Job of a JobSet.
                          type: string
                        unconstrained:
                          description: unconstrained lets the Pods go to any nodes
                            that have room.
                          type: boolean
                      type: object
                  required:
                  - count
                  - template
                  type: object
                  x-kubernetes-validations:
                  - message: minCount should be positive and less or equal to count
                    rule: 'has(self.minCount) ? self.minCount <= self.count : true'
                maxItems: 18
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              priority:
                description: |-
                  priority orders the queue and decides who may preempt whom. Higher goes
                  first. Unset means 0.
                format: int32
                type: integer
              priorityClassName:
                description: |-
                  priorityClassName is the class that priority was taken from. It is stored only
                  together with a priorityClassSource.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              priorityClassSource:
                default: ""
                description: priorityClassSource says whether that is a WorkloadPriorityClass
                  or a PriorityClass.
                enum:
                - kueue.x-k8s.io/workloadpriorityclass
                - scheduling.k8s.io/priorityclass
                - ""
                type: string
              queueName:
                description: |-
                  queueName is a LocalQueue in the same namespace. It cannot change while
                  quota is reserved.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
            required:
            - podSets
            type: object
            x-kubernetes-validations:
            - message: priority should not be nil when priorityClassName is set
              rule: 'has(self.priorityClassName) ? has(self.priority) : true'
          status:
            description: status says what it was given, and where it runs.
            properties:
              accumulatedPastExexcutionTimeSeconds:
                description: |-
                  accumulatedPastExexcutionTimeSeconds is the time spent admitted in earlier runs.
                  The misspelling is part of this version.
                format: int32
                type: integer
              admission:
                description: admission is the quota that was reserved. It can be set
                  and removed, but not edited.
                properties:
                  clusterQueue:
                    description: clusterQueue is the ClusterQueue that is charged.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  podSetAssignments:
                    description: podSetAssignments has one entry for each pod set.
                    items:
                      description: PodSetAssignment is the quota reserved for one
                        pod set.
                      properties:
                        count:
                          description: count is the number of Pods admitted. Unset
                            means the pod set's own count.
                          format: int32
                          minimum: 0
                          type: integer
                        delayedTopologyRequest:
                          description: |-
                            delayedTopologyRequest is Pending while placement waits for the admission
                            checks to provide nodes, and then Ready.
                          type: string
                        flavors:
                          additionalProperties:
                            description: ResourceFlavorReference is the name of a
                              ResourceFlavor.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          description: flavors gives the flavor that each resource
                            is taken from.
                          type: object
                        name:
                          default: main
                          description: name is the pod set.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        resourceUsage:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: resourceUsage is the amount reserved for all
                            of the Pods together.
                          type: object
                        topologyAssignment:
                          description: topologyAssignment says where in a Topology
                            the Pods go.
                          properties:
                            domains:
                              description: domains lists the domains that get Pods.
                              items:
                                description: TopologyDomainAssignment says how many
                                  Pods go to one domain.
                                properties:
                                  count:
                                    description: count is the number of Pods.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                  values:
                                    description: values identifies the domain, with
                                      one label value for each level.
                                    items:
                                      type: string
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - count
                                - values
                                type: object
                              type: array
                            levels:
                              description: levels lists the node labels that identify
                                a domain, widest first.
                              items:
                                type: string
                              maxItems: 16
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - domains
                          - levels
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 18
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - clusterQueue
                - podSetAssignments
                type: object
              admissionChecks:
                description: admissionChecks has the answer of each check that applies.
                items:
                  description: AdmissionCheckState is one check's answer for one Workload.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when state last changed.
                      format: date-time
                      type: string
                    message:
                      description: message explains the state to a person. It may
                        be empty.
                      maxLength: 32768
                      type: string
                    name:
                      description: name is the AdmissionCheck.
                      maxLength: 316
                      type: string
                    podSetUpdates:
                      description: |-
                        podSetUpdates is applied to the Pods when the job starts. It cannot change
                        while state stays Ready.
                      items:
                        description: |-
                          PodSetUpdate is what a check adds to one pod set's template. A key that already
                          has another value keeps the job from starting.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: annotations is added to the Pods' annotations.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: labels is added to the Pods' labels.
                            type: object
                          name:
                            description: name is the pod set.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          nodeSelector:
                            additionalProperties:
                              type: string
                            description: nodeSelector is added to the Pods' node selector.
                            type: object
                          tolerations:
                            description: tolerations is added to the Pods' tolerations.
                            items:
                              description: |-
                                The pod this Toleration is attached to tolerates any taint that matches
                                the triple <key,value,effect> using the matching operator <operator>.
                              properties:
                                effect:
                                  description: |-
                                    Effect indicates the taint effect to match. Empty means match all taint effects.
                                    When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                  type: string
                                key:
                                  description: |-
                                    Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                    If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                  type: string
                                operator:
                                  description: |-
                                    Operator represents a key's relationship to the value.
                                    Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                    Exists is equivalent to wildcard for value, so that a pod can
                                    tolerate all taints of a particular category.
                                    Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                  type: string
                                tolerationSeconds:
                                  description: |-
                                    TolerationSeconds represents the period of time the toleration (which must be
                                    of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                    it is not set, which means tolerate the taint forever (do not evict). Zero and
                                    negative values will be treated as 0 (evict immediately) by the system.
                                  format: int64
                                  type: integer
                                value:
                                  description: |-
                                    Value is the taint value the toleration matches to.
                                    If the operator is Exists, the value should be empty, otherwise just a regular string.
                                  type: string
                              type: object
                            maxItems: 8
                            type: array
                            x-kubernetes-validations:
                            - message: operator must be Exists when 'key' is empty,
                                which means 'match all values and all keys'
                              rule: 'self.all(x, !has(x.key) ? x.operator == ''Exists''
                                : true)'
                            - message: effect must be 'NoExecute' when 'tolerationSeconds'
                                is set
                              rule: 'self.all(x, has(x.tolerationSeconds) ? x.effect
                                == ''NoExecute'' : true)'
                            - message: 'supported toleration values: ''Equal''(default),
                                ''Exists'''
                              rule: self.all(x, !has(x.operator) || x.operator in
                                ['Equal', 'Exists'])
                            - message: a value must be empty when 'operator' is 'Exists'
                              rule: 'self.all(x, has(x.operator) && x.operator ==
                                ''Exists'' ? !has(x.value) : true)'
                            - message: 'supported taint effect values: ''NoSchedule'',
                                ''PreferNoSchedule'', ''NoExecute'''
                              rule: self.all(x, !has(x.effect) || x.effect in ['NoSchedule',
                                'PreferNoSchedule', 'NoExecute'])
                        required:
                        - name
                        type: object
                      maxItems: 18
                      type: array
                      x-kubernetes-list-type: atomic
                    requeueAfterSeconds:
                      description: |-
                        requeueAfterSeconds, with Retry, is how long after lastTransitionTime the
                        Workload may queue again.
                      format: int32
                      minimum: 0
                      type: integer
                    retryCount:
                      description: retryCount is how often this check has answered
                        Retry.
                      format: int32
                      minimum: 0
                      type: integer
                    state:
                      description: |-
                        state is Pending until the check's controller answers. Ready lets the
                        Workload go on, Retry evicts and requeues it, and Rejected deactivates it.
                      enum:
                      - Pending
                      - Ready
                      - Retry
                      - Rejected
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - name
                  - state
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              clusterName:
                description: |-
                  clusterName is the worker that runs the job, which must have been nominated.
                  It can be cleared, as an eviction does, but not changed.
                type: string
              conditions:
                description: |-
                  conditions tells the Workload's story. QuotaReserved says whether it holds
                  quota and, if not, why. Admitted says that its job may run, Evicted that it
                  must stop, and Finished that it has ended.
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
              nominatedClusterNames:
                description: |-
                  nominatedClusterNames lists the workers that a hub offers the Workload to.
                  It is emptied when clusterName is set.
                items:
                  type: string
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              reclaimablePods:
                description: |-
                  reclaimablePods counts the Pods that are no longer needed, and so no longer
                  charged. The counts cannot fall while quota is reserved.
                items:
                  description: ReclaimablePod counts the Pods that one pod set no
                    longer needs.
                  properties:
                    count:
                      description: count is the number of Pods whose quota is given
                        back.
                      format: int32
                      minimum: 0
                      type: integer
                    name:
                      description: name is the pod set.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - count
                  - name
                  type: object
                maxItems: 18
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              requeueState:
                description: requeueState is the back-off after an eviction.
                properties:
                  count:
                    description: count is the number of back-offs so far. Deactivation
                      resets it.
                    format: int32
                    minimum: 0
                    type: integer
                  requeueAt:
                    description: requeueAt is when the Workload returns to its queue.
                    format: date-time
                    type: string
                type: object
              resourceRequests:
                description: |-
                  resourceRequests shows what a waiting Workload would be charged, after
                  defaults, overhead and transformations.
                items:
                  description: PodSetRequest is what one pod set would be charged.
                  properties:
                    name:
                      description: name is the pod set.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    resources:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: resources is the amount for all of the Pods together.
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 18
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              schedulingStats:
                description: schedulingStats counts what has happened to the Workload.
                properties:
                  evictions:
                    description: evictions counts the evictions by reason and cause.
                    items:
                      description: WorkloadSchedulingStatsEviction counts the evictions
                        of one sort.
                      properties:
                        count:
                          description: count is the number of such evictions.
                          format: int32
                          minimum: 0
                          type: integer
                        reason:
                          description: reason is the reason of the Evicted condition.
                          maxLength: 316
                          type: string
                        underlyingCause:
                          description: underlyingCause narrows the reason down. It
                            may be empty.
                          maxLength: 316
                          type: string
                      required:
                      - count
                      - reason
                      - underlyingCause
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - reason
                    - underlyingCause
                    x-kubernetes-list-type: map
                type: object
              unhealthyNodes:
                description: unhealthyNodes lists failed nodes that the topology assignment
                  still uses.
                items:
                  description: UnhealthyNode is a failed node on which some of a Workload's
                    Pods were placed.
                  properties:
                    name:
                      description: name is the node's name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
            x-kubernetes-validations:
            - message: clusterName is immutable once set
              rule: '!has(oldSelf.clusterName) || !has(self.clusterName) || oldSelf.clusterName
                == self.clusterName'
            - message: clusterName and nominatedClusterNames are mutually exclusive
              rule: '!has(self.clusterName) || (!has(self.nominatedClusterNames) ||
                (has(self.nominatedClusterNames) && size(self.nominatedClusterNames)
                == 0))'
        type: object
        x-kubernetes-validations:
        - message: podSetAssignments must have the same number of podSets as the spec
          rule: 'has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True'') && has(self.status.admission)
            ? size(self.spec.podSets) == size(self.status.admission.podSetAssignments)
            : true'
        - message: priorityClassSource is immutable while workload quota reserved
          rule: '(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True'') && has(oldSelf.spec.priorityClassSource)
            && has(self.spec.priorityClassSource)) ? (oldSelf.spec.priorityClassSource
            == self.spec.priorityClassSource) : true'
        - message: priorityClassName is immutable while workload quota reserved and
            priorityClassSource is not equal to kueue.x-k8s.io/workloadpriorityclass
          rule: '(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True'') && has(oldSelf.spec.priorityClassSource)
            && has(self.spec.priorityClassSource) && (self.spec.priorityClassSource
            != ''kueue.x-k8s.io/workloadpriorityclass'') && has(oldSelf.spec.priorityClassName)
            && has(self.spec.priorityClassName)) ? (oldSelf.spec.priorityClassName
            == self.spec.priorityClassName) : true'
        - message: queueName is immutable while workload quota reserved
          rule: '((has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True'')) && (has(self.status)
            && has(self.status.conditions) && self.status.conditions.exists(c, c.type
            == ''QuotaReserved'' && c.status == ''True''))) ? ((has(oldSelf.spec.queueName)
            == has(self.spec.queueName)) && (!has(oldSelf.spec.queueName) || oldSelf.spec.queueName
            == self.spec.queueName)) : true'
        - message: maximumExecutionTimeSeconds is immutable while workload quota reserved
          rule: ((has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == 'Admitted' && c.status == 'True')) && (has(self.status) && has(self.status.conditions)
            && self.status.conditions.exists(c, c.type == 'Admitted' && c.status ==
            'True')))?((has(oldSelf.spec.maximumExecutionTimeSeconds)?oldSelf.spec.maximumExecutionTimeSeconds:0)
            ==  (has(self.spec.maximumExecutionTimeSeconds)?self.spec.maximumExecutionTimeSeconds:0)):true
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - description: The LocalQueue that the Workload was submitted to
      jsonPath: .spec.queueName
      name: Queue
      type: string
    - description: The ClusterQueue that holds its quota
      jsonPath: .status.admission.clusterQueue
      name: Reserved in
      type: string
    - description: Whether its job may run
      jsonPath: .status.conditions[?(@.type=='Admitted')].status
      name: Admitted
      type: string
    - description: The worker that runs its job
      jsonPath: .status.clusterName
      name: Cluster
      type: string
    - description: Whether its job has ended
      jsonPath: .status.conditions[?(@.type=='Finished')].status
      name: Finished
      type: string
    - description: Time since the Workload was created
      jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: |-
          Workload is a job's request for quota, and the record of what became of it.
          One is made for each queued job. Its conditions say why the job waits.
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
            description: spec says what the job needs.
            properties:
              active:
                default: true
                description: |-
                  active, if false, evicts the Workload and keeps it out of its queue. Set it
                  to true to queue it again.
                type: boolean
              maximumExecutionTimeSeconds:
                description: |-
                  maximumExecutionTimeSeconds deactivates the Workload once it has been
                  admitted for this long, counted over all of its runs.
                format: int32
                minimum: 1
                type: integer
              podSets:
                description: |-
                  podSets lists the groups of like Pods, which are admitted all together or
                  not at all. While quota is reserved, the only change allowed is a lower count.
                items:
                  description: PodSet is a number of like Pods.
                  properties:
                    count:
                      default: 1
                      description: count is the number of Pods.
                      format: int32
                      minimum: 0
                      type: integer
                    minCount:
                      description: |-
                        minCount lets the Workload start with as few Pods as this when count does
                        not fit. Only one pod set may have it.
                      format: int32
                      minimum: 1
                      type: integer
                    name:
                      default: main
                      description: name tells the pod set from the Workload's others.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    template:
                      description: |-
                        template describes the Pods, as in a Job: see kubectl explain job.spec.template.
                        Its requests are charged to quota, and its node selector, affinity and
                        tolerations limit the flavors. A webhook validates it in place of a schema,
                        which makes every write of a Workload cheaper.
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                    topologyRequest:
                      description: |-
                        topologyRequest says how close together the Pods should run. It needs a
                        flavor with a topologyName.
                      properties:
                        podIndexLabel:
                          description: podIndexLabel is the Pod label that holds each
                            Pod's index.
                          maxLength: 317
                          type: string
                        podSetGroupName:
                          description: podSetGroupName ties together pod sets that
                            must share a flavor and a domain.
                          maxLength: 256
                          type: string
                        podSetSliceRequiredTopology:
                          description: |-
                            podSetSliceRequiredTopology is a level, one domain of which must hold each
                            slice of the Pods.
                          maxLength: 63
                          type: string
                        podSetSliceSize:
                          description: podSetSliceSize is the number of Pods in a
                            slice.
                          format: int32
                          type: integer
                        podsetSliceRequiredTopologyConstraints:
                          description: podsetSliceRequiredTopologyConstraints gives
                            slices within slices, widest first.
                          items:
                            description: PodsetSliceRequiredTopologyConstraint keeps
                              each slice of Pods in one domain.
                            properties:
                              size:
                                description: size is the number of Pods in a slice.
                                format: int32
                                minimum: 1
                                type: integer
                              topology:
                                description: topology is the level of that domain.
                                maxLength: 63
                                minLength: 1
                                type: string
                            required:
                            - size
                            - topology
                            type: object
                          maxItems: 3
                          type: array
                          x-kubernetes-list-type: atomic
                        preferred:
                          description: |-
                            preferred is a level, one domain of which should hold all the Pods. Failing
                            that, wider levels are tried.
                          maxLength: 63
                          type: string
                        required:
                          description: required is a level, one domain of which must
                            hold all the Pods.
                          maxLength: 63
                          type: string
                        subGroupCount:
                          description: subGroupCount is the number of subgroups.
                          format: int32
                          type: integer
                        subGroupIndexLabel:
                          description: |-
                            subGroupIndexLabel is the Pod label that holds the index of its subgroup,
                            such as one Job of a JobSet.
                          maxLength: 317
                          type: string
                        unconstrained:
                          description: unconstrained lets the Pods go to any nodes
                            that have room.
                          type: boolean
                      type: object
                  required:
                  - template
                  type: object
                  x-kubernetes-validations:
                  - message: minCount should be positive and less or equal to count
                    rule: 'has(self.minCount) ? self.minCount <= self.count : true'
                maxItems: 18
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              preemptionGates:
                description: |-
                  preemptionGates keeps the Workload from preempting until each of these gates
                  is Open in its status. It may still be admitted into free quota.
                items:
                  description: PreemptionGate is a permission that a Workload needs
                    in order to preempt.
                  properties:
                    name:
                      description: name identifies the gate, usually by the controller
                        that opens it.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              priority:
                description: |-
                  priority orders the queue and decides who may preempt whom. Higher goes
                  first. Unset means 0.
                format: int32
                type: integer
              priorityClassRef:
                description: priorityClassRef is the class that priority was taken
                  from.
                properties:
                  group:
                    description: group is kueue.x-k8s.io or scheduling.k8s.io.
                    enum:
                    - kueue.x-k8s.io
                    - scheduling.k8s.io
                    type: string
                  kind:
                    description: kind is WorkloadPriorityClass or PriorityClass, to
                      match the group.
                    enum:
                    - WorkloadPriorityClass
                    - PriorityClass
                    type: string
                  name:
                    description: name is the class's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - group
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: only the PriorityClass kind is allowed for the scheduling.k8s.io
                    group
                  rule: '(self.group == ''scheduling.k8s.io'') ? self.kind == ''PriorityClass''
                    : true'
                - message: only the WorkloadPriorityClass kind is allowed for the
                    kueue.x-k8s.io group
                  rule: '(self.group == ''kueue.x-k8s.io'') ? self.kind == ''WorkloadPriorityClass''
                    : true'
              queueName:
                description: |-
                  queueName is a LocalQueue in the same namespace. It cannot change while
                  quota is reserved.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
            type: object
            x-kubernetes-validations:
            - message: priority should not be nil when priorityClassRef is set
              rule: '!has(self.priorityClassRef) || has(self.priority)'
          status:
            description: status says what it was given, and where it runs.
            properties:
              accumulatedPastExecutionTimeSeconds:
                description: accumulatedPastExecutionTimeSeconds is the time spent
                  admitted in earlier runs.
                format: int32
                type: integer
              admission:
                description: admission is the quota that was reserved. It can be set
                  and removed, but not edited.
                properties:
                  clusterQueue:
                    description: clusterQueue is the ClusterQueue that is charged.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  podSetAssignments:
                    description: podSetAssignments has one entry for each pod set.
                    items:
                      description: PodSetAssignment is the quota reserved for one
                        pod set.
                      properties:
                        count:
                          description: count is the number of Pods admitted. Unset
                            means the pod set's own count.
                          format: int32
                          minimum: 0
                          type: integer
                        delayedTopologyRequest:
                          description: |-
                            delayedTopologyRequest is Pending while placement waits for the admission
                            checks to provide nodes, and then Ready.
                          enum:
                          - Pending
                          - Ready
                          maxLength: 7
                          type: string
                        flavors:
                          additionalProperties:
                            description: ResourceFlavorReference is the name of a
                              ResourceFlavor.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          description: flavors gives the flavor that each resource
                            is taken from.
                          type: object
                        name:
                          default: main
                          description: name is the pod set.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        resourceUsage:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: resourceUsage is the amount reserved for all
                            of the Pods together.
                          type: object
                        topologyAssignment:
                          description: topologyAssignment says where in a Topology
                            the Pods go.
                          properties:
                            levels:
                              description: levels lists the node labels that identify
                                a domain, widest first.
                              items:
                                maxLength: 317
                                type: string
                              maxItems: 16
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            slices:
                              description: slices holds the domains, split into runs.
                              items:
                                description: TopologyAssignmentSlice is a run of domains.
                                properties:
                                  domainCount:
                                    description: domainCount is the number of domains
                                      in the run.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                  podCounts:
                                    description: podCounts gives the number of Pods
                                      in each domain.
                                    properties:
                                      individual:
                                        description: individual gives each domain's
                                          own number.
                                        items:
                                          format: int32
                                          minimum: 1
                                          type: integer
                                        maxItems: 100000
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      universal:
                                        description: universal is the number, if all
                                          domains have the same.
                                        format: int32
                                        minimum: 1
                                        type: integer
                                    type: object
                                    x-kubernetes-validations:
                                    - message: exactly one of the fields in [universal
                                        individual] must be set
                                      rule: '[has(self.universal),has(self.individual)].filter(x,x==true).size()
                                        == 1'
                                  valuesPerLevel:
                                    description: valuesPerLevel gives the domains'
                                      label values, with one entry for each level.
                                    items:
                                      description: TopologyAssignmentSliceLevelValues
                                        is one label's value in each domain of a run.
                                      properties:
                                        individual:
                                          description: individual gives each domain's
                                            own value.
                                          properties:
                                            prefix:
                                              description: prefix starts every value.
                                              maxLength: 63
                                              type: string
                                            roots:
                                              description: roots holds the middle
                                                of each domain's value.
                                              items:
                                                maxLength: 63
                                                type: string
                                              maxItems: 100000
                                              minItems: 1
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            suffix:
                                              description: suffix ends every value.
                                              maxLength: 63
                                              type: string
                                          required:
                                          - roots
                                          type: object
                                        universal:
                                          description: universal is the value, if
                                            all domains have the same.
                                          maxLength: 63
                                          type: string
                                      type: object
                                      x-kubernetes-validations:
                                      - message: exactly one of the fields in [universal
                                          individual] must be set
                                        rule: has(self.universal) != has(self.individual)
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - domainCount
                                - podCounts
                                - valuesPerLevel
                                type: object
                                x-kubernetes-validations:
                                - message: podCounts.individual must have length equal
                                    to domainCount
                                  rule: '!has(self.podCounts.individual) || size(self.podCounts.individual)
                                    == self.domainCount'
                                - message: valuesPerLevel.individual, if set, must
                                    have roots of length equal to domainCount of this
                                    TopologyAssignmentSlice
                                  rule: self.valuesPerLevel.all(x, !has(x.individual)
                                    || size(x.individual.roots) == self.domainCount)
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - levels
                          - slices
                          type: object
                          x-kubernetes-validations:
                          - message: valuesPerLevel must have the same length as the
                              number of levels in this TopologyAssignment
                            rule: self.slices.all(x, size(x.valuesPerLevel) == size(self.levels))
                      type: object
                    maxItems: 18
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              admissionChecks:
                description: admissionChecks has the answer of each check that applies.
                items:
                  description: AdmissionCheckState is one check's answer for one Workload.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when state last changed.
                      format: date-time
                      type: string
                    message:
                      description: message explains the state to a person. It may
                        be empty.
                      maxLength: 32768
                      type: string
                    name:
                      description: name is the AdmissionCheck.
                      maxLength: 316
                      minLength: 1
                      type: string
                    podSetUpdates:
                      description: |-
                        podSetUpdates is applied to the Pods when the job starts. It cannot change
                        while state stays Ready.
                      items:
                        description: |-
                          PodSetUpdate is what a check adds to one pod set's template. A key that already
                          has another value keeps the job from starting.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: annotations is added to the Pods' annotations.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: labels is added to the Pods' labels.
                            type: object
                          name:
                            description: name is the pod set.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          nodeSelector:
                            additionalProperties:
                              type: string
                            description: nodeSelector is added to the Pods' node selector.
                            type: object
                          tolerations:
                            description: tolerations is added to the Pods' tolerations.
                            items:
                              description: |-
                                The pod this Toleration is attached to tolerates any taint that matches
                                the triple <key,value,effect> using the matching operator <operator>.
                              properties:
                                effect:
                                  description: |-
                                    Effect indicates the taint effect to match. Empty means match all taint effects.
                                    When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                  type: string
                                key:
                                  description: |-
                                    Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                    If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                  type: string
                                operator:
                                  description: |-
                                    Operator represents a key's relationship to the value.
                                    Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                    Exists is equivalent to wildcard for value, so that a pod can
                                    tolerate all taints of a particular category.
                                    Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                  type: string
                                tolerationSeconds:
                                  description: |-
                                    TolerationSeconds represents the period of time the toleration (which must be
                                    of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                    it is not set, which means tolerate the taint forever (do not evict). Zero and
                                    negative values will be treated as 0 (evict immediately) by the system.
                                  format: int64
                                  type: integer
                                value:
                                  description: |-
                                    Value is the taint value the toleration matches to.
                                    If the operator is Exists, the value should be empty, otherwise just a regular string.
                                  type: string
                              type: object
                            maxItems: 8
                            type: array
                            x-kubernetes-list-type: atomic
                            x-kubernetes-validations:
                            - message: operator must be Exists when 'key' is empty,
                                which means 'match all values and all keys'
                              rule: 'self.all(x, !has(x.key) ? x.operator == ''Exists''
                                : true)'
                            - message: effect must be 'NoExecute' when 'tolerationSeconds'
                                is set
                              rule: 'self.all(x, has(x.tolerationSeconds) ? x.effect
                                == ''NoExecute'' : true)'
                            - message: 'supported toleration values: ''Equal''(default),
                                ''Exists'''
                              rule: self.all(x, !has(x.operator) || x.operator in
                                ['Equal', 'Exists'])
                            - message: a value must be empty when 'operator' is 'Exists'
                              rule: 'self.all(x, has(x.operator) && x.operator ==
                                ''Exists'' ? !has(x.value) : true)'
                            - message: 'supported taint effect values: ''NoSchedule'',
                                ''PreferNoSchedule'', ''NoExecute'''
                              rule: self.all(x, !has(x.effect) || x.effect in ['NoSchedule',
                                'PreferNoSchedule', 'NoExecute'])
                        required:
                        - name
                        type: object
                      maxItems: 18
                      type: array
                      x-kubernetes-list-type: atomic
                    requeueAfterSeconds:
                      description: |-
                        requeueAfterSeconds, with Retry, is how long after lastTransitionTime the
                        Workload may queue again.
                      format: int32
                      minimum: 0
                      type: integer
                    retryCount:
                      description: retryCount is how often this check has answered
                        Retry.
                      format: int32
                      minimum: 0
                      type: integer
                    state:
                      description: |-
                        state is Pending until the check's controller answers. Ready lets the
                        Workload go on, Retry evicts and requeues it, and Rejected deactivates it.
                      enum:
                      - Pending
                      - Ready
                      - Retry
                      - Rejected
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - name
                  - state
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              clusterName:
                description: |-
                  clusterName is the worker that runs the job, which must have been nominated.
                  It can be cleared, as an eviction does, but not changed.
                maxLength: 256
                type: string
              conditions:
                description: |-
                  conditions tells the Workload's story. QuotaReserved says whether it holds
                  quota and, if not, why. Admitted says that its job may run, Evicted that it
                  must stop, and Finished that it has ended.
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
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              nominatedClusterNames:
                description: |-
                  nominatedClusterNames lists the workers that a hub offers the Workload to.
                  It is emptied when clusterName is set.
                items:
                  maxLength: 256
                  type: string
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              preemptionGates:
                description: preemptionGates has the position of each gate in the
                  spec. An eviction closes them.
                items:
                  description: PreemptionGateState is the position of one preemption
                    gate.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when position last changed.
                      format: date-time
                      type: string
                    name:
                      description: name is the gate.
                      maxLength: 63
                      minLength: 1
                      type: string
                    position:
                      description: position is Closed, or Open to let the Workload
                        preempt.
                      enum:
                      - Closed
                      - Open
                      type: string
                  required:
                  - lastTransitionTime
                  - name
                  - position
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              reclaimablePods:
                description: |-
                  reclaimablePods counts the Pods that are no longer needed, and so no longer
                  charged. The counts cannot fall while quota is reserved.
                items:
                  description: ReclaimablePod counts the Pods that one pod set no
                    longer needs.
                  properties:
                    count:
                      description: count is the number of Pods whose quota is given
                        back.
                      format: int32
                      minimum: 0
                      type: integer
                    name:
                      description: name is the pod set.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - count
                  - name
                  type: object
                maxItems: 18
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              requeueState:
                description: requeueState is the back-off after an eviction.
                properties:
                  count:
                    description: count is the number of back-offs so far. Deactivation
                      resets it.
                    format: int32
                    minimum: 0
                    type: integer
                  requeueAt:
                    description: requeueAt is when the Workload returns to its queue.
                    format: date-time
                    type: string
                type: object
              resourceRequests:
                description: |-
                  resourceRequests shows what a waiting Workload would be charged, after
                  defaults, overhead and transformations.
                items:
                  description: PodSetRequest is what one pod set would be charged.
                  properties:
                    name:
                      description: name is the pod set.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    resources:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: resources is the amount for all of the Pods together.
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 18
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              schedulingStats:
                description: schedulingStats counts what has happened to the Workload.
                properties:
                  evictions:
                    description: evictions counts the evictions by reason and cause.
                    items:
                      description: WorkloadSchedulingStatsEviction counts the evictions
                        of one sort.
                      properties:
                        count:
                          description: count is the number of such evictions.
                          format: int32
                          minimum: 0
                          type: integer
                        reason:
                          description: reason is the reason of the Evicted condition.
                          maxLength: 316
                          type: string
                        underlyingCause:
                          description: underlyingCause narrows the reason down. It
                            may be empty.
                          maxLength: 316
                          type: string
                      required:
                      - count
                      - reason
                      - underlyingCause
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - reason
                    - underlyingCause
                    x-kubernetes-list-type: map
                type: object
              unhealthyNodes:
                description: unhealthyNodes lists failed nodes that the topology assignment
                  still uses.
                items:
                  description: UnhealthyNode is a failed node on which some of a Workload's
                    Pods were placed.
                  properties:
                    name:
                      description: name is the node's name.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
            x-kubernetes-validations:
            - message: clusterName is immutable once set
              rule: '!has(oldSelf.clusterName) || !has(self.clusterName) || oldSelf.clusterName
                == self.clusterName'
            - message: clusterName and nominatedClusterNames are mutually exclusive
              rule: '!has(self.clusterName) || (!has(self.nominatedClusterNames) ||
                (has(self.nominatedClusterNames) && size(self.nominatedClusterNames)
                == 0))'
        type: object
        x-kubernetes-validations:
        - message: podSetAssignments must have the same number of podSets as the spec
          rule: '!self.?status.?admission.hasValue() || size(self.spec.podSets) ==
            size(self.status.admission.podSetAssignments) || !(has(self.status) &&
            has(self.status.conditions) && self.status.conditions.exists(c, c.type
            == ''QuotaReserved'' && c.status == ''True''))'
        - message: priorityClassRef is immutable while workload quota reserved
          rule: oldSelf.?spec.?priorityClassRef.hasValue() == self.?spec.?priorityClassRef.hasValue()
            || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == 'QuotaReserved' && c.status == 'True'))
        - message: priorityClassRef.group is immutable while workload quota reserved
          rule: '!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef)
            || oldSelf.spec.priorityClassRef.group == self.spec.priorityClassRef.group
            || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True''))'
        - message: priorityClassRef.kind is immutable while workload quota reserved
          rule: '!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef)
            || oldSelf.spec.priorityClassRef.kind == self.spec.priorityClassRef.kind
            || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True''))'
        - message: priorityClassRef.name is immutable for scheduling.k8s.io/priorityclass
            while workload quota reserved
          rule: '!oldSelf.?spec.?priorityClassRef.hasValue() || !has(self.spec.priorityClassRef)
            || oldSelf.spec.priorityClassRef.name == self.spec.priorityClassRef.name
            || self.spec.priorityClassRef.group != ''scheduling.k8s.io'' || self.spec.priorityClassRef.kind
            != ''PriorityClass'' || !(has(oldSelf.status) && has(oldSelf.status.conditions)
            && oldSelf.status.conditions.exists(c, c.type == ''QuotaReserved'' &&
            c.status == ''True''))'
        - message: queueName is immutable while workload quota reserved
          rule: '(has(self.spec.queueName) ? has(oldSelf.spec.queueName) && oldSelf.spec.queueName
            == self.spec.queueName : !has(oldSelf.spec.queueName)) || !(has(oldSelf.status)
            && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''QuotaReserved'' && c.status == ''True'') && has(self.status)
            && has(self.status.conditions) && self.status.conditions.exists(c, c.type
            == ''QuotaReserved'' && c.status == ''True''))'
        - message: maximumExecutionTimeSeconds is immutable while workload quota reserved
          rule: oldSelf.?spec.?maximumExecutionTimeSeconds.orValue(0) == self.?spec.?maximumExecutionTimeSeconds.orValue(0)
            || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == 'Admitted' && c.status == 'True') && has(self.status) && has(self.status.conditions)
            && self.status.conditions.exists(c, c.type == 'Admitted' && c.status ==
            'True'))
    selectableFields:
    - jsonPath: .status.admission.clusterQueue
    served: true
    storage: true
    subresources:
      status: {}
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: regatta-webhook-service
          namespace: kueue-system
          path: /convert
      conversionReviewVersions:
      - v1
