# Two replicas on a PostgreSQL that you provide. Needs Kubernetes 1.30 or later. docs/operations.md has the commands.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kabang
resources: [deployment.yaml, service.yaml]

# Add `newName` for the place that you pushed the image to.
images:
  - { name: kabang, newTag: 0.1.0 }

# Its name gets a hash of the content, so a changed file replaces the pods: Kabang reads it only at the start.
configMapGenerator:
  - { name: kabang, files: [kabang.yaml] }

# For automations that run playbooks:
# patches: [{ path: automation.yaml }]
