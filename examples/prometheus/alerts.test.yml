# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Kabang is down, and other jobs are not its concern
    interval: 1m
    input_series:
      - { series: 'up{job="kabang", instance="k"}', values: '1 0+0x10' }
      - { series: 'up{job="node", instance="n"}', values: '0+0x11' }
    alert_rule_test:
      - { eval_time: 5m, alertname: KabangDown, exp_alerts: [] }
      - eval_time: 6m
        alertname: KabangDown
        exp_alerts:
          - exp_labels: { severity: critical, job: kabang, instance: k }
            exp_annotations:
              summary: 'k is down. A Prometheus restarted now would have none of its targets.'

  - name: a source is stale if it fails or hangs, but not if it is only polled seldom
    interval: 1m
    input_series:
      - { series: 'kabang_source_up{source="fine"}', values: '1+0x60' }
      - { series: 'kabang_source_interval_seconds{source="fine"}', values: '10+0x60' }
      - { series: 'kabang_source_last_success_timestamp_seconds{source="fine"}', values: '1+60x60' }
      - { series: 'kabang_source_up{source="hourly"}', values: '1+0x60' }
      - { series: 'kabang_source_interval_seconds{source="hourly"}', values: '3600+0x60' }
      - { series: 'kabang_source_last_success_timestamp_seconds{source="hourly"}', values: '1+0x60' }
      - { series: 'kabang_source_up{source="failing"}', values: '0+0x60' }
      - { series: 'kabang_source_interval_seconds{source="failing"}', values: '10+0x60' }
      - { series: 'kabang_source_last_success_timestamp_seconds{source="failing"}', values: '0+0x60' }
      - { series: 'kabang_source_up{source="hanging"}', values: '1+0x60' }
      - { series: 'kabang_source_interval_seconds{source="hanging"}', values: '10+0x60' }
      - { series: 'kabang_source_last_success_timestamp_seconds{source="hanging"}', values: '1+0x60' }
    alert_rule_test:
      - { eval_time: 4m, alertname: KabangSourceStale, exp_alerts: [] }
      - eval_time: 5m
        alertname: KabangSourceStale
        exp_alerts:
          - exp_labels: { severity: warning, source: failing }
            exp_annotations:
              summary: 'Changes in source failing are not being seen. /api/status has the cause.'
      - eval_time: 30m
        alertname: KabangSourceStale
        exp_alerts:
          - exp_labels: { severity: warning, source: failing }
            exp_annotations:
              summary: 'Changes in source failing are not being seen. /api/status has the cause.'
          - exp_labels: { severity: warning, source: hanging }
            exp_annotations:
              summary: 'Changes in source hanging are not being seen. /api/status has the cause.'

  - name: a state stays unreadable
    interval: 1m
    input_series:
      - { series: 'kabang_states{source="prod", status="failed"}', values: '2+0x14 0' }
      - { series: 'kabang_states{source="prod", status="loaded"}', values: '9+0x15' }
    alert_rule_test:
      - { eval_time: 9m, alertname: KabangStateUnreadable, exp_alerts: [] }
      - eval_time: 10m
        alertname: KabangStateUnreadable
        exp_alerts:
          - exp_labels: { severity: warning, source: prod, status: failed }
            exp_annotations:
              summary: 'Unreadable states in source prod: 2. /api/status names them.'
      - { eval_time: 15m, alertname: KabangStateUnreadable, exp_alerts: [] }

  - name: a state vanishes with hosts in it
    interval: 1m
    input_series:
      - { series: 'kabang_findings{severity="error", code="state-missing"}', values: '1+0x20' }
    alert_rule_test:
      - { eval_time: 4m, alertname: KabangStateMissing, exp_alerts: [] }
      - { eval_time: 20m, alertname: KabangErrorFindings, exp_alerts: [] }
      - eval_time: 5m
        alertname: KabangStateMissing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'States that vanished with hosts in them: 1. Bring them back, or run "kabang forget".'

  - name: the fleet stays incomplete for longer than an apply
    interval: 1m
    input_series:
      - { series: 'kabang_incomplete_states', values: '1+0x30' }
    alert_rule_test:
      - { eval_time: 29m, alertname: KabangFleetIncomplete, exp_alerts: [] }
      - eval_time: 30m
        alertname: KabangFleetIncomplete
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'States or sources not yet read: 1. Hosts may be missing, and inventory syncs fail.'

  - name: an error finding fires once, however many services report it
    interval: 1m
    input_series:
      - { series: 'kabang_findings{instance="a", severity="error", code="host-conflict"}', values: '3+0x15' }
      - { series: 'kabang_findings{instance="b", severity="error", code="host-conflict"}', values: '3+0x15' }
      - { series: 'kabang_findings{instance="a", severity="error", code="port-conflict"}', values: '0+0x15' }
      - { series: 'kabang_findings{instance="a", severity="error", code="state-unreadable"}', values: '1+0x15' }
      - { series: 'kabang_findings{instance="a", severity="warning", code="ip-reused"}', values: '5+0x15' }
    alert_rule_test:
      - { eval_time: 14m, alertname: KabangErrorFindings, exp_alerts: [] }
      - eval_time: 15m
        alertname: KabangErrorFindings
        exp_alerts:
          - exp_labels: { severity: warning, code: host-conflict }
            exp_annotations:
              summary: 'Findings of kind host-conflict: 3. "kabang check" gives the place and the fix.'

  - name: most hosts go
    interval: 1m
    input_series:
      - { series: 'kabang_hosts{instance="a"}', values: '100 10+0x70' }
      - { series: 'kabang_hosts{instance="b"}', values: '100 60+0x70' }
    alert_rule_test:
      - { eval_time: 2m, alertname: KabangFleetShrank, exp_alerts: [] }
      - eval_time: 3m
        alertname: KabangFleetShrank
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: 'Hosts served by a: 10, under half of the peak of the last hour.'
      - { eval_time: 65m, alertname: KabangFleetShrank, exp_alerts: [] }

  - name: the store is away
    interval: 1m
    input_series:
      - { series: 'kabang_store_up{instance="k"}', values: '1 0+0x10' }
    alert_rule_test:
      - { eval_time: 5m, alertname: KabangStoreDown, exp_alerts: [] }
      - eval_time: 6m
        alertname: KabangStoreDown
        exp_alerts:
          - exp_labels: { severity: critical, instance: k }
            exp_annotations:
              summary: 'k cannot use its store, so changes are not published.'

  - name: the SD service loses the API
    interval: 1m
    input_series:
      - { series: 'kabang_api_up{instance="sd"}', values: '1 0+0x5 1' }
    alert_rule_test:
      - { eval_time: 5m, alertname: KabangApiUnreachable, exp_alerts: [] }
      - eval_time: 6m
        alertname: KabangApiUnreachable
        exp_alerts:
          - exp_labels: { severity: warning, instance: sd }
            exp_annotations:
              summary: 'sd cannot follow the API, so its targets are ageing. Its log has the cause.'
      - { eval_time: 7m, alertname: KabangApiUnreachable, exp_alerts: [] }

  - name: the SD service cannot write
    interval: 1m
    input_series:
      - { series: 'kabang_write_up{instance="sd", file="output"}', values: '0+0x5' }
      - { series: 'kabang_write_up{instance="sd", file="data"}', values: '1+0x5' }
    alert_rule_test:
      - { eval_time: 4m, alertname: KabangWriteFailing, exp_alerts: [] }
      - eval_time: 5m
        alertname: KabangWriteFailing
        exp_alerts:
          - exp_labels: { severity: warning, instance: sd, file: output }
            exp_annotations:
              summary: 'sd cannot write its output file. Its log has the cause.'

  - name: a certificate nears its end, and its renewal is unusable
    interval: 1m
    input_series:
      - { series: 'kabang_reload_up{instance="a", credential="certificate"}', values: '0+0x60' }
      - { series: 'kabang_reload_up{instance="a", credential="token ci"}', values: '0 1+0x59' }
      - { series: 'kabang_certificate_expiry_timestamp_seconds{instance="a"}', values: '500000+0x60' }
      - { series: 'kabang_certificate_expiry_timestamp_seconds{instance="b"}', values: '700000+0x60' }
    alert_rule_test:
      - eval_time: 5m
        alertname: KabangReloadFailing
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, credential: certificate }
            exp_annotations:
              summary: 'a cannot reload its certificate, and uses the old one. Its log has the cause.'
      - eval_time: 1h
        alertname: KabangCertificateExpiring
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: 'The certificate of a expires within a week. Renew its file.'

  - name: a receiver stays dead, or has missed events, as two replicas report it
    interval: 1m
    input_series:
      - { series: 'kabang_webhook_up{instance="a", webhook="cmdb"}', values: '0+0x15' }
      - { series: 'kabang_webhook_up{instance="b", webhook="cmdb"}', values: '0+0x15' }
      - { series: 'kabang_webhook_up{instance="a", webhook="chat"}', values: '0+0x5 1+0x9' }
      - { series: 'kabang_webhook_gap{instance="a", webhook="chat"}', values: '0+0x5 1+0x9' }
    alert_rule_test:
      - { eval_time: 14m, alertname: KabangWebhookFailing, exp_alerts: [] }
      - eval_time: 15m
        alertname: KabangWebhookFailing
        exp_alerts:
          - exp_labels: { severity: warning, webhook: cmdb }
            exp_annotations:
              summary: 'The webhook cmdb cannot deliver, so its events wait. /api/findings has the cause.'
      - { eval_time: 5m, alertname: KabangWebhookGap, exp_alerts: [] }
      - eval_time: 6m
        alertname: KabangWebhookGap
        exp_alerts:
          - exp_labels: { severity: warning, webhook: chat }
            exp_annotations:
              summary: 'The receiver of chat may have missed events. Bring it up to date from /api/hosts.'

  - name: discovery keeps failing, rather than failing once
    interval: 1m
    input_series:
      - { series: 'prometheus_sd_http_failures_total{instance="a"}', values: '0+1x20' }
      - { series: 'prometheus_sd_http_failures_total{instance="b"}', values: '0 1+0x19' }
    alert_rule_test:
      - { eval_time: 10m, alertname: KabangDiscoveryFailing, exp_alerts: [] }
      - eval_time: 12m
        alertname: KabangDiscoveryFailing
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: 'HTTP SD requests of a keep failing. Its log has the URL and the cause.'

  - name: two replicas tell of an automation that is paused
    interval: 1m
    input_series:
      - { series: 'kabang_automation_paused{instance="a", automation="base"}', values: '1+0x5 0' }
      - { series: 'kabang_automation_paused{instance="b", automation="base"}', values: '1+0x5 0' }
      - { series: 'kabang_automation_paused{instance="a", automation="deploy"}', values: '0+0x6' }
    alert_rule_test:
      - eval_time: 5m
        alertname: KabangAutomationPaused
        exp_alerts:
          - exp_labels: { severity: warning, automation: base }
            exp_annotations:
              summary: 'Nothing is run by base. Check its runs, then resume it.'
      - { eval_time: 6m, alertname: KabangAutomationPaused, exp_alerts: [] }

  - name: two replicas tell of an automation that is failed
    interval: 1m
    input_series:
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="base", trouble="failed"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="b", automation="base", trouble="failed"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="deploy", trouble="failed"}',
          values: '0+0x6',
        }
    alert_rule_test:
      - eval_time: 5m
        alertname: KabangAutomationFailed
        exp_alerts:
          - exp_labels: { severity: warning, automation: base }
            exp_annotations:
              summary: 'Hosts on which base failed: 2. "kabang runs" has the error.'
      - { eval_time: 6m, alertname: KabangAutomationFailed, exp_alerts: [] }

  - name: two replicas tell of an automation that is unreachable
    interval: 1m
    input_series:
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="base", trouble="unreachable"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="b", automation="base", trouble="unreachable"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="deploy", trouble="unreachable"}',
          values: '0+0x6',
        }
    alert_rule_test:
      - eval_time: 5m
        alertname: KabangAutomationUnreachable
        exp_alerts:
          - exp_labels: { severity: warning, automation: base }
            exp_annotations:
              summary: 'Hosts that base gave up trying to reach: 2.'
      - { eval_time: 6m, alertname: KabangAutomationUnreachable, exp_alerts: [] }

  - name: two replicas tell of an automation that is overdue
    interval: 1m
    input_series:
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="base", trouble="overdue"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="b", automation="base", trouble="overdue"}',
          values: '2+0x5 0',
        }
      - {
          series: 'kabang_automation_troubled_hosts{instance="a", automation="deploy", trouble="overdue"}',
          values: '0+0x6',
        }
    alert_rule_test:
      - eval_time: 5m
        alertname: KabangAutomationOverdue
        exp_alerts:
          - exp_labels: { severity: warning, automation: base }
            exp_annotations:
              summary: 'Hosts that have waited over an hour for base: 2.'
      - { eval_time: 6m, alertname: KabangAutomationOverdue, exp_alerts: [] }
