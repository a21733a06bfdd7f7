image:
  repository: streamsent
  tag: ""  # the chart's appVersion
  pullSecrets: []  # names

# The settings file, as in docs/settings.md. A change rolls the pods.
settings:
  kafka:
    bootstrap_servers: kafka:9092
    input: tweets
    group: streamsent
  topics: {}

# Keys of existing Secrets, each as {name: SECRET, key: KEY}:
# username, password, token, ca, cert, key, keyPassword.
kafkaSecrets: {}

# Your own model. Without a volume, settings.model.path chooses among the image's.
model:
  volume: {}  # any volume source, such as {persistentVolumeClaim: {claimName: models}}
  path: ""  # the model's folder within it

replicas: 2
resources:
  requests: {cpu: 250m, memory: 512Mi}
  # A replica works on one core. The second keeps helper threads from getting it throttled.
  limits: {cpu: "2", memory: 1Gi}

runAsUser: 65532  # null where the platform assigns users, as OpenShift does
serviceAccountName: ""
env: []
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []

serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s

prometheusRule:
  enabled: false
  labels: {}
  runbookUrl: docs/alerts.md  # where your people can open that page

# A ConfigMap for Grafana's sidecar. One release's dashboards show every release.
grafanaDashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}

# Replaces `replicas`. KEDA never scales past the input's partition count.
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 12
  lagPerReplica: 100000

# Admits only these peers, and lets only DNS and `egress` out.
networkPolicy:
  enabled: false
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  dashboardFrom: []
  egress:
    - ports: [{port: 9092, endPort: 9098}]

# The live page. It shows post text and has no login, so its Service is inside the cluster only.
dashboard:
  enabled: false
  hosts: []  # public names under which a proxy serves it
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {cpu: "1", memory: 1Gi}
