{{- if .Values.prometheusRule.enabled }}
{{- /* Narrowed to this release, whose Service names the job, so that two releases never overlap. */}}
{{- $release := printf "namespace=%q, job=%q" .Release.Namespace (include "streamsent.name" .) }}
{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "rules/*.yaml" }}
{{- $rules := $.Files.Get $path | replace `job!=""` $release | replace "docs/alerts.md" $.Values.prometheusRule.runbookUrl }}
{{- $groups = concat $groups (fromYaml $rules).groups }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "streamsent.name" . }}
  labels:
    {{- include "streamsent.labels" . | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
