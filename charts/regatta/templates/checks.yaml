{{- /* Combinations of values that cannot work. values.schema.json checks each value by itself. */ -}}
{{- $values := .Values -}}
{{- $fullname := include "regatta.fullname" . -}}

{{- if not (regexMatch "^[a-z][a-z0-9-]*$" $fullname) -}}
  {{- fail (printf "%q cannot start a Service's name: set fullnameOverride to lower-case letters, digits and dashes, with a letter first" $fullname) -}}
{{- end -}}
{{- if and (eq $values.role "hub") (semverCompare "<1.32-0" .Capabilities.KubeVersion.Version) -}}
  {{- fail "a hub needs Kubernetes 1.32 or later: older versions ignore a Job's managedBy, and would run it on the hub as well" -}}
{{- end -}}

{{- $config := include "regatta.givenConfig" . | fromYaml -}}
{{- with $config.Error -}}
  {{- fail (printf "config is not a YAML map: %s" .) -}}
{{- end -}}
{{- $election := $config.leaderElection | default dict -}}
{{- range $key, $namespace := dict "namespace" $config.namespace "leaderElection.resourceNamespace" $election.resourceNamespace -}}
  {{- if and $namespace (ne $namespace $.Release.Namespace) -}}
    {{- fail (printf "config.%s is %q, but the controller has permissions only in the release's namespace, %q: install it there, or remove the key" $key $namespace $.Release.Namespace) -}}
  {{- end -}}
{{- end -}}
{{- if eq (toString $election.leaderElect) "false" -}}
  {{- fail "config.leaderElection.leaderElect is false, so two Pods would give out the same quota during every rollout: remove the key" -}}
{{- end -}}
{{- if and (eq (toString ($config.internalCertManagement | default dict).enable) "false") (not $values.enableCertManager) -}}
  {{- fail "config.internalCertManagement.enable is false, so the webhooks would have no certificate: set enableCertManager, or remove the key" -}}
{{- end -}}
{{- range $key := list "tenancy" "views" -}}
  {{- if get ($config.regatta | default dict) $key -}}
    {{- fail (printf "config.regatta.%s would lack its APIs and permissions: use the value %s instead" $key $key) -}}
  {{- end -}}
{{- end -}}
{{- if eq (int $values.ports.views) (int $values.ports.webhookService) -}}
  {{- fail "ports.views and ports.webhookService are on one Service: give each its own" -}}
{{- end -}}
{{- if and $values.certManager.issuerRef (not $values.enableCertManager) -}}
  {{- fail "certManager.issuerRef needs enableCertManager" -}}
{{- end -}}

{{- if ($config.regatta | default dict).history -}}
  {{- fail "config.regatta.history would have no volume, and be lost with the Pod: use the value history instead" -}}
{{- end -}}
{{- with $values.history -}}
  {{- if and .enabled (ne $values.role "hub") -}}
    {{- fail "history.enabled belongs on a hub: set role to hub, or turn it off" -}}
  {{- end -}}
  {{- if and .enabled (not $values.views.enabled) -}}
    {{- fail "the history is read through the views: set views.enabled too" -}}
  {{- end -}}
  {{- if and (not .enabled) (or .postgresql.secretName .volume.existingClaim) -}}
    {{- fail "history names a database, but nothing would be recorded there: set history.enabled" -}}
  {{- end -}}
  {{- if and .enabled (not .postgresql.secretName) (gt (int $values.replicas) 1) -}}
    {{- fail "several replicas cannot share SQLite's file, and would lose or corrupt the history: set history.postgresql.secretName, or replicas to 1" -}}
  {{- end -}}
  {{- if and .postgresql.secretName .volume.existingClaim -}}
    {{- fail "the history in history.volume.existingClaim would be left behind, since nothing copies it to PostgreSQL: remove that or history.postgresql.secretName" -}}
  {{- end -}}
{{- end -}}

{{- if and $values.podDisruptionBudget.enabled (eq (int $values.replicas) 1) -}}
  {{- fail "podDisruptionBudget.enabled with one replica would block every drain of its node: set replicas to 2" -}}
{{- end -}}
{{- if and (not $values.serviceAccount.create) (not $values.serviceAccount.name) -}}
  {{- fail "serviceAccount.create is false: set serviceAccount.name to an existing account" -}}
{{- end -}}
{{- if and (not $values.serviceAccount.create) (or $values.serviceAccount.annotations $values.serviceAccount.secrets) -}}
  {{- fail "serviceAccount.annotations and secrets need serviceAccount.create: put them on the existing account yourself" -}}
{{- end -}}
{{- if has $values.serviceAccount.name (list (print $fullname "-hub") (print $fullname "-metrics") (print $fullname "-cleanup")) -}}
  {{- fail (printf "the chart uses the account %s for something else: choose another serviceAccount.name" $values.serviceAccount.name) -}}
{{- end -}}
{{- if and $values.hubAccess.subjects (or (eq $values.role "hub") (not $values.hubAccess.enabled)) -}}
  {{- fail "hubAccess.subjects belongs on a worker with hubAccess.enabled" -}}
{{- end -}}

{{- $taken := dict -}}
{{- range $name, $port := omit $values.ports "webhookService" -}}
  {{- with get $taken (toString $port) -}}
    {{- fail (printf "ports.%s and ports.%s are both %v: give each its own" . $name $port) -}}
  {{- end -}}
  {{- $_ := set $taken (toString $port) $name -}}
{{- end -}}

{{- $volumes := list "config" "certificate" "token" "history" -}}
{{- range $values.extraVolumes -}}
  {{- if has .name $volumes -}}
    {{- fail (printf "extraVolumes: the name %q is taken; the chart's own are config, certificate, history and token" .name) -}}
  {{- end -}}
  {{- $volumes = append $volumes .name -}}
{{- end -}}
{{- $mounts := $values.extraVolumeMounts -}}
{{- range $values.initContainers }}{{ $mounts = concat $mounts (.volumeMounts | default list) }}{{ end -}}
{{- range $mounts -}}
  {{- if not (has .name $volumes) -}}
    {{- fail (printf "%s mounts a volume %q that is not in extraVolumes" .mountPath .name) -}}
  {{- end -}}
{{- end -}}

{{- range $key := list "name" "instance" "component" "version" "managed-by" -}}
  {{- if or (hasKey $values.labels (print "app.kubernetes.io/" $key)) (hasKey $values.podLabels (print "app.kubernetes.io/" $key)) -}}
    {{- fail (printf "the chart sets the label app.kubernetes.io/%s itself: remove it from labels and podLabels" $key) -}}
  {{- end -}}
{{- end -}}

{{- if and $values.prometheus.rules (not $values.prometheus.serviceMonitor) -}}
  {{- fail "prometheus.rules needs prometheus.serviceMonitor, whose series the alerts select" -}}
{{- end -}}
{{- with $values.profiling -}}
  {{- if and .ingress.enabled (not (and .enabled .ingress.hostNames)) -}}
    {{- fail "profiling.ingress.enabled needs profiling.enabled and profiling.ingress.hostNames" -}}
  {{- end -}}
{{- end -}}
