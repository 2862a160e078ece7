{{- /* Each option has a folder, with one for each role that it concerns, or for both. */}}
{{- $views := .Values.views }}
{{- range $option, $values := merge (dict "views" $views "visibility" (dict "enabled" (and $views.enabled $views.kueueVisibility))) .Values.tenancy }}
{{- if not $values.enabled }}{{ continue }}{{ end }}
{{- range $object := include "regatta.manifests" (list $ (printf "options/%s/{both,%s}/*.yaml" $option $.Values.role)) | fromJsonArray }}
{{- if eq .kind "CustomResourceDefinition" }}{{ include "regatta.keep" . }}{{ end }}
{{- range .webhooks }}{{ include "regatta.connectWebhook" (list $ $object .clientConfig) }}{{ end }}
{{- if eq .kind "APIService" }}
  {{- include "regatta.connectWebhook" (list $ $object .spec) }}
  {{- $_ := set .spec.service "port" $.Values.ports.views }}
{{- end }}
{{- if eq (toString (first (.subjects | default (list dict))).name) (print (include "regatta.fullname" $) "-hub") }}
  {{- if not $.Values.hubAccess.enabled }}{{ continue }}{{ end }}
  {{- $_ := set . "subjects" (concat .subjects $.Values.hubAccess.subjects) }}
{{- end }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
