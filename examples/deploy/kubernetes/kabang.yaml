database-url: ${DATABASE_URL}
log: { format: json }
sources:
  # Replace this with your backends. Every replica must reach each of them.
  - { name: states, type: pg, url: '${STATES_URL}' }
tls:
  cert-file: /etc/kabang/tls/tls.crt
  key-file: /etc/kabang/tls/tls.key
auth:
  tokens:
    - { name: prometheus, token-file: /etc/kabang/tokens/prometheus-token, scopes: [discovery] }
    - { name: operator, token-file: /etc/kabang/tokens/operator-token, scopes: [read, sync] }
