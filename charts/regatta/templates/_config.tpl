{{- /* The value config, as YAML, whichever way it was given. */ -}}
{{- define "regatta.givenConfig" -}}
{{- kindIs "string" .Values.config | ternary .Values.config (toYaml .Values.config) -}}
{{- end -}}

{{- /* The controller's file: what was given, under what must agree with the rest of the chart. */ -}}
{{- define "regatta.config" -}}
{{- $config := include "regatta.givenConfig" . | fromYaml -}}
{{- $ports := .Values.ports -}}
{{- $_ := merge $config (dict "apiVersion" "config.kueue.x-k8s.io/v1beta2" "kind" "Configuration") -}}
{{- $_ = set $config "namespace" .Release.Namespace -}}
{{- $_ = set $config "health" (dict "healthProbeBindAddress" (printf ":%d" (int $ports.health))) -}}
{{- $_ = set $config "metrics" (merge (dict "bindAddress" (printf ":%d" (int $ports.metrics))) ($config.metrics | default dict)) -}}
{{- $_ = set $config "webhook" (dict "port" $ports.webhook) -}}

{{- if .Values.enableCertManager -}}
  {{- $_ = set $config.webhook "certDir" "/etc/regatta/certificate" -}}
  {{- $_ = set $config "internalCertManagement" (dict "enable" false) -}}
{{- else -}}
  {{- $_ = set $config "internalCertManagement" (dict "enable" true
        "webhookServiceName" (printf "%s-webhook-service" (include "regatta.fullname" .))
        "webhookSecretName" (include "regatta.certificateSecret" .)) -}}
{{- end -}}

{{- $_ = set $config "regatta" ($config.regatta | default dict) -}}
{{- $_ = set $config.regatta "tenancy" .Values.tenancy -}}
{{- $_ = set $config.regatta "views" (dict "enabled" .Values.views.enabled) -}}
{{- $_ = unset $config "visibilityServer" -}}
{{- if .Values.views.enabled -}}
  {{- $_ = set $config "visibilityServer" (dict "bindPort" $ports.views) -}}
{{- end -}}
{{- with .Values.history -}}
  {{- $history := pick . "enabled" "migrate" "logLines" "pruning" -}}
  {{- if .postgresql.secretName -}}
    {{- $_ = set $history "postgresqlURLFile" "/etc/regatta/history/url" -}}
  {{- end -}}
  {{- if .enabled }}{{ $_ = set $config.regatta "history" $history }}{{ end -}}
{{- end -}}

{{- $_ = unset $config "pprofBindAddress" -}}
{{- if .Values.profiling.enabled -}}
  {{- $host := .Values.profiling.ingress.enabled | ternary "" "127.0.0.1" -}}
  {{- $_ = set $config "pprofBindAddress" (printf "%s:%d" $host (int $ports.profiling)) -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}
