{{- range $crd := include "regatta.manifests" (list . "crds/*.yaml") | fromJsonArray }}
{{- if not (or $.Values.crds.install (eq $crd.spec.group "regatta-fleet.io")) }}{{ continue }}{{ end }}
{{- include "regatta.keep" $crd }}
{{- $versions := list }}
{{- range $crd.spec.versions }}
  {{- if or $.Values.crds.v1beta1 (ne .name "v1beta1") }}{{ $versions = append $versions . }}{{ end }}
{{- end }}
{{- $_ := set $crd.spec "versions" $versions }}
{{- /* With one version it is never called. It stays, since no apply could remove the injected caBundle with it. */}}
{{- with $crd.spec.conversion }}{{ include "regatta.connectWebhook" (list $ $crd .webhook.clientConfig) }}{{ end }}
---
{{ toYaml $crd }}
{{- end }}
