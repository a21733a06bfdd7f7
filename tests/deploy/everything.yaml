# Values that switch on every part of the chart.
image: {repository: registry.example.invalid/streamsent, pullSecrets: [registry]}
settings:
  kafka:
    bootstrap_servers: [kafka-0.kafka.svc:9093, kafka-1.kafka.svc:9093]
    security: {mechanism: SCRAM-SHA-512, username: streamsent}
  topics:
    zentro: [zentro, "@zentrohelp"]
    pear: {any: [pear], require: [phone], exclude: [crumble]}
kafkaSecrets:
  password: {name: kafka-user, key: password}
  ca: {name: kafka-ca, key: ca.crt}
model:
  volume: {persistentVolumeClaim: {claimName: models}}
  path: ours
env: [{name: TZ, value: UTC}]
podLabels: {team: brands}
podAnnotations: {example.invalid/owner: brands}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: spot, operator: Exists}]
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, runbookUrl: "https://wiki.example.invalid/alerts"}
grafanaDashboards: {enabled: true}
keda: {enabled: true, lagPerReplica: 2000000}
networkPolicy:
  enabled: true
  dashboardFrom: [{podSelector: {matchLabels: {app: proxy}}}]
dashboard: {enabled: true, hosts: [brands.example.invalid]}
