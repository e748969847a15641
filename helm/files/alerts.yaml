# Prometheus rules for a scrape job named streamhouse. The chart puts its own job's name in.
groups:
  - name: streamhouse
    rules:
      - alert: StreamhouseNoLeader
        expr: absent(streamhouse_server_leader{job="streamhouse"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Streamhouse server leads, or none can be scraped.
          description: Look at the servers' logs, and at the catalog's database. Sources keep their logs meanwhile.

      - alert: StreamhouseSlaMissed
        expr: |
          count by (job, schema, tier) (
            streamhouse_freshness_lag_seconds{job="streamhouse"} > streamhouse_freshness_sla_seconds{job="streamhouse"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Tables of {{ $labels.schema }} past their {{ $labels.tier }} SLA: {{ $value }}."
          description: sys.freshness names them. sys.sources and sys.tables have the errors.

      - alert: StreamhouseStalled
        expr: |
          max by (job, schema) (
            streamhouse_freshness_lag_seconds{job="streamhouse", tier="hot"}
              - streamhouse_freshness_sla_seconds{job="streamhouse", tier="hot"}
          ) > 600
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Queries of {{ $labels.schema }} are {{ $value | humanizeDuration }} past the hot SLA."
          description: sys.sources shows whether its source is paused or failing.

      - alert: StreamhouseRetainedLogLarge
        expr: max by (job, source) (streamhouse_source_retained_log_bytes{job="streamhouse"}) > 5000000000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} keeps {{ $value | humanize }}B of log for Streamhouse."
          description: That fills its disk. Past max_retained_log, a paused or failing source loses its slot and is copied again.

      - alert: StreamhouseRetainedLogGrowing
        expr: |
          max by (job, source) (
            predict_linear(streamhouse_source_retained_log_bytes{job="streamhouse"}[30m], 3600)
              and streamhouse_source_retained_log_bytes{job="streamhouse"} > 5000000000 / 5
          ) > 5000000000 * 2
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "At this pace, the source {{ $labels.source }} will keep {{ $value | humanize }}B of log in an hour."
          description: Resume or mend the source, or look for a long transaction in it.

      - alert: StreamhouseTableRefused
        expr: max by (job, schema, table) (streamhouse_table_refused{job="streamhouse"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.table }} is not being replicated."
          description: sys.tables has the reason and the remedy.

      - alert: StreamhouseJobFailing
        expr: avg by (job, name) (avg_over_time(streamhouse_job_failing{job="streamhouse"}[5m])) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The job {{ $labels.name }} keeps failing."
          description: sys.jobs has its error.
