{{- with .Values.profiling.ingress }}
{{- if .enabled }}
{{- $name := printf "%s-profiling" (include "regatta.fullname" $) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "regatta.metadata" (list $ "-profiling") | nindent 2 }}
spec:
  selector:
    {{- include "regatta.selector" $ | nindent 4 }}
  ports:
    - {name: profiling, port: {{ $.Values.ports.profiling }}, targetPort: profiling, protocol: TCP}
---
{{ include "regatta.ingress" (list $ . $name "/debug/pprof" "profiling") }}
{{- end }}
{{- end }}
