# For `promtool test rules`: a healthy installation raises nothing, and a sick one every alert.
rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - name: healthy, with a standby
    interval: 1m
    input_series:
      - {series: 'berth_build_info{job="b", instance="1"}', values: 1x90}
      - {series: 'berth_leading{job="b", instance="1"}', values: 1x90}
      - {series: 'berth_leading{job="b", instance="2"}', values: 0x90}
      - {series: 'berth_ready{job="b", instance="2"}', values: 1x90}
      - {series: 'berth_terms_total{job="b", instance="1"}', values: 0x70 1x19}
      - {series: 'berth_config_last_reload_successful{job="b", instance="1"}', values: 1x90}
      - {series: 'berth_writes_pending{job="b", instance="1", lane="bind"}', values: 64x90}
      - {series: 'berth_binds_total{job="b", instance="1", result="bound"}', values: 0+100x90}
      - {series: 'berth_binds_total{job="b", instance="1", result="failed"}', values: 0+1x90}
      - {series: 'berth_evictions_total{job="b", instance="1", rule="reclaim"}', values: 0+9x90}
      - {series: 'berth_writes_dropped_total{job="b", instance="1", lane="event"}', values: 0+9x90}
      - {series: 'berth_oldest_wait_seconds{job="b", instance="1"}', values: 600x90}
      - {series: 'berth_queue_pending_resources{job="b", instance="1", queue="q"}', values: 4x90}
      - {series: 'berth_queue_used_resources{job="b", instance="1", queue="q"}', values: 8x90}
      - {series: 'berth_queue_guaranteed_resources{job="b", instance="1", queue="q"}', values: 8x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 90m, exp_samples: []}

  - name: sick
    interval: 1m
    input_series:
      - {series: 'berth_leading{job="b", instance="1"}', values: 1x90}
      - {series: 'berth_leading{job="leaderless", instance="2"}', values: 0x90}
      - {series: 'berth_ready{job="leaderless", instance="2"}', values: 0x90}
      - {series: 'berth_terms_total{job="b", instance="1"}', values: 0+1x90}
      - {series: 'berth_config_last_reload_successful{job="b", instance="1"}', values: 0x90}
      - {series: 'berth_writes_pending{job="b", instance="1", lane="bind"}', values: 64x90}
      - {series: 'berth_binds_total{job="b", instance="1", result="bound"}', values: 7x90}
      - {series: 'berth_binds_total{job="b", instance="1", result="failed"}', values: 0+1x90}
      - {series: 'berth_bind_duration_seconds_bucket{job="b", le="5"}', values: 0x90}
      - {series: 'berth_bind_duration_seconds_bucket{job="b", le="10"}', values: 0+1x90}
      - {series: 'berth_bind_duration_seconds_bucket{job="b", le="+Inf"}', values: 0+1x90}
      - {series: 'berth_evictions_total{job="b", instance="1", rule="reclaim"}', values: 0+9x90}
      - {series: 'berth_eviction_failures_total{job="b", instance="1"}', values: 0+1x90}
      - {series: 'berth_writes_dropped_total{job="b", instance="1", lane="status"}', values: 0+9x90}
      - {series: 'berth_oldest_wait_seconds{job="b", instance="1"}', values: 86400x90}
      - {series: 'berth_queue_pending_resources{job="b", instance="1", queue="q"}', values: 4x90}
      - {series: 'berth_queue_guaranteed_resources{job="b", instance="1", queue="q"}', values: 8x90}
      - {series: 'berth_spans_total{job="b", instance="1", result="dropped"}', values: 0+1x90}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 90m
        exp_samples: [{labels: "{}", value: 14}]
