# Run by `promtool test rules`. Installation a has the fault; the others must stay silent.
rule_files: [../../../deploy/chart/rules/operations.yaml]
evaluation_interval: 1m
tests:
  - name: every replica vanishes
    interval: 1m
    input_series:
      - series: 'streamsent_model_info{namespace="prod",job="a",instance="1"}'
        values: 1x4 stale
      - series: 'streamsent_model_info{namespace="prod",job="b",instance="1"}'
        values: 1x4 stale _x2 1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: StreamsentReplicasAbsent}
      - eval_time: 11m
        alertname: StreamsentReplicasAbsent
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: critical, figures: unreliable}
            exp_annotations:
              summary: "No replica of streamsent answers, so no posts are being labelled"
              runbook_url: docs/alerts.md#streamsentreplicasabsent
      - {eval_time: 4m, alertname: StreamsentNoAggregator}

  - name: one replica stays down
    interval: 1m
    input_series:
      - series: 'streamsent_model_info{namespace="prod",job="a",instance="1"}'
        values: 1x20
      - series: 'up{namespace="prod",job="a",instance="1"}'
        values: 1x20
      - series: 'up{namespace="prod",job="a",instance="2"}'
        values: 0x20
      - series: 'streamsent_model_info{namespace="prod",job="b",instance="1"}'
        values: 1x20
      - series: 'up{namespace="prod",job="b",instance="2"}'
        values: 0x3 1x20
      - series: 'up{namespace="prod",job="postgres",instance="1"}'
        values: 0x20
    alert_rule_test:
      - {eval_time: 9m, alertname: StreamsentReplicaDown}
      - eval_time: 11m
        alertname: StreamsentReplicaDown
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: warning}
            exp_annotations:
              summary: "Replicas that do not answer: 1"
              runbook_url: docs/alerts.md#streamsentreplicadown

  - name: nobody takes over from the aggregator
    interval: 1m
    input_series:
      - series: 'streamsent_model_info{namespace="prod",job="a",instance="1"}'
        values: 1x20
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 0+60x2 stale
      - series: 'streamsent_model_info{namespace="prod",job="b",instance="1"}'
        values: 1x20
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="b",instance="1"}'
        values: 0+60x2 stale
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="b",instance="2"}'
        values: _x5 300+60x15
    alert_rule_test:
      - {eval_time: 7m, alertname: StreamsentNoAggregator}
      - eval_time: 9m
        alertname: StreamsentNoAggregator
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: critical, figures: unreliable}
            exp_annotations:
              summary: "No replica aggregates, so windows and shifts have stopped"
              runbook_url: docs/alerts.md#streamsentnoaggregator

  - name: the watermark stands still, through a handover
    interval: 1m
    input_series:
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="1"}'
        values: 60x13 stale
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="a",instance="2"}'
        values: _x15 60x10
      - series: 'streamsent_watermark_timestamp_seconds{namespace="prod",job="b",instance="1"}'
        values: 0+60x25
    alert_rule_test:
      - {eval_time: 15m, alertname: StreamsentWatermarkStale}
      - eval_time: 18m
        alertname: StreamsentWatermarkStale
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: critical, figures: unreliable}
            exp_annotations:
              summary: "Windows and shifts are 17m 0s behind"
              runbook_url: docs/alerts.md#streamsentwatermarkstale

  - name: the input stops, while another only trickles
    interval: 1m
    input_series:
      - series: 'streamsent_messages_total{namespace="prod",job="a",instance="1",outcome="labelled"}'
        values: 0+100x5 500x40
      - series: 'streamsent_messages_total{namespace="prod",job="b",instance="1",outcome="labelled"}'
        values: 0x19 1x19 2x19
    alert_rule_test:
      - {eval_time: 30m, alertname: StreamsentInputSilent}
      - eval_time: 36m
        alertname: StreamsentInputSilent
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: warning, figures: unreliable}
            exp_annotations:
              summary: "No input has been read for 30 minutes"
              runbook_url: docs/alerts.md#streamsentinputsilent

  - name: lag grows, while one backlog shrinks and a busy stream's lag is seconds of work
    interval: 1m
    input_series:
      - series: 'streamsent_messages_total{namespace="prod",job="a",instance="1",outcome="labelled"}'
        values: 0+600x30
      - series: 'streamsent_consumer_lag_records{namespace="prod",job="a",instance="1",stage="labeller",partition="0"}'
        values: 0+1000x30
      - series: 'streamsent_consumer_lag_records{namespace="prod",job="a",instance="2",stage="labeller",partition="0"}'
        values: 0+1000x30
      - series: 'streamsent_messages_total{namespace="prod",job="b",instance="1",outcome="labelled"}'
        values: 0+600x30
      - series: 'streamsent_consumer_lag_records{namespace="prod",job="b",instance="1",stage="labeller",partition="0"}'
        values: 90000-1000x30
      - series: 'streamsent_messages_total{namespace="prod",job="c",instance="1",outcome="labelled"}'
        values: 0+6000000x30
      - series: 'streamsent_consumer_lag_records{namespace="prod",job="c",instance="1",stage="labeller",partition="0"}'
        values: 0+1000x30
    alert_rule_test:
      - {eval_time: 9m, alertname: StreamsentLagGrowing}
      - eval_time: 20m
        alertname: StreamsentLagGrowing
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: warning}
            exp_annotations:
              summary: "The input's lag is 20k records and growing"
              runbook_url: docs/alerts.md#streamsentlaggrowing

  - name: a quarter is rejected, against 1% elsewhere and a handful on a thin stream
    interval: 1m
    input_series:
      - series: 'streamsent_messages_total{namespace="prod",job="a",instance="1",outcome="labelled"}'
        values: 0+75x40
      - series: 'streamsent_messages_total{namespace="prod",job="a",instance="1",outcome="rejected"}'
        values: 0+25x40
      - series: 'streamsent_messages_total{namespace="prod",job="b",instance="1",outcome="labelled"}'
        values: 0+990x40
      - series: 'streamsent_messages_total{namespace="prod",job="b",instance="1",outcome="rejected"}'
        values: 0+10x40
      - series: 'streamsent_messages_total{namespace="prod",job="c",instance="1",outcome="rejected"}'
        values: 0+0.25x40
    alert_rule_test:
      - {eval_time: 14m, alertname: StreamsentRejectsHigh}
      - eval_time: 30m
        alertname: StreamsentRejectsHigh
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: warning, figures: unreliable}
            exp_annotations:
              summary: "25% of the input is being rejected"
              runbook_url: docs/alerts.md#streamsentrejectshigh

  - name: half of the posts are expired, against 1% elsewhere
    interval: 1m
    input_series:
      - series: 'streamsent_posts_total{namespace="prod",job="a",instance="1"}'
        values: 0+100x40
      - series: 'streamsent_expired_posts_total{namespace="prod",job="a",instance="1"}'
        values: 0+50x40
      - series: 'streamsent_posts_total{namespace="prod",job="b",instance="1"}'
        values: 0+1000x40
      - series: 'streamsent_expired_posts_total{namespace="prod",job="b",instance="1"}'
        values: 0+10x40
    alert_rule_test:
      - {eval_time: 14m, alertname: StreamsentExpiredPostsHigh}
      - eval_time: 30m
        alertname: StreamsentExpiredPostsHigh
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: warning, figures: unreliable}
            exp_annotations:
              summary: "50% of posts are too old for any window"
              runbook_url: docs/alerts.md#streamsentexpiredpostshigh

  - name: a gap is found before the first scrape
    interval: 1m
    input_series:
      - series: 'streamsent_missed_records_total{namespace="prod",job="a",instance="1"}'
        values: 500x70
      - series: 'process_start_time_seconds{namespace="prod",job="a",instance="1"}'
        values: 0x70
      - series: 'streamsent_missed_records_total{namespace="prod",job="b",instance="1"}'
        values: 0x70
      - series: 'process_start_time_seconds{namespace="prod",job="b",instance="1"}'
        values: 0x70
    alert_rule_test:
      - eval_time: 1m
        alertname: StreamsentRecordsMissed
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: critical}
            exp_annotations:
              summary: "About 500 input records were deleted or skipped unread"
              runbook_url: docs/alerts.md#streamsentrecordsmissed
      - {eval_time: 65m, alertname: StreamsentRecordsMissed}

  - name: a gap is found by an old replica
    interval: 1m
    input_series:
      - series: 'streamsent_missed_records_total{namespace="prod",job="a",instance="1"}'
        values: 0x69 500x70
      - series: 'process_start_time_seconds{namespace="prod",job="a",instance="1"}'
        values: 0x140
    alert_rule_test:
      - {eval_time: 69m, alertname: StreamsentRecordsMissed}
      - eval_time: 75m
        alertname: StreamsentRecordsMissed
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, audience: operations, severity: critical}
            exp_annotations:
              summary: "About 500 input records were deleted or skipped unread"
              runbook_url: docs/alerts.md#streamsentrecordsmissed
      - {eval_time: 135m, alertname: StreamsentRecordsMissed}

  - name: restarts go on, against one burst elsewhere
    interval: 1m
    input_series:
      - series: 'streamsent_partition_restarts_total{namespace="prod",job="a",instance="1",stage="labeller"}'
        values: 0+2x30
      - series: 'streamsent_partition_restarts_total{namespace="prod",job="b",instance="1",stage="labeller"}'
        values: 0 40 80x30
    alert_rule_test:
      - {eval_time: 14m, alertname: StreamsentPartitionsRestarting}
      - eval_time: 17m
        alertname: StreamsentPartitionsRestarting
        exp_alerts:
          - exp_labels: {namespace: prod, job: a, stage: labeller, audience: operations, severity: warning}
            exp_annotations:
              summary: "The labeller keeps starting afresh after Kafka errors"
              runbook_url: docs/alerts.md#streamsentpartitionsrestarting
