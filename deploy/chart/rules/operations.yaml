# An installation is a (namespace, job). Every selector has job!="", which the chart narrows.
#
# `figures: unreliable` marks a fault that distorts or freezes what brand alerts rest on. A real
# crisis can itself cause lag and drift, so those must never carry it.
groups:
  - name: streamsent-operations
    rules:
      - record: streamsent:replicas:count
        expr: count by (namespace, job) (streamsent_model_info{job!=""})
      - record: streamsent:messages:rate5m
        expr: sum by (namespace, job, outcome) (rate(streamsent_messages_total{job!=""}[5m]))
      - record: streamsent:posts:rate5m
        expr: sum by (namespace, job, label, repost) (rate(streamsent_posts_total{job!=""}[5m]))
      # Just after a rebalance, a partition's old and new owner can both be in the data.
      - record: streamsent:input_lag_records:sum
        expr: |
          sum by (namespace, job) (
            max by (namespace, job, partition) (
              streamsent_consumer_lag_records{job!="", stage="labeller"}
            )
          )
      - record: streamsent:label_share:6h
        expr: |
          sum by (namespace, job, label) (
            sum_over_time(streamsent:posts:rate5m{job!="", repost="false"}[6h])
          )
          / on (namespace, job) group_left ()
          (sum by (namespace, job) (
            sum_over_time(streamsent:posts:rate5m{job!="", repost="false"}[6h])
          ) > 0)

      # absent() alone would be silent while any other installation runs.
      - alert: StreamsentReplicasAbsent
        expr: |
          (
            max_over_time(streamsent:replicas:count{job!=""}[1d])
            unless streamsent:replicas:count{job!=""}
          )
          or absent_over_time(streamsent:replicas:count{job!=""}[1d])
        for: 5m
        labels: {audience: operations, severity: critical, figures: unreliable}
        annotations:
          summary: No replica of streamsent answers, so no posts are being labelled
          runbook_url: docs/alerts.md#streamsentreplicasabsent

      - alert: StreamsentReplicaDown
        expr: |
          count by (namespace, job) (up{job!=""} == 0) and streamsent:replicas:count{job!=""}
        for: 10m
        labels: {audience: operations, severity: warning}
        annotations:
          summary: "Replicas that do not answer: {{ $value }}"
          runbook_url: docs/alerts.md#streamsentreplicadown

      - alert: StreamsentNoAggregator
        expr: |
          streamsent:replicas:count{job!=""}
          unless on (namespace, job) streamsent_watermark_timestamp_seconds{job!=""}
        for: 5m
        labels: {audience: operations, severity: critical, figures: unreliable}
        annotations:
          summary: No replica aggregates, so windows and shifts have stopped
          runbook_url: docs/alerts.md#streamsentnoaggregator

      # The range bridges a handover, which would otherwise start `for` again.
      - alert: StreamsentWatermarkStale
        expr: |
          time() - max by (namespace, job) (
            max_over_time(streamsent_watermark_timestamp_seconds{job!=""}[3m])
          ) > 600
        for: 5m
        labels: {audience: operations, severity: critical, figures: unreliable}
        annotations:
          summary: Windows and shifts are {{ $value | humanizeDuration }} behind
          runbook_url: docs/alerts.md#streamsentwatermarkstale

      - alert: StreamsentInputSilent
        expr: sum by (namespace, job) (streamsent:messages:rate5m{job!=""}) == 0
        for: 25m
        labels: {audience: operations, severity: warning, figures: unreliable}
        annotations:
          summary: No input has been read for 30 minutes
          runbook_url: docs/alerts.md#streamsentinputsilent

      # Measured in minutes of work, so that it suits any size of stream.
      - alert: StreamsentLagGrowing
        expr: |
          streamsent:input_lag_records:sum{job!=""}
            > 60 * sum by (namespace, job) (streamsent:messages:rate5m{job!=""})
          and deriv(streamsent:input_lag_records:sum{job!=""}[10m]) > 1
        for: 10m
        labels: {audience: operations, severity: warning}
        annotations:
          summary: The input's lag is {{ $value | humanize }} records and growing
          runbook_url: docs/alerts.md#streamsentlaggrowing

      - alert: StreamsentRejectsHigh
        expr: |
          (sum by (namespace, job) (
            increase(streamsent_messages_total{job!="", outcome="rejected"}[15m])
          ) > 10)
          / sum by (namespace, job) (increase(streamsent_messages_total{job!=""}[15m])) > 0.05
        for: 15m
        labels: {audience: operations, severity: warning, figures: unreliable}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the input is being rejected"
          runbook_url: docs/alerts.md#streamsentrejectshigh

      - alert: StreamsentExpiredPostsHigh
        expr: |
          (sum by (namespace, job) (increase(streamsent_expired_posts_total{job!=""}[15m])) > 10)
          / sum by (namespace, job) (increase(streamsent_posts_total{job!=""}[15m])) > 0.05
        for: 15m
        labels: {audience: operations, severity: warning, figures: unreliable}
        annotations:
          summary: "{{ $value | humanizePercentage }} of posts are too old for any window"
          runbook_url: docs/alerts.md#streamsentexpiredpostshigh

      # A gap is mostly found at start-up, before the first scrape, where increase() cannot see it.
      - alert: StreamsentRecordsMissed
        expr: |
          sum by (namespace, job) (
            (
              max_over_time(streamsent_missed_records_total{job!=""}[1h])
              and time() - last_over_time(process_start_time_seconds{job!=""}[1h]) < 3600
            )
            or increase(streamsent_missed_records_total{job!=""}[1h])
          ) > 0
        labels: {audience: operations, severity: critical}
        annotations:
          summary: About {{ $value | humanize }} input records were deleted or skipped unread
          runbook_url: docs/alerts.md#streamsentrecordsmissed

      # A broker's restart causes one burst, which leaves the range before `for` is over.
      - alert: StreamsentPartitionsRestarting
        expr: |
          sum by (namespace, job, stage) (
            increase(streamsent_partition_restarts_total{job!=""}[5m])
          ) > 0
        for: 15m
        labels: {audience: operations, severity: warning}
        annotations:
          summary: The {{ $labels.stage }} keeps starting afresh after Kafka errors
          runbook_url: docs/alerts.md#streamsentpartitionsrestarting

      # Half the summed differences is the share of posts that would have to change label.
      - alert: StreamsentLabelsDrifting
        expr: |
          sum by (namespace, job) (abs(
            streamsent:label_share:6h{job!=""}
            - avg_over_time(streamsent:label_share:6h{job!=""}[6d] offset 1d)
          )) / 2 > 0.15
          and sum by (namespace, job) (
            avg_over_time(streamsent:posts:rate5m{job!="", repost="false"}[6h])
          ) * 6 * 3600 > 1000
        for: 6h
        labels: {audience: operations, severity: info}
        annotations:
          summary: >-
            The mix of labels differs from the past week's in {{ $value | humanizePercentage }} of posts
          runbook_url: docs/alerts.md#streamsentlabelsdrifting
