# Every process reports the installation's gauges, hence `max`.
groups:
  - name: regreen
    rules:
      - alert: RegreenDown
        expr: absent(regreen_database_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Regreen process is being scraped.
      - alert: RegreenDatabaseAway
        expr: min(regreen_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Regreen cannot reach its database, so webhooks are refused. Polling catches up afterwards.
      - alert: RegreenFallingBehind
        expr: max by (service) (regreen_oldest_due_event_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An event has waited over half an hour for the {{ $labels.service }}. It is down, or needs more replicas.
      - alert: RegreenDeadLetters
        expr: max by (service) (regreen_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.service }} gave up on events. `regreen dead-letters` says why.
      - alert: RegreenHandlersFailing
        expr: |
          sum by (service) (rate(regreen_events_handled_total{outcome=~"failed|dead"}[15m]))
            / sum by (service) (rate(regreen_events_handled_total[15m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the {{ $labels.service }}'s tries fail. Its log says why.
      - alert: RegreenWebhooksRefused
        expr: |
          sum(rate(regreen_http_requests_total{route=~"/webhooks/.*", status=~"401|5.."}[15m]))
            / sum(rate(regreen_http_requests_total{route=~"/webhooks/.*"}[15m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most webhooks are refused. `regreen doctor` checks the secret.
      - alert: RegreenWriteCapReached
        expr: max(regreen_write_cap_used_ratio) >= 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The hourly cap on forge writes holds fixes and reports back.
      - alert: RegreenLeftPaused
        expr: max(regreen_pauses) > 0
        for: 24h
        labels: {severity: info}
        annotations:
          summary: Writes have been paused for a day. `regreen resume` lets them go on.
      - alert: RegreenModelFailing
        expr: |
          sum by (model) (rate(regreen_model_calls_total{outcome!="answered"}[1h]))
            / sum by (model) (rate(regreen_model_calls_total[1h])) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most calls of {{ $labels.model }} fail, so Regreen works without it.
