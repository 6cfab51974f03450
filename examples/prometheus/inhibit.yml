# Keeps your own alerts quiet for hosts in maintenance or provisioning. It needs fleet.yml. Load it only once Alertmanager
# has the route and the inhibition of alertmanager.yml, or this alert would itself be sent to somebody.
groups:
  - name: kabang-inhibit
    rules:
      - alert: KabangHostQuiet
        expr: kabang:instance_quiet
        labels: { severity: none }
        annotations:
          summary: 'The host of {{ $labels.instance }} is in maintenance or provisioning.'
