apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "streamsent.name" . }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
data:
  settings.yaml: |
    {{- include "streamsent.settings" . | nindent 4 }}
