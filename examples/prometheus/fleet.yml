# Rules about the declared hosts. They need the job `kabang-fleet` of prometheus.yml. docs/prometheus.md explains them.
groups:
  - name: kabang-fleet
    rules:
      # Each instance that is not expected to answer, since its host is in maintenance or provisioning. In turn:
      #   1. declared targets, by their own status;
      #   2. whatever else is scraped or probed at a host's address, by the status of the host;
      #   3. while Kabang is away, for up to an hour, those that were quiet when it went.
      # An instance or an address that an active host has too is never quiet.
      - record: kabang:instance_quiet
        expr: |
          group by (instance) (
            kabang_target_info{status!="active"} unless on (instance) kabang_target_info{status="active"}
          )
          or group by (instance) (
            label_replace(
              group by (instance) (up{job!~"kabang.*"} unless on (instance) kabang_target_info),
              "address", "$1", "instance", "(.+?)(?::[0-9]+)?"
            )
            and on (address) (kabang_host_info{status!="active"} unless on (address) kabang_host_info{status="active"})
          )
          or (
            kabang:instance_quiet
            and on () last_over_time(kabang_fleet_info{instance="fleet"}[1h])
            unless on () kabang_fleet_info{instance="fleet"}
          )

      # It needs nothing of Kabang to fire, so an outage of Kabang hides no page.
      - alert: KabangTargetDown
        expr: up{job!~"kabang.*"} == 0 unless on (instance) kabang:instance_quiet
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} is down. "kabang explain" with --prometheus-url has the error.'

      # While Kabang is away, what was firing goes on firing until Prometheus has the target, and nothing else begins to.
      - alert: KabangTargetAbsent
        expr: |
          group by (instance, job, project, service, application, environment) (
            kabang_target_info{status="active"}
            or (
              ALERTS{alertname="KabangTargetAbsent", alertstate="firing"}
              unless on () kabang_fleet_info{instance="fleet"}
            )
          )
          unless on (instance) up
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} is declared, but Prometheus does not scrape it.'

      - alert: KabangFleetUnknown
        expr: absent(kabang_fleet_info{instance="fleet"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Absent targets go unnoticed: /metrics/fleet is not scraped, or its job lacks "honor_labels: true".'
