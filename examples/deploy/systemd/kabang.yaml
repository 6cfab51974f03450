listen: 0.0.0.0:8443
data-dir: /var/lib/kabang
sources:
  # The user kabang must be able to read these. The unit hides /home.
  - { name: states, type: local, path: /srv/states }
tls:
  cert-file: /etc/kabang/secrets/tls.crt
  key-file: /etc/kabang/secrets/tls.key
auth:
  tokens:
    - { name: prometheus, token-file: /etc/kabang/secrets/prometheus-token, scopes: [discovery] }
    - { name: operator, token-file: /etc/kabang/secrets/operator-token, scopes: [read, sync] }
