# There is no TLS, because the port is published only on the machine's loopback.
sources:
  - { name: states, type: local, path: /srv/states }
auth:
  tokens:
    - { name: prometheus, token-file: /run/secrets/prometheus-token, scopes: [discovery] }
    - { name: operator, token-file: /run/secrets/operator-token, scopes: [read, sync] }
