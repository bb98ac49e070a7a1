# Read by `promtool test rules`.
rule_files: [../monitoring/alerts.yml]
tests:
  - name: a healthy installation raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="nythronix", instance="svc-exec"}', values: 1x10 0 1x140 }
      - { series: 'process_start_time_seconds{job="nythronix", instance="svc-exec"}', values: 1x10 2x140 }
      - { series: 'nyx_rpc_seconds_count{instance="svc-exec", code="ok"}', values: 0+100x150 }
      - { series: 'nyx_rpc_seconds_count{instance="svc-exec", code="approval.required"}', values: 0+100x150 }
      - { series: 'nyx_outbox_overdue_events{instance="svc-exec"}', values: 0x10 3 0x140 }
      - { series: 'nyx_exec_agents_connected{instance="svc-exec"}', values: 10x10 0 9x140 }
      - { series: 'nyx_exec_executions_total{kind="change", state="finished"}', values: 0+1x150 }
      - { series: nyx_supervisor_failing_workers, values: 0x10 1 0x140 }
      - { series: 'nyx_tasks_finished_total{outcome="done"}', values: 0+5x150 }
      - { series: 'nyx_tasks_finished_total{outcome="failed"}', values: 0+1x150 }
      - { series: nyx_rollups_waiting, values: 0x10 1 0x140 }
    promql_expr_test:
      - { expr: 'max_over_time(ALERTS{alertstate="firing"}[150m])', eval_time: 150m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="nythronix", instance="svc-exec"}', values: 0x150 }
      - { series: 'process_start_time_seconds{job="nythronix", instance="svc-exec"}', values: 0+60x150 }
      - { series: 'nyx_rpc_seconds_count{instance="svc-exec", code="ok"}', values: 0+100x150 }
      - { series: 'nyx_rpc_seconds_count{instance="svc-exec", code="service.unavailable"}', values: 0+50x150 }
      - { series: 'nyx_outbox_overdue_events{instance="svc-exec"}', values: 3x150 }
      - { series: 'nyx_exec_agents_connected{instance="svc-exec"}', values: 10x130 2x20 }
      - { series: 'nyx_exec_executions_total{kind="change", state="unknown"}', values: _x145 1x5 }
      - { series: nyx_supervisor_failing_workers, values: 1x150 }
      - { series: 'nyx_tasks_finished_total{outcome="failed"}', values: 0+1x150 }
      - { series: nyx_rollups_waiting, values: 1x150 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 150m
        exp_samples:
          - { labels: '{alertname="NythronixProcessDown"}', value: 1 }
          - { labels: '{alertname="NythronixProcessRestarting"}', value: 1 }
          - { labels: '{alertname="NythronixCallsFailing"}', value: 1 }
          - { labels: '{alertname="NythronixEventsOverdue"}', value: 1 }
          - { labels: '{alertname="NythronixOutcomeUnknown"}', value: 1 }
          - { labels: '{alertname="NythronixAgentsLost"}', value: 1 }
          - { labels: '{alertname="NythronixWorkersFailing"}', value: 1 }
          - { labels: '{alertname="NythronixRollupsWaiting"}', value: 1 }
          - { labels: '{alertname="NythronixTasksFailing"}', value: 1 }
