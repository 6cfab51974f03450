# Needs no root, and prometheus-node-exporter on the host. Yours would install packages and create the accounts.
- name: Configure a host from what Terraform declares of it
  hosts: all
  gather_facts: false
  vars:
    folder: '{{ kabang_example_folder | default("~/kabang-example") }}'
    exporter: '{{ kabang_ip }}:{{ kabang_metrics.node }}'
  tasks:
    - name: Make the exporter's folder
      ansible.builtin.file: { path: '{{ folder }}', state: directory, mode: '0755' }
      register: made

    - name: Publish the declared accounts as a metric
      ansible.builtin.copy:
        dest: '{{ made.path }}/accounts.prom'
        mode: '0644'
        content: |
          {% for account in kabang_accounts %}
          declared_account{name={{ account | to_json }}} 1
          {% endfor %}

    - name: Start node_exporter
      ansible.builtin.shell:
        chdir: '{{ made.path }}'
        creates: exporter.pid
        cmd: >-
          nohup prometheus-node-exporter --web.listen-address={{ exporter | quote }} --collector.disable-defaults
          --collector.loadavg --collector.textfile --collector.textfile.directory=. >exporter.log 2>&1 &
          echo $! >exporter.pid

    - name: Wait until it listens
      ansible.builtin.wait_for: { host: '{{ kabang_ip }}', port: '{{ kabang_metrics.node }}', timeout: 30 }
