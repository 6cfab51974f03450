# Four ways to use Kabang's targets, and two jobs that scrape Kabang itself. Keep the ones that you need: the first two
# scrape the same exporters. docs/prometheus.md explains each.
#
# If the server has tokens, add this beside each `url`, and to the last two jobs:
#   authorization: { type: Bearer, credentials_file: /etc/prometheus/kabang.token }
#
# Prometheus 3 fails the scrape of an exporter that sends no valid Content-Type. If you have one, add this to its job.
# Prometheus 2 refuses the key.
#   fallback_scrape_protocol: PrometheusText0.0.4
global:
  scrape_interval: 15s

rule_files: [alerts.yml, fleet.yml]

scrape_configs:
  # For rules written for file SD: targets are bare hosts, and each key of `metrics` is a label that holds a port.
  # One such job scrapes one key.
  - job_name: application_metrics_0
    metrics_path: /actuator/prometheus
    http_sd_configs:
      - url: http://127.0.0.1:8080/http-sd
    relabel_configs:
      - action: keep
        source_labels: [__meta_application_metrics_0]
        regex: .+
      - target_label: __address__
        source_labels: [__address__, __meta_application_metrics_0]
        separator: ':'
      - target_label: job
        replacement: application_metrics

  # No rules: every port of every application, with the job, path and scheme that its declaration gives.
  - job_name: endpoints
    http_sd_configs:
      - url: http://127.0.0.1:8080/http-sd/endpoints

  # Each machine once, however many applications it runs.
  - job_name: node
    http_sd_configs:
      - url: http://127.0.0.1:8080/http-sd/hosts?port=9100
    relabel_configs:
      - action: labelmap
        regex: __meta_kabang_(project|environment|zone)

  # Domains over HTTP and ports over TCP, through a blackbox exporter that has its stock modules.
  - job_name: blackbox
    metrics_path: /probe
    http_sd_configs:
      - url: http://127.0.0.1:8080/http-sd/probes
    relabel_configs:
      - target_label: __param_module
        source_labels: [__meta_kabang_probe]
        regex: domain
        replacement: http_2xx
      - target_label: __param_module
        source_labels: [__meta_kabang_probe]
        regex: port
        replacement: tcp_connect
      - target_label: __param_target
        source_labels: [__address__]
      - target_label: instance
        source_labels: [__address__]
      - target_label: __address__
        replacement: 127.0.0.1:9115

  # Listed here, not discovered, so that alerts.yml still fires when discovery is broken.
  - job_name: kabang
    static_configs:
      - targets: ['127.0.0.1:8080']

  # What is declared, for fleet.yml. Give it the parameters of the jobs above, if they have any, as `params`.
  - job_name: kabang-fleet
    metrics_path: /metrics/fleet
    honor_labels: true
    scrape_interval: 1m
    static_configs:
      - targets: ['127.0.0.1:8080']
