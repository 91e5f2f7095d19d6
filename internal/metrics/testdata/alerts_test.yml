rule_files: [../../../deploy/alerts.yml]
tests:
  - name: one difference pages once, however many servers see it
    input_series:
      - {series: 'fefo_reconciliation_differences{instance="a"}', values: "0 0 2 2"}
      - {series: 'fefo_reconciliation_differences{instance="b"}', values: "0 0 0 2"}
    interval: 1m
    alert_rule_test:
      - {eval_time: 1m, alertname: FefoBooksDisagree, exp_alerts: []}
      - eval_time: 3m
        alertname: FefoBooksDisagree
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "Balances, ledger and orders disagree in 2 places."}
  - name: sold-out refusals are not failures, but 503s are
    input_series:
      - {series: 'fefo_request_duration_seconds_count{instance="a",status="201"}', values: "0+90x20"}
      - {series: 'fefo_request_duration_seconds_count{instance="a",status="409"}', values: "0+10x20"}
      - {series: 'fefo_request_duration_seconds_count{instance="b",status="201"}', values: "0+90x20"}
      - {series: 'fefo_request_duration_seconds_count{instance="b",status="503"}', values: "0+10x20"}
    interval: 1m
    alert_rule_test:
      - eval_time: 15m
        alertname: FefoRequestsFailing
        exp_alerts:
          - exp_labels: {severity: page, instance: b}
            exp_annotations: {summary: "b fails 10% of its requests."}
  - name: a backup is overdue when it is old, or when there is none
    input_series:
      - {series: 'fefo_backup_timestamp_seconds{instance="none"}', values: "0x900"}
      - {series: 'fefo_backup_timestamp_seconds{instance="old"}', values: "3600x900"}
      - {series: 'fefo_backup_timestamp_seconds{instance="daily"}', values: "3600x749 90000x150"}
    interval: 2m
    alert_rule_test:
      - eval_time: 29h
        alertname: FefoBackupOverdue
        exp_alerts:
          - exp_labels: {severity: ticket, instance: none}
            exp_annotations: {summary: "The private database of none has no backup from the last day."}
          - exp_labels: {severity: ticket, instance: old}
            exp_annotations: {summary: "The private database of old has no backup from the last day."}
