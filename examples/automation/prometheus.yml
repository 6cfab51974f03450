# prometheus --config.file=prometheus.yml
scrape_configs:
  - job_name: endpoints
    # On Prometheus 3, for exporters that send no valid Content-Type:
    # fallback_scrape_protocol: PrometheusText0.0.4
    scrape_interval: 5s
    http_sd_configs:
      - url: http://127.0.0.1:8080/http-sd/endpoints?address=ip
        refresh_interval: 5s
