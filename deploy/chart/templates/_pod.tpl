{{/* What the service's and the dashboard's pods share. */}}

{{/* Takes the root context and the component's name. */}}
{{- define "streamsent.podMetadata" -}}
{{- $root := first . -}}
labels:
  {{- include "streamsent.labels" $root | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
  {{- with $root.Values.podLabels }}{{ toYaml . | nindent 2 }}{{ end }}
annotations:
  checksum/settings: {{ include "streamsent.settings" $root | sha256sum | quote }}
  {{- with $root.Values.podAnnotations }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}

{{- define "streamsent.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
# The drain takes 10 s at most.
terminationGracePeriodSeconds: 30
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAsUser }}
  runAsUser: {{ int . }}
  runAsGroup: {{ int . }}
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "streamsent.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
# A refusal to start is one line, which this puts in `kubectl describe pod`.
terminationMessagePolicy: FallbackToLogsOnError
# Nothing listens until Kafka has been checked, which is given up after a minute.
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 90
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* The secrets that are mounted: a file is read at each connection, so it can be rotated. */}}
{{- define "streamsent.secretFiles" -}}
{{- toYaml (omit .Values.kafkaSecrets "username" "keyPassword") }}
{{- end }}

{{- define "streamsent.env" -}}
- name: STREAMSENT_CONFIG
  value: /etc/streamsent/settings.yaml
{{- range $item, $secret := .Values.kafkaSecrets }}
{{- if hasKey (include "streamsent.secretFiles" $ | fromYaml) $item }}
- name: STREAMSENT_KAFKA__SECURITY__{{ upper $item }}_FILE
  value: /etc/streamsent/{{ $item }}
{{- else }}
- name: STREAMSENT_KAFKA__SECURITY__{{ snakecase $item | upper }}
  valueFrom:
    secretKeyRef: {{ toJson $secret }}
{{- end }}
{{- end }}
{{- with dig "security" "username" "" .Values.settings.kafka }}
{{- if not $.Values.kafkaSecrets.username }}
# KEDA reads the name from here.
- name: STREAMSENT_KAFKA__SECURITY__USERNAME
  value: {{ toString . | replace "$" "$$" | quote }}
{{- end }}
{{- end }}
{{- with .Values.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "streamsent.volumeMounts" -}}
- {name: settings, mountPath: /etc/streamsent, readOnly: true}
- {name: compiled, mountPath: /dev/shm}
{{- end }}

{{- define "streamsent.volumes" -}}
- name: settings
  projected:
    sources:
      - configMap: {name: {{ include "streamsent.name" . }}}
      {{- range $item, $secret := include "streamsent.secretFiles" . | fromYaml }}
      - secret:
          name: {{ quote $secret.name }}
          items: [{key: {{ quote $secret.key }}, path: {{ $item }}}]
      {{- end }}
- name: compiled
  emptyDir: {medium: Memory, sizeLimit: 64Mi}
{{- end }}
