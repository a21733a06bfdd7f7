apiVersion: 1
providers:
  - name: streamsent
    type: file
    options: {path: /etc/grafana/dashboards}
