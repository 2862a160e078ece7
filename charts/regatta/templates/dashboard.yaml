{{- with .Values.dashboard }}
{{- if .enabled }}
{{- if or (ne $.Values.role "hub") (not $.Values.views.enabled) }}
  {{- fail "dashboard.enabled needs role=hub and views.enabled, which it reads from" }}
{{- end }}
{{- $name := printf "%s-dashboard" (include "regatta.fullname" $) }}
{{- $selector := set (include "regatta.selector" $ | fromYaml) "app.kubernetes.io/component" "dashboard" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "regatta.metadata" (list $ "-dashboard") | nindent 2 }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ merge dict $selector $.Values.podLabels $.Values.labels | toJson }}
      {{- with $.Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "regatta.podSettings" $ | nindent 6 }}
      # It acts only with the token that comes with each request.
      automountServiceAccountToken: false
      containers:
        - name: dashboard
          image: {{ include "regatta.image" $ | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          securityContext: {{ toJson $.Values.securityContext }}
          resources: {{ toJson .resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - dashboard
            - --listen=:8080
            - --server=https://kubernetes.default.svc
            - --certificate-authority=/etc/regatta/authority/ca.crt
          ports:
            - {name: http, containerPort: 8080, protocol: TCP}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          lifecycle:
            # Goes on serving until the Ingress has learnt that this Pod is leaving.
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: authority, mountPath: /etc/regatta/authority, readOnly: true}
      volumes:
        - name: authority
          configMap: {name: kube-root-ca.crt}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "regatta.metadata" (list $ "-dashboard") | nindent 2 }}
spec:
  selector: {{ toJson $selector }}
  ports:
    - {name: http, port: 80, targetPort: http, protocol: TCP}
{{- if .ingress.enabled }}
{{- if not .ingress.hostNames }}
  {{- fail "dashboard.ingress.enabled needs dashboard.ingress.hostNames" }}
{{- end }}
---
{{ include "regatta.ingress" (list $ .ingress $name "/" "http") }}
{{- end }}
{{- else if .ingress.enabled }}
  {{- fail "dashboard.ingress.enabled needs dashboard.enabled" }}
{{- end }}
{{- end }}
