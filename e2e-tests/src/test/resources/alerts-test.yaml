# For promtool test rules, beside a copy of helm/files/alerts.yaml.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a take-over is no alarm, and no leader is
    interval: 1m
    input_series:
      - {series: 'streamhouse_server_leader{job="streamhouse", pod="a"}', values: 1x4 stale}
      - {series: 'streamhouse_server_leader{job="streamhouse", pod="b"}', values: 0x5 1x4 0x10}
    alert_rule_test:
      - {alertname: StreamhouseNoLeader, eval_time: 7m}
      - alertname: StreamhouseNoLeader
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Streamhouse server leads, or none can be scraped.
              description: Look at the servers' logs, and at the catalog's database. Sources keep their logs meanwhile.

  - name: a stalled source makes one alert for its schema, and a short lag or a first copy none
    interval: 1m
    input_series:
      - {series: 'streamhouse_freshness_lag_seconds{job="streamhouse", schema="shop", table="a", tier="hot"}', values: 1+60x20}
      - {series: 'streamhouse_freshness_sla_seconds{job="streamhouse", schema="shop", table="a", tier="hot"}', values: 1x20}
      - {series: 'streamhouse_freshness_lag_seconds{job="streamhouse", schema="shop", table="b", tier="hot"}', values: 1+60x20}
      - {series: 'streamhouse_freshness_sla_seconds{job="streamhouse", schema="shop", table="b", tier="hot"}', values: 1x20}
      - {series: 'streamhouse_freshness_lag_seconds{job="streamhouse", schema="app", table="a", tier="warm"}', values: 1x3 30x3 1x14}
      - {series: 'streamhouse_freshness_sla_seconds{job="streamhouse", schema="app", table="a", tier="warm"}', values: 5x20}
      - {series: 'streamhouse_freshness_sla_seconds{job="streamhouse", schema="new", table="a", tier="hot"}', values: 1x20}
    alert_rule_test:
      - {alertname: StreamhouseSlaMissed, eval_time: 4m}
      - alertname: StreamhouseSlaMissed
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: streamhouse, schema: shop, tier: hot}
            exp_annotations:
              summary: "Tables of shop past their hot SLA: 2."
              description: sys.freshness names them. sys.sources and sys.tables have the errors.
      - {alertname: StreamhouseStalled, eval_time: 10m}
      - alertname: StreamhouseStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: streamhouse, schema: shop}
            exp_annotations:
              summary: Queries of shop are 15m 0s past the hot SLA.
              description: sys.sources shows whether its source is paused or failing.

  - name: retained log that is large, and log that grows
    interval: 1m
    input_series:
      - {series: 'streamhouse_source_retained_log_bytes{job="streamhouse", source="large"}', values: 6000000000x30}
      - {series: 'streamhouse_source_retained_log_bytes{job="streamhouse", source="growing"}', values: 0+200000000x30}
      - {series: 'streamhouse_source_retained_log_bytes{job="streamhouse", source="small"}', values: 0+1000000x30}
    alert_rule_test:
      - alertname: StreamhouseRetainedLogLarge
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: streamhouse, source: large}
            exp_annotations:
              summary: The source large keeps 6GB of log for Streamhouse.
              description: That fills its disk. Past max_retained_log, a paused or failing source loses its slot and is copied again.
      - alertname: StreamhouseRetainedLogGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: streamhouse, source: growing}
            exp_annotations:
              summary: At this pace, the source growing will keep 16GB of log in an hour.
              description: Resume or mend the source, or look for a long transaction in it.

  - name: a refused table, and a job that fails between its restarts
    interval: 1m
    input_series:
      - {series: 'streamhouse_table_refused{job="streamhouse", schema="shop", table="a"}', values: 1x20}
      - {series: 'streamhouse_table_refused{job="streamhouse", schema="shop", table="b"}', values: 0x20}
      - {series: 'streamhouse_job_failing{job="streamhouse", name="view"}', values: 1 1 1 1 0 1 1 1 1 0 1 1}
      - {series: 'streamhouse_job_failing{job="streamhouse", name="tiering"}', values: 0x8 1 0 0}
    alert_rule_test:
      - alertname: StreamhouseTableRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: streamhouse, schema: shop, table: a}
            exp_annotations:
              summary: shop.a is not being replicated.
              description: sys.tables has the reason and the remedy.
      - alertname: StreamhouseJobFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: streamhouse, name: view}
            exp_annotations:
              summary: The job view keeps failing.
              description: sys.jobs has its error.
