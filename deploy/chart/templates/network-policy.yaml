{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "streamsent.name" . }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "streamsent.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with an empty `from` would admit everyone, so such a rule is left out.
  ingress:
    {{- with $policy.metricsFrom }}
    - ports: [{port: 9464}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- with $policy.dashboardFrom }}
    - ports: [{port: 8050}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- with $policy.egress }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
