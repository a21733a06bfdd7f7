{{- if .Values.grafanaDashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "streamsent.name" . }}-grafana
  labels:
    {{- include "streamsent.labels" . | nindent 4 }}
    {{- with .Values.grafanaDashboards.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data: {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
