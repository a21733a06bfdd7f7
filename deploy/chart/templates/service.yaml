# Headless: each replica has metrics of its own, so each must be scraped.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "streamsent.name" . }}
  labels:
    {{- include "streamsent.labels" . | nindent 4 }}
    app.kubernetes.io/component: service
spec:
  clusterIP: None
  selector:
    {{- include "streamsent.selector" . | nindent 4 }}
    app.kubernetes.io/component: service
  ports:
    - {name: http, port: 9464, targetPort: http}
