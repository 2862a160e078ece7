{{- /*
Takes the root context and a pattern under manifests/, and gives the objects in
those files as a JSON array, with this release's names, namespace and labels.

The files are written for a release "regatta" in "kueue-system". A name counts
where it is a whole string, or the end of an account's user name. It is marked
before it is replaced, so that no replacement can be mistaken for another name.
*/ -}}
{{- define "regatta.manifests" -}}
{{- $root := first . -}}
{{- $objects := list -}}
{{- range $path, $_ := $root.Files.Glob (print "manifests/" (last .)) -}}
  {{- range $root.Files.Get $path | replace "\r\n" "\n" | trimPrefix "---\n" | splitList "\n---\n" -}}
    {{- $text := fromYaml . | toJson | replace "kueue-system" "@namespace" -}}
    {{- $text = regexReplaceAll `([":])regatta(["'])` $text "${1}@account${2}" -}}
    {{- $text = regexReplaceAll `([":])regatta(-[a-z-]+["'])` $text "${1}@fullname${2}" -}}
    {{- $object := $text | replace "@namespace" $root.Release.Namespace
          | replace "@account" (include "regatta.account" $root)
          | replace "@fullname" (include "regatta.fullname" $root) | fromJson -}}
    {{- $_ := merge $object.metadata (dict "labels" (include "regatta.labels" $root | fromYaml)) -}}
    {{- $objects = append $objects $object -}}
  {{- end -}}
{{- end -}}
{{- toJson $objects -}}
{{- end -}}

{{- /* Takes the root context, an object and one of its clientConfigs, and makes the call reach this release. */ -}}
{{- define "regatta.connectWebhook" -}}
{{- $root := index . 0 -}}
{{- $_ := set (index . 2).service "port" $root.Values.ports.webhookService -}}
{{- if $root.Values.enableCertManager -}}
  {{- $certificate := printf "%s/%s-serving-cert" $root.Release.Namespace (include "regatta.fullname" $root) -}}
  {{- $_ := merge (index . 1).metadata (dict "annotations" (dict "cert-manager.io/inject-ca-from" $certificate)) -}}
{{- end -}}
{{- end -}}

{{- /* Takes a CRD, and has it outlive the release. Deleting it would delete every object of its kind. */ -}}
{{- define "regatta.keep" -}}
{{- $_ := set .metadata.annotations "helm.sh/resource-policy" "keep" -}}
{{- $_ = set .metadata.annotations "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" -}}
{{- end -}}
