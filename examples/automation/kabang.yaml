# kabang serve --config kabang.yaml

sources:
  # There is no state until the first apply, and its hosts are to count as new.
  - { name: example, type: local, path: ., allow-empty: true }

automations:
  - name: base
    hosts: { environment: prod }
    playbook:
      path: base.yml
      args: ['--ssh-common-args=-F ssh_config']
