{{- if .Values.keda.enabled }}
{{- $name := include "streamsent.name" . }}
{{- $kafka := .Values.settings.kafka }}
{{- $security := $kafka.security | default dict }}
{{- $secrets := omit .Values.kafkaSecrets "username" }}
{{- $mechanisms := dict "" "none" "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512" }}
{{- $sasl := get $mechanisms ($security.mechanism | default "") | required "keda cannot sign in to Kafka with this mechanism: it takes PLAIN or SCRAM" }}
{{- /* As in the service, any security setting implies TLS unless the protocol says otherwise. */}}
{{- $protocol := $security.protocol | default (ternary "PLAINTEXT" "SSL" (empty (or $security $secrets))) }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  minReplicaCount: {{ int .Values.keda.minReplicas }}
  maxReplicaCount: {{ int .Values.keda.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Lag is zero whenever the replicas just suffice, and each change costs a rebalance.
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ join "," $kafka.bootstrap_servers | nospace | quote }}
        consumerGroup: {{ quote $kafka.group }}
        topic: {{ quote $kafka.input }}
        offsetResetPolicy: {{ $kafka.start | default "earliest" }}
        lagThreshold: {{ int .Values.keda.lagPerReplica | quote }}
        sasl: {{ $sasl }}
        tls: {{ ternary "enable" "disable" (hasSuffix "SSL" $protocol) }}
      {{- if $secrets }}
      authenticationRef: {name: {{ $name }}}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ $name }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  secretTargetRef:
    {{- range $item, $secret := .Values.kafkaSecrets }}
    - {parameter: {{ $item }}, name: {{ quote $secret.name }}, key: {{ quote $secret.key }}}
    {{- end }}
  {{- if and $security.username (not .Values.kafkaSecrets.username) }}
  env:
    - {parameter: username, name: STREAMSENT_KAFKA__SECURITY__USERNAME}
  {{- end }}
      {{- end }}
{{- end }}
