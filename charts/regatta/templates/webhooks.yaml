{{- range $configuration := include "regatta.manifests" (list . "webhooks/*.yaml") | fromJsonArray }}
{{- range .webhooks }}{{ include "regatta.connectWebhook" (list $ $configuration .clientConfig) }}{{ end }}
---
{{ toYaml $configuration }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "regatta.metadata" (list . "-webhook-service") | nindent 2 }}
spec:
  selector:
    {{- include "regatta.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.ports.webhookService }}, targetPort: webhook, protocol: TCP}
    {{- if .Values.views.enabled }}
    - {name: views, port: {{ .Values.ports.views }}, targetPort: views, protocol: TCP}
    {{- end }}
