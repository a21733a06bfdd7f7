apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "streamsent.name" . }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  # Replicas that cannot reach Kafka must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "streamsent.selector" . | nindent 6 }}
      app.kubernetes.io/component: service
