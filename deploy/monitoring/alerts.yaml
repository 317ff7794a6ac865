# Prometheus alerting rules for berth. docs/monitoring.md says what to do about each.
# The instances of one installation must share their `job` label.
groups:
  - name: berth
    rules:
      - alert: BerthAbsent
        expr: absent(berth_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No berth is being scraped.
      - alert: BerthHasNoLeader
        expr: max by (job) (berth_leading) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No instance of {{ $labels.job }} leads, so no pod is scheduled.
      - alert: BerthNotReady
        expr: berth_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot list the cluster, or is refused the Lease."
      - alert: BerthLeaderFlaps
        expr: sum by (job) (increase(berth_terms_total[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: The lead of {{ $labels.job }} keeps lapsing or changing hands.
      - alert: BerthConfigRejected
        expr: berth_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejects its configuration, and would fail to restart."
      - alert: BerthBindsStalled
        expr: |
          berth_writes_pending{lane="bind"} > 0
          unless on (job, instance) rate(berth_binds_total{result="bound"}[5m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has writes to make, and no bind succeeds."
      - alert: BerthBindsFailing
        expr: |
          sum by (job) (rate(berth_binds_total{result="failed"}[10m]))
          / sum by (job) (rate(berth_binds_total[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The API server refuses {{ $value | humanizePercentage }} of binds.
      - alert: BerthBindsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (job, le) (rate(berth_bind_duration_seconds_bucket[10m]))) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One bind in a hundred takes {{ $value | humanizeDuration }} or more.
      - alert: BerthDropsWrites
        expr: rate(berth_writes_dropped_total{lane="status"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops statuses, so pods and gangs show stale reasons."
      - alert: BerthEvictionsFailing
        expr: increase(berth_eviction_failures_total[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The API server refuses evictions by {{ $labels.instance }}.
      - alert: BerthEvictsHeavily
        expr: |
          sum by (job) (increase(berth_evictions_total[30m])) > 50
          and sum by (job) (increase(berth_evictions_total[30m]))
            > sum by (job) (increase(berth_binds_total{result="bound"}[30m])) / 2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} keeps evicting more than half as many pods as it binds."
      - alert: BerthPodWaitsLong
        expr: |
          max by (job) (berth_oldest_wait_seconds and on (job, instance) berth_leading == 1)
          > 6 * 3600
        for: 10m
        labels: {severity: info}
        annotations:
          summary: A pod has waited for {{ $value | humanizeDuration }}.
      - alert: BerthQueueBelowGuarantee
        expr: |
          max by (job, queue, resource) (
            berth_queue_pending_resources > 0
            and berth_queue_guaranteed_resources > 0
            unless berth_queue_used_resources >= berth_queue_guaranteed_resources
          )
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.queue }} waits for {{ $labels.resource }} below its guarantee."
      - alert: BerthDropsSpans
        expr: rate(berth_spans_total{result="dropped"}[10m]) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: The collector does not take all the traces of {{ $labels.instance }}.
