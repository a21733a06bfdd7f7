# Run by `promtool test rules`. A check without exp_alerts expects silence.
rule_files: [../../../deploy/chart/rules/brands.yaml]
evaluation_interval: 1m
tests:
  - name: a negative shift fires from its start to its end
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x10
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: _x2 0.45x3 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: _x2 0.22x3 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: StreamsentNegativeShift}
      - eval_time: 2m
        alertname: StreamsentNegativeShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: negative, audience: brand, severity: warning}
            exp_annotations:
              summary: "zentro: negative posts rose to 45%, from 22%"
              runbook_url: docs/alerts.md#streamsentnegativeshift
      - {eval_time: 6m, alertname: StreamsentNegativeShift}

  - name: a positive shift fires from its start to its end
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x10
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="positive"}'
        values: _x2 0.6x3 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="positive"}'
        values: _x2 0.3x3 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: StreamsentPositiveShift}
      - eval_time: 2m
        alertname: StreamsentPositiveShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: positive, audience: brand, severity: info}
            exp_annotations:
              summary: "zentro: positive posts rose to 60%, from 30%"
              runbook_url: docs/alerts.md#streamsentpositiveshift
      - {eval_time: 6m, alertname: StreamsentPositiveShift}

  - name: a volume shift fires from its start to its end
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x10
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="volume"}'
        values: _x2 310x3 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="volume"}'
        values: _x2 28.4x3 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: StreamsentVolumeSurge}
      - eval_time: 2m
        alertname: StreamsentVolumeSurge
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: volume, audience: brand, severity: info}
            exp_annotations:
              summary: "zentro: posts rose to 310.0 a minute, from 28.4"
              runbook_url: docs/alerts.md#streamsentvolumesurge
      - {eval_time: 6m, alertname: StreamsentVolumeSurge}

  - name: a viral shift fires from its start to its end
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x10
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="viral"}'
        values: _x2 900x3 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="viral"}'
        values: _x2 0x3 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: StreamsentRepostStorm}
      - eval_time: 2m
        alertname: StreamsentRepostStorm
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: viral, audience: brand, severity: info}
            exp_annotations:
              summary: "zentro: reposts rose to 900.0 a minute, from 0.0"
              runbook_url: docs/alerts.md#streamsentrepoststorm
      - {eval_time: 6m, alertname: StreamsentRepostStorm}

  - name: a shift outlasts a slow handover, whatever another installation does
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x2 stale
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.45x2 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.22x2 stale
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="2"}'
        values: _x20 1200+60x10
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="2",topic="zentro",kind="negative"}'
        values: _x20 0.45x4 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="2",topic="zentro",kind="negative"}'
        values: _x20 0.22x4 stale
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="b",instance="1"}'
        values: 0+60x30
    alert_rule_test:
      - eval_time: 19m
        alertname: StreamsentNegativeShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: negative, audience: brand, severity: warning}
            exp_annotations:
              summary: "zentro: negative posts rose to 45%, from 22%"
              runbook_url: docs/alerts.md#streamsentnegativeshift
      - eval_time: 22m
        alertname: StreamsentNegativeShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: negative, audience: brand, severity: warning}
            exp_annotations:
              summary: "zentro: negative posts rose to 45%, from 22%"
              runbook_url: docs/alerts.md#streamsentnegativeshift
      - {eval_time: 25m, alertname: StreamsentNegativeShift}

  - name: two aggregators in the data at once make one alert
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x2
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.45x2
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.22x2
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="2"}'
        values: 0+60x2
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="2",topic="zentro",kind="negative"}'
        values: 0.45x2
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="2",topic="zentro",kind="negative"}'
        values: 0.22x2
      - series: 'streamsent_shift_baseline{namespace="test",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.1x2
    alert_rule_test:
      - eval_time: 2m
        alertname: StreamsentNegativeShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: negative, audience: brand, severity: warning}
            exp_annotations:
              summary: "zentro: negative posts rose to 45%, from 22%"
              runbook_url: docs/alerts.md#streamsentnegativeshift

  - name: a handover does not revive a shift that has ended
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x3 stale
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.45x2 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.22x2 stale
    alert_rule_test:
      - {eval_time: 4m, alertname: StreamsentNegativeShift}
      - {eval_time: 5m, alertname: StreamsentNegativeShift}

  - name: the shift of an installation that is gone ends after an hour
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x2 stale
      - series: 'streamsent_shift_value{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.45x2 stale
      - series: 'streamsent_shift_baseline{namespace="prod",job="a",instance="1",topic="zentro",kind="negative"}'
        values: 0.22x2 stale
    alert_rule_test:
      - eval_time: 1h
        alertname: StreamsentNegativeShift
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, topic: zentro, kind: negative, audience: brand, severity: warning}
            exp_annotations:
              summary: "zentro: negative posts rose to 45%, from 22%"
              runbook_url: docs/alerts.md#streamsentnegativeshift
      - {eval_time: 1h5m, alertname: StreamsentNegativeShift}
