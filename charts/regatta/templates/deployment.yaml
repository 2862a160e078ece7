{{- $values := .Values }}
{{- $config := include "regatta.config" . }}
{{- $automount := $values.serviceAccount.automountServiceAccountToken }}
{{- $history := $values.history }}
{{- $sqlite := and $history.enabled (not $history.postgresql.secretName) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "regatta.metadata" (list . "-config") | nindent 2 }}
data:
  config.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "regatta.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    {{- if $sqlite }}
    # Two Pods must never have the database's file at once.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    # The webhooks fail closed, so the new Pod comes first. On the host's network there may be no port for it.
    rollingUpdate: {maxSurge: 1, maxUnavailable: {{ $values.hostNetwork | ternary 1 0 }}}
    {{- end }}
  selector:
    matchLabels:
      {{- include "regatta.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "regatta.selector" . | fromYaml) $values.podLabels $values.labels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (sha256sum $config)) $values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- $pod := include "regatta.podSettings" . | fromYaml }}
      {{- if and $sqlite $history.volume.fsGroup }}
      {{- $_ := set $pod "securityContext" (merge ($pod.securityContext | default dict) (dict "fsGroup" $history.volume.fsGroup)) }}
      {{- end }}
      {{- toYaml $pod | nindent 6 }}
      serviceAccountName: {{ include "regatta.account" . | quote }}
      automountServiceAccountToken: {{ $automount }}
      terminationGracePeriodSeconds: {{ int $values.terminationGracePeriodSeconds }}
      {{- if $values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with $values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with $values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ set (deepCopy .) "labelSelector" (.labelSelector | default (dict "matchLabels" (include "regatta.selector" $ | fromYaml))) | toJson }}
        {{- end }}
      {{- end }}
      {{- with $values.initContainers }}
      initContainers:
        {{- range . }}
        - {{ set (deepCopy .) "securityContext" (.securityContext | default $values.securityContext) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: regatta
          {{- include "regatta.containerSettings" . | nindent 10 }}
          args: [{{ $values.role }}, --config=/etc/regatta/config/config.yaml, --verbosity={{ $values.verbosity }}]
          env:
            # A follower passes calls to views on to the leader, at this address.
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            {{- if $sqlite }}
            # SQLite sorts in files, and no other directory can be written.
            - {name: SQLITE_TMPDIR, value: /var/lib/regatta}
            {{- end }}
            {{- range $values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            {{- range $name := list "webhook" "metrics" "health" ($values.views.enabled | ternary "views" "") ($values.profiling.ingress.enabled | ternary "profiling" "") | compact }}
            - {name: {{ $name }}, containerPort: {{ get $values.ports $name }}, protocol: TCP}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Goes on serving until API servers have learnt that this Pod is leaving.
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: config, mountPath: /etc/regatta/config, readOnly: true}
            {{- if $values.enableCertManager }}
            - {name: certificate, mountPath: /etc/regatta/certificate, readOnly: true}
            {{- end }}
            {{- if not $automount }}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
            {{- end }}
            {{- if $sqlite }}
            - {name: history, mountPath: /var/lib/regatta}
            {{- else if $history.enabled }}
            - {name: history, mountPath: /etc/regatta/history, readOnly: true}
            {{- end }}
            {{- range $values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "regatta.fullname" . }}-config}
        {{- if $values.enableCertManager }}
        - name: certificate
          secret: {secretName: {{ include "regatta.certificateSecret" . }}}
        {{- end }}
        {{- if not $automount }}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
        {{- end }}
        {{- if $sqlite }}
        - name: history
          persistentVolumeClaim: {claimName: {{ $history.volume.existingClaim | default (print (include "regatta.fullname" .) "-history") | quote }}}
        {{- else if $history.enabled }}
        - name: history
          secret:
            secretName: {{ quote $history.postgresql.secretName }}
            items: [{key: {{ quote $history.postgresql.secretKey }}, path: url}]
            # Without it the hub has no history, but still dispatches.
            optional: true
        {{- end }}
        {{- range $values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- if $values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "regatta.metadata" (list . "") | nindent 2 }}
spec:
  minAvailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "regatta.selector" . | nindent 6 }}
{{- end }}
