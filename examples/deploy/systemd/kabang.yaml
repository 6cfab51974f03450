listen: 0.0.0.0:8443
data-dir: /var/lib/kabang
sources:
  # The user kabang must be able to read these. The unit hides /home.
  - { name: states, type: local, path: /srv/states }
tls:
  cert-file: ${CREDENTIALS_DIRECTORY}/tls.crt
  key-file: ${CREDENTIALS_DIRECTORY}/tls.key
auth:
  tokens:
    - { name: prometheus, token-file: '${CREDENTIALS_DIRECTORY}/prometheus-token', scopes: [discovery] }
    - { name: operator, token-file: '${CREDENTIALS_DIRECTORY}/operator-token', scopes: [read, sync] }
# Raise these together with MemoryMax.
limits: { max-state-mib: 32, max-plan-mib: 32 }
