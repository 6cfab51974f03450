# When something breaks, Kabang keeps serving its last good fleet and no target disappears. These rules are how you
# find out. They expect `kabang serve` and `kabang http-sd` to be scraped by a job whose name starts with "kabang".
groups:
  - name: kabang
    rules:
      - alert: KabangDown
        expr: up{job=~"kabang.*"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} is down. A Prometheus restarted now would have none of its targets.'

      # The first half also covers a source that has never been read; the second, a cycle that hangs.
      - alert: KabangSourceStale
        expr: |
          kabang_source_up == 0
          or time() - (kabang_source_last_success_timestamp_seconds > 0) > 3 * kabang_source_interval_seconds + 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Changes in source {{ $labels.source }} are not being seen. /api/status has the cause.'

      - alert: KabangStateUnreadable
        expr: kabang_states{status="failed"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Unreadable states in source {{ $labels.source }}: {{ $value }}. /api/status names them.'

      - alert: KabangStateMissing
        expr: max(kabang_findings{code="state-missing"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'States that vanished with hosts in them: {{ $value }}. Bring them back, or run "kabang forget".'

      - alert: KabangFleetIncomplete
        expr: kabang_incomplete_states > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'States or sources not yet read: {{ $value }}. Hosts may be missing, and inventory syncs fail.'

      # The codes left out have alerts of their own.
      - alert: KabangErrorFindings
        expr: max by (code) (kabang_findings{severity="error", code!~"source-unreachable|state-unreadable|state-missing|automation-.*|webhook-failing"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Findings of kind {{ $labels.code }}: {{ $value }}. "kabang check" gives the place and the fix.'

      - alert: KabangAutomationPaused
        expr: max by (automation) (kabang_automation_paused) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Nothing is run by {{ $labels.automation }}. Check its runs, then resume it.'

      - alert: KabangAutomationFailed
        expr: max by (automation) (kabang_automation_troubled_hosts{trouble="failed"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Hosts on which {{ $labels.automation }} failed: {{ $value }}. "kabang runs" has the error.'

      - alert: KabangAutomationUnreachable
        expr: max by (automation) (kabang_automation_troubled_hosts{trouble="unreachable"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Hosts that {{ $labels.automation }} gave up trying to reach: {{ $value }}.'

      - alert: KabangAutomationOverdue
        expr: max by (automation) (kabang_automation_troubled_hosts{trouble="overdue"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Hosts that have waited over an hour for {{ $labels.automation }}: {{ $value }}.'

      - alert: KabangFleetShrank
        expr: kabang_hosts < 0.5 * max_over_time(kabang_hosts[1h])
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'Hosts served by {{ $labels.instance }}: {{ $value }}, under half of the peak of the last hour.'

      - alert: KabangStoreDown
        expr: kabang_store_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot use its store, so changes are not published.'

      - alert: KabangApiUnreachable
        expr: kabang_api_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot follow the API, so its targets are ageing. Its log has the cause.'

      - alert: KabangWriteFailing
        expr: kabang_write_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot write its {{ $labels.file }} file. Its log has the cause.'

      - alert: KabangReloadFailing
        expr: kabang_reload_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot reload its {{ $labels.credential }}, and uses the old one. Its log has the cause.'

      - alert: KabangCertificateExpiring
        expr: kabang_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'The certificate of {{ $labels.instance }} expires within a week. Renew its file.'

      - alert: KabangWebhookFailing
        expr: min by (webhook) (kabang_webhook_up) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The webhook {{ $labels.webhook }} cannot deliver, so its events wait. /api/findings has the cause.'

      - alert: KabangWebhookGap
        expr: max by (webhook) (kabang_webhook_gap) == 1
        labels: { severity: warning }
        annotations:
          summary: 'The receiver of {{ $labels.webhook }} may have missed events. Bring it up to date from /api/hosts.'

      # Prometheus's own metric, so this needs Prometheus to scrape itself.
      - alert: KabangDiscoveryFailing
        expr: increase(prometheus_sd_http_failures_total[5m]) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'HTTP SD requests of {{ $labels.instance }} keep failing. Its log has the URL and the cause.'
