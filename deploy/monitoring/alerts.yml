groups:
  - name: nythronix
    rules:
      - alert: NythronixProcessDown
        expr: up{job="nythronix"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} does not answer. Read its log, and run nyx doctor.'

      - alert: NythronixProcessRestarting
        expr: changes(process_start_time_seconds{job="nythronix"}[15m]) > 2
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} keeps restarting. Its log has the cause.'

      - alert: NythronixCallsFailing
        expr: |
          sum by (instance) (rate(nyx_rpc_seconds_count{code=~"internal|service\\..*"}[5m]))
            / sum by (instance) (rate(nyx_rpc_seconds_count[5m])) > 0.1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'Over a tenth of the calls to {{ $labels.instance }} fail. Check MySQL, then its log.'

      - alert: NythronixEventsOverdue
        expr: max_over_time(nyx_outbox_overdue_events[2m]) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot deliver cards or audit events. They are kept; find the service that is away.'

      # A counter's series begins with its first event, which increase() alone would miss.
      - alert: NythronixOutcomeUnknown
        expr: |
          increase(nyx_exec_executions_total{kind="change", state="unknown"}[15m]) > 0
            or (nyx_exec_executions_total{kind="change", state="unknown"} unless nyx_exec_executions_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: The outcome of an approved change was lost. It is never repeated, so look at the machine.

      - alert: NythronixAgentsLost
        expr: sum(nyx_exec_agents_connected) < 0.8 * max_over_time(sum(nyx_exec_agents_connected)[1h:1m])
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the last hour's machines are offline. Check the gRPC port and any proxy before it.

      - alert: NythronixWorkersFailing
        expr: max_over_time(nyx_supervisor_failing_workers[2m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A worker keeps crashing. The Workers section shows why.

      - alert: NythronixTasksFailing
        expr: |
          sum(increase(nyx_tasks_finished_total{outcome="failed"}[30m])) > 2
            and sum(increase(nyx_tasks_finished_total{outcome="failed"}[30m])) / sum(increase(nyx_tasks_finished_total[30m])) > 0.5
        labels: { severity: warning }
        annotations:
          summary: Most tasks fail. Run nyx doctor, which checks each worker's model.

      - alert: NythronixRollupsWaiting
        expr: min_over_time(nyx_rollups_waiting[1h]) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: Memory is not being summarised. A worker writes summaries, so check that it runs and has a model.
