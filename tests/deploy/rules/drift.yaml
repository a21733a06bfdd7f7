# Run by `promtool test rules`. Two days pass, so the rules are evaluated less often.
rule_files: [../../../deploy/chart/rules/operations.yaml]
evaluation_interval: 4m
tests:
  - name: after a day, the unscored share goes from 10% to 50%, elsewhere to 20% or on few posts
    interval: 1m
    input_series:
      - series: 'streamsent_posts_total{namespace="prod",job="a",instance="1",label="neutral",repost="false"}'
        values: 0+90x1439 129600+50x1440
      - series: 'streamsent_posts_total{namespace="prod",job="a",instance="1",label="unscored",repost="false"}'
        values: 0+10x1439 14400+50x1440
      - series: 'streamsent_posts_total{namespace="prod",job="b",instance="1",label="neutral",repost="false"}'
        values: 0+90x1439 129600+80x1440
      - series: 'streamsent_posts_total{namespace="prod",job="b",instance="1",label="unscored",repost="false"}'
        values: 0+10x1439 14400+20x1440
      - series: 'streamsent_posts_total{namespace="prod",job="c",instance="1",label="neutral",repost="false"}'
        values: 0+1x1439 1440x1440
      - series: 'streamsent_posts_total{namespace="prod",job="c",instance="1",label="unscored",repost="false"}'
        values: 0x1439 0+1x1440
    alert_rule_test:
      - {eval_time: 28h, alertname: StreamsentLabelsDrifting}
      - eval_time: 40h
        alertname: StreamsentLabelsDrifting
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: info}
            exp_annotations:
              summary: "The mix of labels differs from the past week's in 40% of posts"
              runbook_url: docs/alerts.md#streamsentlabelsdrifting
