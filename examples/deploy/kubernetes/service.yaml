apiVersion: v1
kind: Service
metadata:
  name: kabang
spec:
  selector: { app.kubernetes.io/name: kabang }
  ports:
    - { name: https, port: 443, targetPort: https }
---
# Lets in the namespaces that you label, such as those of Prometheus, AWX and an ingress controller.
# Egress is left open, since only you know where your database and backends are.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kabang
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: kabang }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kabang-client: 'true' }
      ports:
        - { port: https }
