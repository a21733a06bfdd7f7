# An example: put your own receivers in, or merge the routes and the inhibition into your file.
route:
  receiver: operations
  group_by: [alertname, namespace, job]
  routes:
    - matchers: [audience="brand"]
      receiver: brand
      group_by: [namespace, job, topic]
      # A shift is already a considered verdict, and it is news only once.
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 24h

inhibit_rules:
  - source_matchers: [audience="operations", figures="unreliable"]
    target_matchers: [audience="brand"]
    equal: [namespace, job]

receivers:
  - name: operations
    webhook_configs:
      - url: https://hooks.example.invalid/operations
  - name: brand
    webhook_configs:
      - url: https://hooks.example.invalid/brand
