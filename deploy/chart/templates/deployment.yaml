apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "streamsent.name" . }}
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  # A replica that joins and then refuses its settings must not replace one that works.
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "streamsent.selector" . | nindent 6 }}
      app.kubernetes.io/component: service
  template:
    metadata: {{- include "streamsent.podMetadata" (list . "service") | nindent 6 }}
    spec:
      {{- include "streamsent.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "streamsent.selector" . | nindent 14 }}
              app.kubernetes.io/component: service
      containers:
        - name: streamsent
          args: [run]
          {{- include "streamsent.container" . | nindent 10 }}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          ports:
            - {name: http, containerPort: 9464}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          env:
            {{- include "streamsent.env" . | nindent 12 }}
            {{- if .Values.model.volume }}
            - name: STREAMSENT_MODEL__PATH
              value: {{ printf "/model/%s" .Values.model.path | clean | quote }}
            {{- else if .Values.model.path }}
            {{- fail "model.path needs a model.volume; settings.model.path chooses a bundled model" }}
            {{- end }}
          volumeMounts:
            {{- include "streamsent.volumeMounts" . | nindent 12 }}
            {{- if .Values.model.volume }}
            - {name: model, mountPath: /model, readOnly: true}
            {{- end }}
      volumes:
        {{- include "streamsent.volumes" . | nindent 8 }}
        {{- with .Values.model.volume }}
        - name: model
          {{- toYaml . | nindent 10 }}
        {{- end }}
