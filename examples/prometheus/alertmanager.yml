# What inhibit.yml needs of Alertmanager: the first of `routes`, the receiver `nobody`, and the inhibition.
route:
  receiver: pager
  # One notification, however many targets go missing at once.
  group_by: [alertname]
  group_wait: 30s
  group_interval: 5m
  routes:
    - matchers: ['alertname = KabangHostQuiet']
      receiver: nobody

inhibit_rules:
  - source_matchers: ['alertname = KabangHostQuiet']
    target_matchers: ['alertname != KabangHostQuiet']
    equal: [instance]

receivers:
  - name: nobody
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
