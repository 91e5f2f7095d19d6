# Prometheus alert rules. Each has a section of the runbook in docs/monitoring.md.
# They expect the servers to be scraped under the job name "fefo".
groups:
  - name: fefo-infrastructure
    rules:
      - alert: FefoDown
        expr: up{job="fefo"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: FefoPoolExhausted
        expr: rate(fefo_pool_wait_seconds_total[5m]) > 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Requests on {{ $labels.instance }} queue for connections of the pool {{ $labels.pool }}."
      - alert: FefoReplicaOut
        expr: fefo_replica_admitted == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.replica }} serves no reads for {{ $labels.instance }}."
      - alert: FefoReplicaFlapping
        expr: increase(fefo_replica_ejections_total[30m]) > 10
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.replica }} keeps falling behind."
      - alert: FefoBackupOverdue
        expr: time() - fefo_backup_timestamp_seconds > 26 * 3600
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "The private database of {{ $labels.instance }} has no backup from the last day."

  - name: fefo-execution
    rules:
      - alert: FefoRequestsFailing
        expr: |
          sum by (instance) (rate(fefo_request_duration_seconds_count{status=~"5.."}[5m]))
            / sum by (instance) (rate(fefo_request_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its requests."
      - alert: FefoSalesSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (
            rate(fefo_request_duration_seconds_bucket{route="POST /v1/allocations"}[5m]))) > 0.5
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "One sale in a hundred on {{ $labels.instance }} takes over half a second."
      - alert: FefoDeadlocks
        expr: increase(fefo_deadlocks_total[15m]) > 5
        labels: {severity: ticket}
        annotations:
          summary: "Transactions on {{ $labels.instance }} deadlock."

  - name: fefo-business
    rules:
      - alert: FefoBooksDisagree
        expr: max(fefo_reconciliation_differences) > 0
        labels: {severity: page}
        annotations:
          summary: "Balances, ledger and orders disagree in {{ $value }} places."
      - alert: FefoReconciliationStalled
        expr: time() - fefo_reconciliation_timestamp_seconds > 3600
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} has not checked the books for an hour."
      - alert: FefoHoldsOverdue
        expr: max(fefo_overdue_holds) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} holds keep stock that they should have given up."
      - alert: FefoEventsStuck
        expr: max(fefo_event_backlog) > 10000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "The events of {{ $value }} transactions have not reached the feed."
      - alert: FefoWebhookBehind
        expr: max by (webhook) (fefo_webhook_backlog) > 100000
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "Webhook {{ $labels.webhook }} is {{ $value }} events behind."
      - alert: FefoWebhookFailing
        expr: max by (webhook) (fefo_webhook_failures) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "The receiver of webhook {{ $labels.webhook }} accepts nothing."
