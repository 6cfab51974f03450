# ../../prometheus/prometheus.yml has jobs for the other views.
global:
  scrape_interval: 15s

rule_files: [/etc/prometheus/alerts.yml]

scrape_configs:
  - job_name: endpoints
    # On Prometheus 3, for exporters that send no valid Content-Type:
    # fallback_scrape_protocol: PrometheusText0.0.4
    http_sd_configs:
      - url: http://kabang:8080/http-sd/endpoints
        authorization: { type: Bearer, credentials_file: /run/secrets/prometheus-token }

  # The alerts need these two.
  - job_name: kabang
    authorization: { type: Bearer, credentials_file: /run/secrets/prometheus-token }
    static_configs:
      - targets: ['kabang:8080']
  - job_name: prometheus
    static_configs:
      - targets: ['127.0.0.1:9090']
