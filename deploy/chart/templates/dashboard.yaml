{{- if .Values.dashboard.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "streamsent.name" . }}-dashboard
  labels: {{- include "streamsent.labels" . | nindent 4 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "streamsent.selector" . | nindent 6 }}
      app.kubernetes.io/component: dashboard
  template:
    metadata: {{- include "streamsent.podMetadata" (list . "dashboard") | nindent 6 }}
    spec:
      {{- include "streamsent.pod" . | nindent 6 }}
      containers:
        - name: dashboard
          args:
            - dashboard
            - --host=0.0.0.0
            - --port=8050
            {{- range .Values.dashboard.hosts }}
            - {{ printf "--allow-host=%s" . | quote }}
            {{- end }}
          {{- include "streamsent.container" . | nindent 10 }}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          ports:
            - {name: http, containerPort: 8050}
          resources: {{- toYaml .Values.dashboard.resources | nindent 12 }}
          env: {{- include "streamsent.env" . | nindent 12 }}
          volumeMounts: {{- include "streamsent.volumeMounts" . | nindent 12 }}
      volumes: {{- include "streamsent.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "streamsent.name" . }}-dashboard
  labels:
    {{- include "streamsent.labels" . | nindent 4 }}
    app.kubernetes.io/component: dashboard
spec:
  selector:
    {{- include "streamsent.selector" . | nindent 4 }}
    app.kubernetes.io/component: dashboard
  ports:
    - {name: http, port: 8050, targetPort: http}
{{- end }}
