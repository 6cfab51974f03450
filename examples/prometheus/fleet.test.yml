# promtool test rules fleet.test.yml
rule_files: [fleet.yml, inhibit.yml]
evaluation_interval: 1m
group_eval_order: [kabang-fleet, kabang-inhibit]

tests:
  - name: a declared target is absent until Prometheus has it, or it is destroyed; two replicas give one alert
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="fleet"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="late:1", job="app", status="active", replica="a"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="late:1", job="app", status="active", replica="b"}', values: '1+0x90' }
      - { series: 'up{instance="late:1", job="renamed"}', values: '_x15 1+0x10' }
      - { series: 'kabang_target_info{instance="gone:1", job="app", status="active"}', values: '1+0x14 stale' }
      - { series: 'kabang_target_info{instance="new:1", job="app", status="provisioning"}', values: '1+0x90' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{alertname="KabangHostQuiet", instance="new:1"}', value: 1 }
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="KabangHostQuiet", instance="new:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetAbsent", instance="late:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetAbsent", instance="gone:1"}', value: 1 }
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="KabangHostQuiet", instance="new:1"}', value: 1 }

  - name: a host in maintenance does not page on any port, and pages five minutes after it is active again
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="fleet"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="[::1]:1", job="app", status="maintenance"}', values: '1+0x9 stale' }
      - { series: 'kabang_target_info{instance="[::1]:1", job="app", status="active"}', values: '_x10 1+0x20' }
      - { series: 'kabang_host_info{address="[::1]", status="maintenance"}', values: '1+0x9 stale' }
      - { series: 'kabang_host_info{address="[::1]", status="active"}', values: '_x10 1+0x20' }
      - { series: 'up{instance="[::1]:1", job="app"}', values: '0+0x90' }
      - { series: 'up{instance="[::1]:9100", job="node"}', values: '0+0x90' }
      - { series: 'up{instance="[::1]", job="ping"}', values: '0+0x90' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{alertname="KabangHostQuiet", instance="[::1]:1"}', value: 1 }
          - { labels: '{alertname="KabangHostQuiet", instance="[::1]:9100"}', value: 1 }
          - { labels: '{alertname="KabangHostQuiet", instance="[::1]"}', value: 1 }
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="KabangTargetDown", instance="[::1]:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="[::1]:9100"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="[::1]"}', value: 1 }

  - name: what an active host has too is not quiet
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="fleet"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="both:1", job="app", status="maintenance"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="both:1", job="app", status="active"}', values: '1+0x90' }
      - { series: 'kabang_host_info{address="both", status="maintenance"}', values: '1+0x90' }
      - { series: 'kabang_host_info{address="both", status="active"}', values: '1+0x90' }
      - { series: 'up{instance="both:1", job="app"}', values: '0+0x90' }
      - { series: 'up{instance="both:9100", job="node"}', values: '0+0x90' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="KabangTargetDown", instance="both:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="both:9100"}', value: 1 }

  - name: an outage of Kabang pages once, keeps what was firing, hides nothing new, and ends the quiet after an hour
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="fleet"}', values: '1+0x20 stale' }
      - { series: 'kabang_target_info{instance="fine:1", job="app", status="active"}', values: '1+0x20 stale' }
      - { series: 'up{instance="fine:1", job="app"}', values: '1+0x90' }
      - { series: 'kabang_target_info{instance="breaks:1", job="app", status="active"}', values: '1+0x20 stale' }
      - { series: 'up{instance="breaks:1", job="app"}', values: '1+0x24 0+0x65' }
      - { series: 'kabang_target_info{instance="absent:1", job="app", status="active"}', values: '1+0x20 stale' }
      - { series: 'kabang_target_info{instance="away:1", job="app", status="maintenance"}', values: '1+0x20 stale' }
      - { series: 'up{instance="away:1", job="app"}', values: '0+0x90' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples:
          - { labels: '{alertname="KabangHostQuiet", instance="away:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetAbsent", instance="absent:1"}', value: 1 }
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="KabangFleetUnknown", instance="fleet"}', value: 1 }
          - { labels: '{alertname="KabangHostQuiet", instance="away:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetAbsent", instance="absent:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="breaks:1"}', value: 1 }
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 88m
        exp_samples:
          - { labels: '{alertname="KabangFleetUnknown", instance="fleet"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="away:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetAbsent", instance="absent:1"}', value: 1 }
          - { labels: '{alertname="KabangTargetDown", instance="breaks:1"}', value: 1 }

  - name: a Prometheus that restarts in that outage, and so has no targets, does not page for each
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="fleet"}', values: '1+0x20' }
      - { series: 'kabang_target_info{instance="fine:1", job="app", status="active"}', values: '1+0x20' }
      - { series: 'up{instance="fine:1", job="app"}', values: '1+0x18' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="KabangFleetUnknown", instance="fleet"}', value: 1 }

  - name: a job without honor_labels is noticed
    interval: 1m
    input_series:
      - { series: 'kabang_fleet_info{instance="k", exported_instance="fleet"}', values: '1+0x90' }
    promql_expr_test:
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="KabangFleetUnknown", instance="fleet"}', value: 1 }
