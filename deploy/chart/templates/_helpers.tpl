{{/* Short enough for "-dashboard" to fit within 63 characters. */}}
{{- define "streamsent.name" -}}
{{- $name := ternary .Release.Name (printf "%s-streamsent" .Release.Name) (contains "streamsent" .Release.Name) -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "streamsent.selector" -}}
app.kubernetes.io/name: streamsent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "streamsent.labels" -}}
{{ include "streamsent.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "streamsent.settings" -}}
{{- range list "password" "key_password" }}
{{- if hasKey ($.Values.settings.kafka.security | default dict) . }}
{{- fail (printf "settings.kafka.security.%s would be readable in a ConfigMap: use kafkaSecrets" .) }}
{{- end }}
{{- end }}
{{- toYaml .Values.settings }}
{{- end }}
