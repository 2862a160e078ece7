{{- with .Values.history }}
{{- if .enabled }}
{{- range $object := include "regatta.manifests" (list $ "history/*.yaml") | fromJsonArray }}
{{- range .webhooks }}{{ include "regatta.connectWebhook" (list $ $object .clientConfig) }}{{ end }}
---
{{ toYaml . }}
{{- end }}
{{- if not (or .postgresql.secretName .volume.existingClaim) }}
{{- $claim := dict "metadata" (include "regatta.metadata" (list $ "-history") | fromYaml | merge (dict "annotations" dict)) }}
{{- include "regatta.keep" $claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
{{ toYaml $claim }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .volume.size }}}
{{- end }}
{{- end }}
{{- end }}
