# Adds what playbooks need. To use it, list it under `patches` in kustomization.yaml, and use the image's Ansible variant.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kabang
spec:
  template:
    spec:
      # Ansible leaves SSH connections open for a while. This way the pod's first process reaps them.
      shareProcessNamespace: true
      containers:
        - name: kabang
          # Ansible's processes count against the same limit.
          resources:
            requests: { memory: 2Gi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: playbooks, mountPath: /etc/kabang/ansible, readOnly: true }
            - { name: home, mountPath: /var/lib/kabang }
            - { name: ssh, mountPath: /var/lib/kabang/.ssh, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: playbooks, configMap: { name: kabang-playbooks } }
        - { name: home, emptyDir: {} }
        # With id_ed25519 and known_hosts.
        - { name: ssh, secret: { secretName: kabang-ssh, defaultMode: 288 } }
        - { name: tmp, emptyDir: {} }
