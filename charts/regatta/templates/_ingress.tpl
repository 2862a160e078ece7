{{- /* Takes the root context, an ingress's values, the name of it and its Service, a path, and the Service's port. */ -}}
{{- define "regatta.ingress" -}}
{{- $root := first . }}{{ $name := index . 2 }}{{ $path := index . 3 }}{{ $port := index . 4 }}
{{- with index . 1 -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  namespace: {{ quote $root.Release.Namespace }}
  labels:
    {{- merge dict .labels (include "regatta.labels" $root | fromYaml) | toYaml | nindent 4 }}
  {{- $annotations := deepCopy .annotations }}
  {{- with .clusterIssuer }}{{ $_ := set $annotations "cert-manager.io/cluster-issuer" . }}{{ end }}
  {{- with $annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .clusterIssuer }}
  tls:
    - hosts: {{ toJson .hostNames }}
      secretName: {{ $name }}-tls
  {{- end }}
  rules:
    {{- range .hostNames }}
    - host: {{ quote . }}
      http:
        paths:
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {name: {{ $port }}}}
    {{- end }}
{{- end }}
{{- end -}}
