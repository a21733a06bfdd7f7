# The service decides what is a shift; these rules only deliver it.
#
# An installation is a (namespace, job). Every selector has job!="", which the chart narrows.
groups:
  - name: streamsent-brands
    rules:
      # Between two aggregators nobody reports shifts. Each of these then keeps its last value,
      # so that a handover neither resolves an alert nor sends it again.
      - record: streamsent:shift_value:held
        expr: |
          max by (namespace, job, topic, kind) (streamsent_shift_value{job!=""})
          or (
            streamsent:shift_value:held{job!=""}
            and on (namespace, job) last_over_time(streamsent_watermark_timestamp_seconds{job!=""}[1h])
            unless on (namespace, job) streamsent_watermark_timestamp_seconds{job!=""}
          )
      - record: streamsent:shift_baseline:held
        expr: |
          max by (namespace, job, topic, kind) (streamsent_shift_baseline{job!=""})
          or (streamsent:shift_baseline:held{job!=""} and streamsent:shift_value:held{job!=""})

      - record: streamsent:net_sentiment:max
        expr: max by (namespace, job, topic, window) (streamsent_net_sentiment{job!=""})
      - record: streamsent:topic_posts:rate5m
        expr: |
          sum by (namespace, job, topic, label) (
            rate(streamsent_topic_posts_total{job!="", repost="false"}[5m])
          )

      - alert: StreamsentNegativeShift
        expr: streamsent:shift_value:held{job!="", kind="negative"}
        labels: {audience: brand, severity: warning}
        annotations:
          summary: >-
            {{ $labels.topic }}: negative posts rose to {{ $value | humanizePercentage }}
            {{- range printf "streamsent:shift_baseline:held{namespace=%q, job=%q, topic=%q, kind=%q}"
            $labels.namespace $labels.job $labels.topic $labels.kind | query -}}
            , from {{ .Value | humanizePercentage }}{{ end }}
          runbook_url: docs/alerts.md#streamsentnegativeshift

      - alert: StreamsentPositiveShift
        expr: streamsent:shift_value:held{job!="", kind="positive"}
        labels: {audience: brand, severity: info}
        annotations:
          summary: >-
            {{ $labels.topic }}: positive posts rose to {{ $value | humanizePercentage }}
            {{- range printf "streamsent:shift_baseline:held{namespace=%q, job=%q, topic=%q, kind=%q}"
            $labels.namespace $labels.job $labels.topic $labels.kind | query -}}
            , from {{ .Value | humanizePercentage }}{{ end }}
          runbook_url: docs/alerts.md#streamsentpositiveshift

      - alert: StreamsentVolumeSurge
        expr: streamsent:shift_value:held{job!="", kind="volume"}
        labels: {audience: brand, severity: info}
        annotations:
          summary: >-
            {{ $labels.topic }}: posts rose to {{ $value | printf "%.1f" }} a minute
            {{- range printf "streamsent:shift_baseline:held{namespace=%q, job=%q, topic=%q, kind=%q}"
            $labels.namespace $labels.job $labels.topic $labels.kind | query -}}
            , from {{ .Value | printf "%.1f" }}{{ end }}
          runbook_url: docs/alerts.md#streamsentvolumesurge

      - alert: StreamsentRepostStorm
        expr: streamsent:shift_value:held{job!="", kind="viral"}
        labels: {audience: brand, severity: info}
        annotations:
          summary: >-
            {{ $labels.topic }}: reposts rose to {{ $value | printf "%.1f" }} a minute
            {{- range printf "streamsent:shift_baseline:held{namespace=%q, job=%q, topic=%q, kind=%q}"
            $labels.namespace $labels.job $labels.topic $labels.kind | query -}}
            , from {{ .Value | printf "%.1f" }}{{ end }}
          runbook_url: docs/alerts.md#streamsentrepoststorm
