# A hub queues jobs and dispatches them. A worker runs them, for a hub or by itself.
role: worker

# Names start with the release's name, followed by "-regatta" unless it has that in it.
nameOverride: ""
fullnameOverride: ""

# The controller's Configuration (docs/configuration.md), as a map or as a whole
# file's text. The chart sets its addresses, ports and certificate names.
config: {}

image:
  repository: ghcr.io/regatta-fleet/regatta
  # By default, the chart's appVersion. A digest wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent

# Every replica serves the webhooks, and one decides. See values-ha.yaml.
replicas: 1
podDisruptionBudget:
  enabled: false

# Log detail, from 0 to 5.
verbosity: 0
# Memory grows with the number of Jobs and Workloads, so there is no limit by default.
resources:
  requests: {cpu: 250m, memory: 256Mi}

# For every object, and for the Pods alone.
labels: {}
podLabels: {}
podAnnotations: {}

nodeSelector: {}
tolerations: []
affinity: {}
# One without a labelSelector gets the controller's.
topologySpreadConstraints: []
priorityClassName: ""
terminationGracePeriodSeconds: 30

# Together these meet the restricted Pod Security profile.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

env: []
extraVolumes: []
extraVolumeMounts: []
# One without a securityContext gets the controller's.
initContainers: []

# For networks in which the API server cannot reach Pods. It needs a namespace with
# the privileged Pod Security profile, and ports that are free on the nodes.
hostNetwork: false
ports:
  webhook: 9443
  metrics: 8443
  health: 8081
  views: 8082
  profiling: 8083
  # The port of the Service in front of the webhooks.
  webhookService: 443

serviceAccount:
  # Turn this off to use the existing account called name. It is given the roles either way.
  create: true
  name: ""
  annotations: {}
  secrets: []
  # These also go on the Pods, so they work with an existing account.
  imagePullSecrets: []
  # If false, a token is mounted in the controller's container and in no other.
  automountServiceAccountToken: true

# More ClusterRoles for that account: [{nameSuffix, clusterRoleName}].
extraClusterRoleBindings: []
# PriorityClasses to create: [{name, value, description, preemptionPolicy, globalDefault}].
priorityClasses: []

# On a worker, the account <fullname>-hub that the hub connects as.
hubAccess:
  enabled: true
  # Keeps a token that does not expire in the Secret <fullname>-hub-token.
  token: true
  # Others who get the same permissions, such as the hub's cloud identity: [{kind, name}].
  subjects: []
  # Lets the hub create namespaces and LocalQueues here, for a DispatchPolicy that asks it to.
  createNamespaces: false

crds:
  # They are upgraded with the chart, and stay when it is uninstalled. False leaves
  # out those of kueue.x-k8s.io, for a cluster where Kueue has installed them.
  install: true
  # Serves v1beta1 too. Each write then costs a call to the conversion webhook.
  v1beta1: true

# The aggregated APIs behind kubectl regatta (docs/views.md). While no replica serves
# them, Kubernetes cannot finish deleting any namespace.
views:
  enabled: true
  # Kueue's visibility API, for kueuectl. Turn it off while Kueue itself is installed.
  kueueVisibility: true

# The APIs of other systems (docs/tenancy.md), each with its CRD. Leave one off where
# the real system runs. Only kubeslice has a part on workers.
tenancy:
  armada:
    enabled: false
    # The accounts of controllers that act on jobs for their owners, such as operators.
    exemptUsers: []
  mcad:
    enabled: false
    # Where QuotaSubtrees are read from. By default, kube-system and the release's namespace.
    namespaces: []
  kubeslice:
    enabled: false

# On a hub, remembers jobs after their objects are gone (docs/history.md).
history:
  enabled: false
  # SQLite's PersistentVolumeClaim, which stays after an uninstall. It allows one replica,
  # and the old Pod must stop before a new one starts.
  volume:
    size: 10Gi
    # By default, the cluster's default class. SQLite needs a block device, not NFS.
    storageClassName: ""
    # Use this claim, and make none.
    existingClaim: ""
    # The group that is given the volume, unless podSecurityContext names one. 0 names none.
    fsGroup: 65532
  # A Secret with a URL such as postgres://USER:PASSWORD@HOST/DATABASE. It takes the volume's place.
  postgresql:
    secretName: ""
    secretKey: url
  # Creates and upgrades the tables.
  migrate: true
  # How many of each run's last lines are kept. 0 keeps only its exit code.
  logLines: 50
  pruning:
    enabled: true
    # How long a job is kept after it has ended: 42 days.
    maxAge: 1008h
    # In cron's format, in UTC.
    schedule: "@hourly"
    # Jobs deleted in one transaction.
    batchSize: 1000
    # A pass that takes longer leaves the rest to the next.
    timeout: 30m

# Has cert-manager issue the certificate. Otherwise the controller issues its own.
enableCertManager: false
certManager:
  # An issuer that fills in ca.crt: {name, kind, group}. By default the chart makes one.
  issuerRef: {}

# These need the Prometheus Operator's CRDs.
prometheus:
  serviceMonitor: false
  # Alerts, each with a section in docs/runbooks.md.
  rules: false
  # For both objects, so that your Prometheus selects them.
  labels: {}
  scrapeInterval: 30s
  runbookURL: https://github.com/regatta-fleet/regatta/blob/main/docs/runbooks.md

# On a hub, the dashboard (docs/dashboard.md). It has no credentials of its own: put a proxy
# in front that signs users in, and passes on a bearer token that the API server accepts.
dashboard:
  enabled: false
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  ingress:
    enabled: false
    className: ""
    hostNames: []
    # Adds TLS, with a certificate from this ClusterIssuer of cert-manager's.
    clusterIssuer: ""
    labels: {}
    # Those that have your Ingress controller call the proxy go here.
    annotations: {}

# Go's profiler. It has no authentication: without the Ingress it listens only inside
# the Pod, for kubectl port-forward. With it, have the Ingress check who calls.
profiling:
  enabled: false
  ingress:
    enabled: false
    className: ""
    hostNames: []
    # Adds TLS, with a certificate from this ClusterIssuer of cert-manager's.
    clusterIssuer: ""
    labels: {}
    annotations: {}

# After an uninstall, a Job removes the finalizers and the conversion webhook, which
# nothing would serve any more.
cleanup:
  enabled: true
