# Kabang on SQLite, and a Prometheus that gets its targets from it. docs/operations.md has the commands.
name: kabang

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

services:
  kabang:
    <<: *hardened
    image: kabang:0.1.0
    pull_policy: build
    build:
      context: ../../..
      dockerfile: examples/deploy/Dockerfile
      args: [BASE_IMAGE]
    ports: ['127.0.0.1:8080:8080']
    secrets: [prometheus-token, operator-token]
    volumes:
      - ./kabang.yaml:/etc/kabang/kabang.yaml:ro
      - ${STATES:-../../states}:/srv/states:ro
      - kabang:/var/lib/kabang
    # SQLite puts its temporary files here.
    environment: { TMPDIR: /var/lib/kabang }
    mem_limit: 1g
    # Up to 20 s for answers under way, then 5 s for the store.
    stop_grace_period: 30s
    healthcheck:
      # The image has no curl.
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      timeout: 5s
      start_period: 5m

  # It does not wait for Kabang: its alerts are how you learn that Kabang has not come up.
  prometheus:
    <<: *hardened
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    ports: ['127.0.0.1:9090:9090']
    secrets: [prometheus-token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

secrets:
  prometheus-token: { file: ./secrets/prometheus-token }
  operator-token: { file: ./secrets/operator-token }

volumes:
  kabang:
  prometheus:
